"""The node as its own process, with a client that can also reach its parameters and lifecycle."""

import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path

from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState, GetState
from rcl_interfaces.srv import SetParametersAtomically
from rclpy.parameter import Parameter
from support.stand_in_node import node_command

from eqamx_ros.srv import Ask
from eqamx_ros.streams.speech import CONVERSATION
from eqamx_ros.tools.client import Client
from eqamx_ros.tools.local_node import free_domain, node_process


class Operator(Client):
    """DDS discovery is one-sided, and the node drops what it owes to an end that it does not know yet.

    So the first use of each service waits until the node has shown that it knows us.
    """

    def __init__(self, domain, process, log, rate):
        super().__init__(domain, process, rate)
        self._log = Path(log)
        self._services = {}
        self._known = set()

    def log(self):
        """What the node has printed, but for Fast DDS's notes on ports that other processes left behind."""
        lines = self._log.read_text().splitlines(keepends=True)
        return "".join(line for line in lines if "RTPS_TRANSPORT_SHM" not in line)

    def meet(self, service):
        """Ask a harmless thing until it is answered. Our ends are announced in order, and its end is last."""
        if service in self._known:
            return
        probe = self.node.create_client(GetState, f"{service.srv_name.rpartition('/')[0]}/get_state")
        self.wait_for(lambda: probe.service_is_ready() and service.service_is_ready(), service.srv_name)
        calls = []

        def answered():
            if not calls or time.monotonic() > calls[-1][0] + 1:
                calls.append((time.monotonic(), probe.call_async(GetState.Request())))
            return any(call.done() for _, call in calls)

        self.wait_for(answered, "the node to discover us")
        self._known.add(service)

    def call(self, service, request):
        self.meet(service)
        return super().call(service, request)

    def ask_without_waiting(self, text, **fields):
        self.meet(self.service)
        return self.service.call_async(Ask.Request(question=text, **fields))

    def ask_aloud(self, text):
        """The next answer to speech. An earlier service call's may still be on its way on the topic."""
        self.meet(self.service)
        before = len(self.answers)
        self.say(text)
        return self.wait_for(
            lambda: [answer for answer in self.answers[before:] if answer.conversation_id == CONVERSATION],
            "an answer",
        )[0]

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
        # On the executor's thread, which may be waiting on the publisher's events.
        unplugged = self._executor.create_task(self.node.destroy_publisher, self._publishers.pop(topic))
        self.wait_for(unplugged.done, f"{topic} to be unplugged")


@contextmanager
def running_node(parameters=None, ros_arguments=(), command=None, rate=20):
    domain = free_domain()
    with (
        tempfile.NamedTemporaryFile() as log,
        node_process(
            domain, parameters, command=command or node_command(), ros_arguments=ros_arguments, log=log
        ) as process,
        closing(Operator(domain, process, log.name, rate)) as operator,
    ):
        yield operator
