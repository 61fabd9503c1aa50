"""A stand-in for `ros2 bag play`, which no wheel provides. It knows --topics and --remap.

In place of --delay it waits for what the delay is for, so that a test does not depend on the machine's speed:
the node listens reliably on every topic, and the scorer to the speech.
"""

import argparse
import time
from pathlib import Path

import rclpy
from rclpy.duration import Duration
from rclpy.qos import ReliabilityPolicy
from rosbags.highlevel import AnyReader
from sensor_msgs import msg as sensor_msgs
from std_msgs.msg import String

PATIENCE = 50  # seconds; the scorer gives up after a minute

parser = argparse.ArgumentParser()
parser.add_argument("bag", type=Path)
parser.add_argument("--delay", type=float)
parser.add_argument("--topics", nargs="+")
parser.add_argument("--remap", nargs="+")
options = parser.parse_args()
routes = dict(rule.split(":=") for rule in options.remap)
rclpy.init(args=[])
node = rclpy.create_node("stand_in_player")


def is_heard(publisher):
    listeners = node.get_subscriptions_info_by_topic(publisher.topic_name)
    reliable = any(end.qos_profile.reliability == ReliabilityPolicy.RELIABLE for end in listeners)
    return reliable and publisher.get_subscription_count() == (2 if publisher.msg_type is String else 1)


with AnyReader([options.bag]) as bag:
    connections = [connection for connection in bag.connections if connection.topic in options.topics]
    publishers = {
        connection.topic: node.create_publisher(
            getattr(sensor_msgs, connection.msgtype.rpartition("/")[2], String), routes[connection.topic], 10
        )
        for connection in connections
    }
    deadline = time.monotonic() + PATIENCE
    while not all(map(is_heard, publishers.values())):
        assert time.monotonic() < deadline, "the node or the scorer does not listen"
        time.sleep(0.02)
    previous = bag.start_time
    for connection, stamp, data in bag.messages(connections):
        time.sleep((stamp - previous) / 1e9)  # from the last message, so that a stall never closes a gap
        publishers[connection.topic].publish(bytes(data))
        previous = stamp
for publisher in publishers.values():
    publisher.wait_for_all_acked(Duration(seconds=PATIENCE))
node.destroy_node()
rclpy.shutdown()
