# The recipe of the shipped model. Copy it, and pass the copy to `eqamx train --config`.
seed: 0
quantize: true
held_out: 0.08          # share of the scenes that only calibration sees
practice_worlds: 0.8    # for each scene: extra worlds, shot by roaming cameras, for the gesture reader
casual_worlds: 1.0      # and less tidy ones, with idle hands and a low camera
studio_people: 2200     # whose hands are rendered close up about five times, and as many faces three times
imagined_worlds: 18000  # unrendered worlds for the geometry stage, about six views each
sentences: 90000        # for the question reader
questions: 130000       # for the reasoner
stages:
  question_reader: {steps: 11250, batch: 32, lr: 0.004}
  gesture_reader: {steps: 4200, batch: 12, lr: 0.003}
  hand_reader: {steps: 3600, batch: 32, lr: 0.003}
  face_reader: {steps: 2000, batch: 32, lr: 0.003}
  screening: {steps: 2000, batch: 16, lr: 0.006}
  appearance: {steps: 2200, batch: 64, lr: 0.004}
  geometry: {steps: 7000, batch: 96, lr: 0.004}
  matcher: {steps: 1500, batch: 32, lr: 0.008}
  reasoner: {steps: 8000, batch: 96, lr: 0.005}
  calibration: {steps: 400, batch: 1024, lr: 0.02}
