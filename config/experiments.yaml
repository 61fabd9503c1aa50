# The scale of `eqamx experiments`: about 35 minutes on one core, without the grounded model's row.
# A file for --config needs only what it changes. The heads and their training are --recipe's.
seeds: [33, 34, 35]
# The most scenes. VisualBERT and ViLT run once for each question and view, so Table 3 has fewer.
comparison: {train: 200, test: 100}  # Table 3
ablations: {train: 700, test: 300}   # Tables 4 to 7, on CLIP
large_epochs: 4                      # in place of the recipe's for Tables 5 to 7, which train on all of those
# How much each backbone computes, in place of the recipe's settings. 0 is all that its checkpoint was made for.
backbones:
  dual_encoder: {columns: 8, rows: 6, regions: 3, layers: 0}
  clip: {columns: 7, rows: 5, regions: 3, layers: 0}
  visualbert: {columns: 5, rows: 4, regions: 2, layers: 2}
  vilt: {columns: 4, rows: 3, regions: 3, layers: 2}
