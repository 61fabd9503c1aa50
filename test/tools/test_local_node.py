import socket

import pytest

from eqamx_ros.core.errors import SetupError
from eqamx_ros.tools import local_node


def test_a_domain_is_in_use_though_its_first_participant_has_ended(monkeypatch):
    domain = local_node.free_domain()
    monkeypatch.setattr(local_node, "_DOMAINS", [domain])
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as later_participant:
        later_participant.bind(("127.0.0.1", 7410 + 250 * domain + 2 * 30))
        with pytest.raises(SetupError, match="every ROS domain"):
            local_node.free_domain()
