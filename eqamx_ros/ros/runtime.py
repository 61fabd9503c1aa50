"""Settings of the node's whole process, which a library may not choose for its caller."""

import gc
import os
import sys
from importlib import import_module

from eqamx_ros.model.encoders.memory import share_one_heap

_SWITCH_INTERVAL = 0.001  # seconds for which the executor's thread may keep an encoder from its next layer


def prepare_process() -> None:
    """Set the process up for the node. Call it before any thread is started, and before torch is imported."""
    # Torch's threads would spin while they wait for each other. Beside the cameras' callbacks one of them
    # often has no core, and a question's thousands of small steps then take seconds.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    sys.setswitchinterval(_SWITCH_INTERVAL)
    share_one_heap()


def import_engine() -> None:
    """Import the engine, and exempt torch's many lasting objects from the slow search for garbage."""
    if "torch" in sys.modules:
        return
    gc.disable()
    try:
        import_module("eqamx_ros.engine.engine")
    finally:
        gc.freeze()
        gc.enable()
