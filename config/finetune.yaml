# The settings of `eqamx finetune`, for a few dozen to a few hundred lines. Pass a copy to --config.
seed: 0
stages:
  names: {steps: 100, batch: 128, lr: 0.015}
  colors: {steps: 100, batch: 32, lr: 0.003}
  gestures: {steps: 60, batch: 8, lr: 0.001}
  name_captions: {steps: 120, batch: 64, lr: 0.003}
  color_captions: {steps: 120, batch: 64, lr: 0.003}
  reasoning: {steps: 60, batch: 16, lr: 0.0005}
