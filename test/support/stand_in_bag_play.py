"""A stand-in for `ros2 bag play`, which no wheel provides. It knows --delay, --topics and --remap."""

import argparse
import time
from pathlib import Path

from rosbags.highlevel import AnyReader

from eqamx_ros.ros.player import open_player

parser = argparse.ArgumentParser()
parser.add_argument("bag", type=Path)
parser.add_argument("--delay", type=float)
parser.add_argument("--topics", nargs="+")
parser.add_argument("--remap", nargs="+")
options = parser.parse_args()
routes = dict(rule.split(":=") for rule in options.remap)

with AnyReader([options.bag]) as bag, open_player("/unused") as player:
    connections = [connection for connection in bag.connections if connection.topic in options.topics]
    player.offer({routes[connection.topic]: connection.msgtype for connection in connections})
    origin = time.monotonic() + options.delay
    for connection, stamp, data in bag.messages(connections):
        time.sleep(max(0, origin + (stamp - bag.start_time) / 1e9 - time.monotonic()))
        player.publish(routes[connection.topic], bytes(data))
    time.sleep(1)  # for the last message to leave
