"""Where the referent is, in words that hold from every side: "on the floor, next to the bowl"."""

from collections.abc import Mapping

from eqamx_ros.core.request import Link
from eqamx_ros.engine.scene import Scene
from eqamx_ros.engine.sentences import Whereabouts
from eqamx_ros.engine.verdict import Verdict

_WORTH_SAYING = 0.6  # the probability that a place is right and its landmark rightly named
_PLAINLY = 0.8


def whereabouts(scene: Scene, verdict: Verdict, labels: Mapping[int, str]) -> Whereabouts:
    """Where the verdict's first object is. What is in doubt is left unsaid."""
    number = verdict.objects[0].number
    view, box = next(iter(scene.pixel_boxes(number).items()))
    landmarks = {other: (name, sure) for other, (name, _, sure) in verdict.descriptions.items()}
    landmarks |= {other: (label, 1.0) for other, label in labels.items()}

    def likeliest(relation: str, *but: str) -> tuple[float, str, str]:
        chances = verdict.related(number, relation).items()
        return max(
            (p * landmarks[n][1] * (landmarks[n][0] not in but), relation, landmarks[n][0])
            for n, p in chances
        )

    supports = [likeliest(relation, "person") for relation in ("in", "on", "under")]
    supports += [(verdict.state(number, "floor"), "on", "floor")]
    supports += [(verdict.state(number, state), state, "") for state in ("held", "worn")]
    # What is in a bowl on the table is better found by the bowl.
    support = next((each for each in supports if each[0] > _WORTH_SAYING), (0.0, "", ""))
    chance, _, neighbour = likeliest("next", support[2], "person", landmarks[number][0])
    across = (box[0] + box[2]) / 2 / scene.frames[view].size[0]
    return Whereabouts(
        *support[1:], neighbour * (chance > _WORTH_SAYING and support[1] != "in"), view, across
    )


def is_open(verdict: Verdict, link: Link) -> bool:
    """Whether something plainly shows in or under the link's anchor, so that a camera can see there."""
    tallied = verdict.outcome.tallied
    if verdict.program.anchor_phrase != link.anchor or tallied.anchor.max() <= 0:
        return False
    anchor = int(tallied.objects[tallied.anchor.argmax()])
    return max(verdict.related(anchor, link.relation, inverse=True).values()) > _PLAINLY
