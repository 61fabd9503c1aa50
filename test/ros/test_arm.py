"""The example client and the node, on a recording with depth and transforms."""

import importlib
import importlib.util
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from geometry_msgs.msg import PoseStamped
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import Image, PointCloud2
from support.running_node import running_node
from support.stand_in_squares import square
from support.tabletop_bag import CENTER, EXTENT, is_on_the_block, record_tabletop, shoot

from eqamx_ros.evaluation.bags.reader import open_bag

ROOT = Path(__file__).parents[2]
OUTPUTS = {"pose": PoseStamped, "cloud": PointCloud2, "mask": Image}


@pytest.fixture
def tf2_msgs(tmp_path, monkeypatch):
    if not importlib.util.find_spec("tf2_msgs"):
        subprocess.run([sys.executable, ROOT / "test/support/tf2_msgs_build.py", tmp_path], check=True)
        monkeypatch.syspath_prepend(tmp_path)
        monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)


def offer(eqa, bag):
    """A publisher for each of the bag's topics but the speech. The static transforms are sent at once."""
    publishers = {}
    for channel in (channel for channel in bag.counts if channel.topic != "/speech_text"):
        module, _, name = channel.type.replace("/", ".").rpartition(".")
        latched = (
            DurabilityPolicy.TRANSIENT_LOCAL if channel.topic == "/tf_static" else DurabilityPolicy.VOLATILE
        )
        publishers[channel.topic] = eqa.node.create_publisher(
            getattr(importlib.import_module(module), name),
            channel.topic,
            QoSProfile(depth=20, durability=latched),
        )
    publishers.pop("/tf_static").publish(next(bag.messages(["/tf_static"])).cdr())
    return publishers


def test_the_example_prints_a_grasp_in_the_base_frame_and_an_unknown_frame_gives_none(tf2_msgs, tmp_path):
    path, printed = record_tabletop(tmp_path / "bag", pictures=[0.87]), tmp_path / "printed"
    with running_node({"max_age": 600}) as eqa, open_bag(path, print) as bag, printed.open("w") as output:
        domain = {"ROS_DOMAIN_ID": str(eqa.node.context.get_domain_id())}
        command = [sys.executable, ROOT / "examples/bring_me_that.py"]
        example = subprocess.Popen(command, env=os.environ | domain, stdout=output)
        try:
            heard = {name: eqa.listen(f"/eqa/referent_{name}", kind) for name, kind in OUTPUTS.items()}
            publishers = offer(eqa, bag)
            assert eqa.set(target_frame="base_link").successful

            def played():  # again and again, until every end has been discovered
                for message in bag.messages(publishers):
                    publishers[message.channel.topic].publish(message.cdr())
                eqa.ask("bring me that")
                return printed.read_text().endswith("\n") and all(heard.values())

            eqa.wait_for(played, "a grasp")
        finally:
            example.kill()
            example.wait()
        numbers = np.array(printed.read_text().splitlines()[0].split()[-7:], float)
        assert is_on_the_block(numbers[:3], numbers[3:], upside_down=True)
        cloud, mask = heard["cloud"][-1], heard["mask"][-1]
        points = np.frombuffer(cloud.data, "<f4").reshape(cloud.width, 3)
        assert (cloud.header.frame_id, mask.header.frame_id, mask.encoding) == (
            "base_link",
            "camera",
            "mono8",
        )
        assert np.linalg.norm(points - CENTER, axis=1).max() < np.linalg.norm(EXTENT) / 2 + 0.001
        assert (np.reshape(mask.data, (240, 320)) == (shoot(0.87)[0][..., 0] == 255) * 255).all()

        eqa.set(target_frame="camera")
        eqa.ask("do not touch that")  # it gets a cloud, and no pose
        eqa.wait_for(lambda: heard["cloud"][-1].header.frame_id == "camera", "a cloud")

        eqa.set(target_frame="map")
        assert eqa.ask("bring me that").status == "answered"
        reason = "no pose in 'map': no transform leads from 'camera' to 'map'"
        eqa.wait_for(lambda: reason in eqa.health("transforms").get("message", ""), "the diagnostic")
        assert reason in eqa.log()
        assert {pose.header.frame_id for pose in heard["pose"]} == {"base_link"}


def test_a_mask_needs_no_depth_but_a_pose_does(eqa):
    eqa.show({"exo": square("red")})
    masks, poses = eqa.listen("/eqa/referent_mask", Image), eqa.listen("/eqa/referent_pose", PoseStamped)
    eqa.wait_for(lambda: eqa.ask("what is that") and masks, "a mask")
    assert (sum(masks[-1].data), poses) == (255 * 16 * 16, [])
