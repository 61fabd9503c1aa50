# The default recipe of dual_encoder, clip, visualbert and vilt: frozen encoders and small heads, for two cores.
# A file for `eqamx train --config` needs only what it changes. train_paper.yaml is the paper's recipe.
seed: 33
tasks: [EP, OG, POG, OC, OAQ, OAC, PG, RG]  # one, or several that share all but their heads
views: [ego, exo, top]   # trained on; [] is the words alone
held_out: 0.1            # share of the scenes kept for calibrating the confidence

# The backbone
weights:                 # hub repositories or folders; "" is the published checkpoint, or else its stand-in
  dual_encoder: {vision: "", text: ""}
  clip: {towers: ""}
  visualbert: {joint: "", vision: "", text: ""}
  vilt: {joint: "", text: ""}
frozen: true             # false trains the backbone too, which takes a GPU
columns: 16              # patches across and down a picture; 0 is the checkpoint's own size
rows: 12
regions: 0               # VisualBERT sees so many by so many cells of the ResNet's map; 0 is all
layers: 0                # VisualBERT and ViLT stop after so many layers; 0 is all

# What a frozen backbone learns from a generated dataset, and from no other. Both depart from the paper.
spots: 12                # places kept of each view, for the words to pool; 0 leaves the pooling to the backbone
more_questions: 96       # drawn about each scene, besides those of train.jsonl; only with spots

# VQ-Fusion. The paper gives no number of codes, beta or loss weights: these are ours.
embedding: {dual_encoder: 64, clip: 64, visualbert: 64, vilt: 64}
codebooks: 8             # G; 0 is --no-vq
codes: 64                # L, in each codebook
beta: 0.25
vq_weight: 0.05
task_weight: 1.0
dropout: 0.0

# AdamW, and cosine annealing with warm restarts
epochs: 4
epoch_steps: 60          # the fewest in an epoch: a small dataset is gone through several times
batch: 96                # over all devices
lr: 0.008
weight_decay: 0.05
first_cycle: 4           # epochs
cycle_growth: 2
