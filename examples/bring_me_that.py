"""Say "bring me that" while you point, and this prints a pose in which to grasp the thing.

ros2 launch eqamx_ros realsense.launch.yaml target_frame:=base_link &
python examples/bring_me_that.py
"""

from contextlib import suppress

import rclpy
from geometry_msgs.msg import PoseStamped
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node

from eqamx_ros.msg import Answer


class Fetcher(Node):
    """An answer and its pose come in either order. Both have the stamp of the picture."""

    def __init__(self) -> None:
        super().__init__("fetcher")
        self.latest: dict[type, Answer | PoseStamped] = {}
        self.create_subscription(Answer, "/eqa/answer", self.hear, 10)
        self.create_subscription(PoseStamped, "/eqa/referent_pose", self.hear, 10)

    def hear(self, message: Answer | PoseStamped) -> None:
        self.latest[type(message)] = message
        answer, pose = self.latest.get(Answer), self.latest.get(PoseStamped)
        if answer and pose and pose.header.stamp in [item.header.stamp for item in answer.objects]:
            self.latest.clear()
            if (answer.status, answer.task, answer.value) == ("answered", "CMD", "bring"):
                self.grasp(answer.objects[0].label, pose)

    def grasp(self, label: str, box: PoseStamped) -> None:
        if box.header.frame_id != "base_link":
            self.get_logger().error("Set the node's target_frame to base_link.")
            return
        p, q = box.pose.position, box.pose.orientation
        # Half a turn about the box's long side: the gripper's z points down, and it closes along its y.
        numbers = " ".join(f"{value:.3f}" for value in (p.x, p.y, p.z, q.w, q.z, -q.y, -q.x))
        print(f"Grasp the {label} at x y z qx qy qz qw in base_link: {numbers}", flush=True)


if __name__ == "__main__":
    rclpy.init()
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(Fetcher())
