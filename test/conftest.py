import importlib.util
import os
import re
import tempfile

import pytest
from hypothesis import settings

from eqamx_ros.tools.local_node import confine_to_this_host, free_domain

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# Whatever a test starts stays on this host, and off the domain of any robot that runs here.
confine_to_this_host()
os.environ["ROS_DOMAIN_ID"] = str(free_domain())
_ROS_HOME = tempfile.TemporaryDirectory()  # nor does it see or change what a robot here was taught
os.environ["ROS_HOME"] = _ROS_HOME.name

# pip installs no node on macOS and Arm.
collect_ignore = [] if importlib.util.find_spec("rclpy") else ["ros"]

# Where the frozen encoders' results are kept for one run. Its worker processes inherit the folder.
_features = tempfile.TemporaryDirectory()
os.environ.setdefault("EQAMX_TEST_FEATURES", _features.name)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One worker takes a whole file, and one all the files that share the shipped engine or a node."""
    for item in items:
        shares_engine = re.search(r"from support\W.*(shipped|demo_table)", item.path.read_text())
        shared = item.path.parent.name if item.path.parent.name in ("ros", "paper") else item.path.stem
        item.add_marker(pytest.mark.xdist_group("engine" if shares_engine else shared))
