"""The paper's own models: four backbones, and VQ-Fusion as an adapter on each."""

KINDS = ("dual_encoder", "clip", "visualbert", "vilt")
