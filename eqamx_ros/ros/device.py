"""Why the model runs on the CPU."""

import os
import sys


def why_on_cpu(requested: str) -> str:
    """The cause, with its cure. `requested` is the parameter `device`. Call it once the model has loaded."""
    torch = sys.modules.get("torch")  # the model's own; importing it here would cost seconds
    if requested == "cpu":
        return "the parameter device is cpu"
    if torch is None:
        return "the model does not use torch"
    if torch.version.cuda is None:
        return f"torch {torch.__version__} is built without CUDA; for a GPU, install a CUDA build of torch"
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return "CUDA_VISIBLE_DEVICES hides every GPU; unset it"
    try:
        torch.cuda.init()
    except RuntimeError as error:  # torch names a missing driver, one that is too old, or no GPU
        cause = " ".join(str(error).split()).partition(". ")[0].rstrip(".")
        return (
            f"torch {torch.__version__} cannot start CUDA {torch.version.cuda} ({cause}); "
            "with a GPU, update its driver or install the torch that is built for it"
        )
    return "CUDA was not ready when the model loaded; start the node again"
