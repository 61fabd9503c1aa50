# The settings of `eqamx finetune`, for a few dozen to a few hundred lines. Pass a copy to --config.
seed: 0
stages:
  gestures: {steps: 60, batch: 8, lr: 0.001}
  colors: {steps: 100, batch: 32, lr: 0.003}
