# The scale of `eqamx experiments`.
# A file for --config needs only what it changes. The heads and their training are --recipe's.
seeds: [33, 34, 35]
each_task_alone: false               # true is the paper's way, and takes about four times as long to train
# The most scenes
comparison: {train: 200, test: 100}  # Table 3
ablations: {train: 200, test: 100}   # Tables 4 to 7, on CLIP
large_epochs: 4                      # in place of the recipe's for Tables 5 to 7
# How much each backbone computes, in place of the recipe's settings. 0 is all that its checkpoint was made for.
backbones:
  dual_encoder: {columns: 16, rows: 12, regions: 0, layers: 0}
  clip: {columns: 16, rows: 12, regions: 0, layers: 0}
  visualbert: {columns: 10, rows: 8, regions: 0, layers: 0}
  vilt: {columns: 16, rows: 12, regions: 0, layers: 0}
