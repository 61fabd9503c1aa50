"""Run the node as a child process, on a ROS domain that nobody else uses and confined to this host."""

import ctypes
import json
import os
import random
import signal
import socket
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import IO, Any

from eqamx_ros.core.errors import SetupError
from eqamx_ros.core.resources import resource

NODE_COMMAND = (sys.executable, "-c", "from eqamx_ros.ros.main import main; main()")
_DOMAINS = range(1, 102)  # 0 is everybody's, and higher ones use Linux's ephemeral ports
_PARTICIPANTS = 120  # the most that one domain has ports for
# What names the Fast DDS profile, before Kilted and from it on.
_OLD_PROFILE, _PROFILE = "FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE"
_PR_SET_PDEATHSIG = 1
_PATIENCE = 10  # seconds to wait for the node to end before it is killed


def confine_to_this_host() -> None:
    """Keep the ROS traffic of this process and its children on this host. Call it before `rclpy.init`."""
    for name in ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER", _OLD_PROFILE, _PROFILE):
        os.environ.pop(name, None)
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    distribution = os.environ.get("ROS_DISTRO") or "jazzy"  # pip's wheels set none
    if distribution == "humble":  # it knows no discovery range
        os.environ["ROS_LOCALHOST_ONLY"] = "1"
    variable = _OLD_PROFILE if distribution in ("humble", "iron", "jazzy") else _PROFILE
    os.environ[variable] = str(resource("config") / "fastdds.xml")


def free_domain() -> int:
    """A domain on which no process of this host is listening."""
    for domain in random.SystemRandom().sample(_DOMAINS, len(_DOMAINS)):
        # The RTPS standard fixes each participant's port. The first may have ended while others run on.
        if all(_is_free(7410 + 250 * domain + 2 * participant) for participant in range(_PARTICIPANTS)):
            return domain
    raise SetupError("every ROS domain of this host is in use; end some ROS processes")


def _is_free(port: int) -> bool:
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        try:
            probe.bind(("127.0.0.1", port))
        except OSError:
            return False
    return True


@contextmanager
def node_process(
    domain: int,
    parameters: Mapping[str, Any] | None = None,
    *,
    command: Sequence[str] = (),
    ros_arguments: Sequence[str] = (),
    log: IO[Any] | None = None,
) -> Iterator[subprocess.Popen[bytes]]:
    """Run the node for the length of the block. Its output goes to `log`, or else where ours does."""
    confine_to_this_host()
    overrides = [
        part
        for name, value in (parameters or {}).items()
        for part in ("-p", f"{name}:={json.dumps(value, ensure_ascii=False)}")
    ]
    process = subprocess.Popen(
        [*(command or NODE_COMMAND), "--ros-args", *overrides, *ros_arguments],
        env=os.environ | {"ROS_DOMAIN_ID": str(domain)},
        stdin=subprocess.DEVNULL,
        stdout=log,
        stderr=log,
        preexec_fn=_end_with_parent if sys.platform == "linux" else None,
    )
    try:
        yield process
    finally:
        process.send_signal(signal.SIGINT)
        try:
            process.wait(_PATIENCE)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


def _end_with_parent() -> None:
    # A parent that is killed runs no cleanup, and would leave a model in memory for good.
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)
