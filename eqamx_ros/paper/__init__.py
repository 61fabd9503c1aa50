"""The paper's four models, with their engine, training and experiments. Section 6 is `vq_fusion`."""

JOINT_KINDS = ("visualbert", "vilt")  # these cannot read a question without a picture
TUNED_BACKBONE = "backbone.safetensors"  # in the folder of a model whose backbone was not frozen
