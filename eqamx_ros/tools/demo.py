"""The demo: play still pictures to a node of our own, and ask it questions as a person would."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from typing import Any

from sensor_msgs.msg import Image

from eqamx_ros import msg
from eqamx_ros.core.images import Rgb
from eqamx_ros.streams.decoding import decode_image
from eqamx_ros.streams.timing import stamp_of
from eqamx_ros.tools.client import Client
from eqamx_ros.tools.local_node import free_domain, node_process

Recording = Sequence[tuple[Mapping[str, Rgb], Sequence[str]]]  # each moment's views, and its questions


def play(recording: Recording, parameters: Mapping[str, Any]) -> Iterator[tuple[msg.Answer, Rgb | None]]:
    """Start a node with `parameters`, play `recording` to it, and yield each answer with its debug image.

    An answer with no objects has None for an image.
    """
    domain = free_domain()
    # The recording cuts from one moment to the next, so an earlier gesture belongs to another question.
    parameters = {"gesture_window": 0, **parameters}
    with (
        node_process(domain, parameters, ros_arguments=["--log-level", "warn"]) as process,
        closing(Client(domain, process)) as client,
    ):
        pictures = client.listen("/eqa/debug_image", Image)
        client.wait_for_model()
        for images, questions in recording:
            client.show(images)
            for question in questions:
                answer = client.ask_aloud(question)
                yield answer, _picture_of(answer, pictures, client) if answer.objects else None


def _picture_of(answer: msg.Answer, pictures: list[Image], client: Client) -> Rgb:
    def drawn() -> list[Image]:
        return [picture for picture in pictures if stamp_of(picture) == stamp_of(answer)]

    picture = client.wait_for(drawn, "the debug image")[-1]
    pictures.clear()
    return decode_image(picture)
