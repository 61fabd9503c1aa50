"""The node as its own process, with a client that can also reach its parameters and lifecycle."""

import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState, GetState
from rcl_interfaces.srv import SetParametersAtomically
from rclpy.parameter import Parameter
from support.stand_in_node import node_command

from eqamx_ros.ros.client import Client
from eqamx_ros.ros.private import free_domain, node_process


class Operator(Client):
    def __init__(self, domain, process, log):
        super().__init__(domain, process, rate=20)
        self.log = lambda: Path(log).read_text()
        self._services = {}

    def request(self, name, kind, **fields):
        if name not in self._services:
            self._services[name] = self.node.create_client(kind, name)
        return self.call(self._services[name], kind.Request(**fields))

    def set(self, **values):
        parameters = [Parameter(name, value=value).to_parameter_msg() for name, value in values.items()]
        return self.request(
            "/eqa/set_parameters_atomically", SetParametersAtomically, parameters=parameters
        ).result

    def state(self):
        return self.request("/eqa/get_state", GetState).current_state.label

    def transition(self, label):
        return self.request("/eqa/change_state", ChangeState, transition=Transition(label=label)).success

    def wait_for_listener(self, topic, reliability=None):
        """Until the node subscribes to one of our topics, with that reliability if one is given."""

        def listening():
            found = self.node.get_subscriptions_info_by_topic(topic)
            wanted = [s for s in found if reliability in (None, s.qos_profile.reliability.name.lower())]
            return wanted and self.publisher(topic, None).get_subscription_count()

        self.wait_for(listening, f"a subscription to {topic}")

    def unplug(self, topic):
        """Destroy a publisher, as when its driver ends."""
        self.stream({})
        self.node.destroy_publisher(self._publishers.pop(topic))


@contextmanager
def running_node(parameters=None, ros_arguments=(), command=None):
    domain = free_domain()
    with (
        tempfile.NamedTemporaryFile() as log,
        node_process(
            domain, parameters, command=command or node_command(), ros_arguments=ros_arguments, log=log
        ) as process,
        closing(Operator(domain, process, log.name)) as operator,
    ):
        yield operator
