"""The paper's own models: four backbones, and VQ-Fusion as an adapter on each."""

KINDS = ("dual_encoder", "clip", "visualbert", "vilt")
JOINT_KINDS = ("visualbert", "vilt")  # these cannot read a question without a picture
TUNED_BACKBONE = "backbone.safetensors"  # in the folder of a model whose backbone was not frozen
