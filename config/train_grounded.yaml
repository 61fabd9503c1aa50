# The recipe of the shipped model. Copy it, and pass the copy to `eqamx train --config`.
seed: 0
quantize: true
held_out: 0.1           # share of the scenes and of the photographs that only the last, small stages see
scenes: 450             # the most that the stages after the readers use; the gesture reader uses all
photos: 1500            # the most photographs, taking first those that show the most classes
practice_worlds: 0.8    # for each scene: extra worlds, shot by roaming cameras, for the gesture reader
casual_worlds: 1.0      # and less tidy ones, with idle hands and a low camera
studio_people: 2200     # whose hands are rendered close up about five times, and as many faces three times
retained_scenes: 45     # scenes, casual worlds and files of hands that the readers see again beside real people
row_worlds: 125         # rendered views of like things that touch, in a row or a stack
imagined_worlds: 8000   # unrendered worlds for geometry and pointing, about six views each
imagined_homes: 1500    # unrendered homes for the places, about six views each
sentences: 150000       # for the question reader
crops: 700              # rendered things, and as many photographed ones, that naming sees a crop of
checked_photos: 450     # the most of the photographs in which the name check sees crops
masked_scenes: 36       # renders whose label images teach the mask head
masked_photos: 34       # and photographs whose boxes SAM outlines for it
questions: 12           # about each held-out render, for calibration
stages:
  question_reader: {steps: 16000, batch: 32, lr: 0.004}
  gesture_reader: {steps: 4200, batch: 12, lr: 0.003}
  hand_reader: {steps: 3600, batch: 32, lr: 0.003}
  face_reader: {steps: 2000, batch: 32, lr: 0.003}
  real_people: {steps: 500, batch: 4, lr: 0.001}
  appearance: {steps: 2500, batch: 48, lr: 0.004}
  geometry: {steps: 4000, batch: 72, lr: 0.004}
  pointing: {steps: 5000, batch: 36, lr: 0.004}
  matcher: {steps: 1000, batch: 32, lr: 0.008}
  relations: {steps: 1500, batch: 24, lr: 0.006}
  places: {steps: 5000, batch: 16, lr: 0.006}
  name_fit: {steps: 5000, batch: 48, lr: 0.004}
  name_check: {steps: 1000, batch: 128, lr: 0.01}
  naming: {steps: 300, batch: 64, lr: 0.02}
  mask_head: {steps: 1400, batch: 10, lr: 0.006}
  calibration: {steps: 300, batch: 1024, lr: 0.02}
