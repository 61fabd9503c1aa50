import importlib.util
import os

from hypothesis import settings

from eqamx_ros.ros.private import confine_to_this_host, free_domain

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# Whatever a test starts stays on this host, and off the domain of any robot that runs here.
confine_to_this_host()
os.environ["ROS_DOMAIN_ID"] = str(free_domain())

# pip installs no node on macOS and Arm.
collect_ignore = [] if importlib.util.find_spec("rclpy") else ["ros"]
