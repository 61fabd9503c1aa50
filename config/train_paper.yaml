# The recipe of the paper's appendix D, for `eqamx train --config`. It trains the whole backbone, on GPUs.
# What the paper leaves open keeps the value in train_small.yaml.
seed: 33
tasks: [OG]              # the paper trains a model for each task; its Table 7 lists several
frozen: false
columns: 0
rows: 0
regions: 0
layers: 0
spots: 0
embedding: {dual_encoder: 512, clip: 512, visualbert: 768, vilt: 768}
codebooks: 8             # the paper reports the best of 2, 4, 8 and 16
vq_weight: 0.25          # not given
dropout: 0.1             # not given
epochs: 8
epoch_steps: 0
batch: 128
lr: 0.0003
weight_decay: 0.01       # not given; AdamW's default
first_cycle: 4
cycle_growth: 2
