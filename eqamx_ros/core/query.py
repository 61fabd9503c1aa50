"""What a question means, apart from its wording.

The simulator draws a `Query` and puts it into words; the question reader learns the way back.
"""

from dataclasses import dataclass

from eqamx_ros.core.terms import Perspective, Task, Term

SIZES = ("small", "large")
# "front" is the side nearest to the person whose perspective it is. Shelves use top and bottom.
LOCATIONS = (
    *("left", "right", "front", "back", "center", "top", "bottom"),
    *("front left", "front right", "back left", "back right"),
    *("top left", "top right", "bottom left", "bottom right"),
)
RELATIONS = ("left", "right", "front", "behind", "above", "below", "next")


class Intent(Term):
    """What the speaker wants to know."""

    EXISTS = "exists"  # is there a <target> [<relation> <anchor>]
    NAME = "name"  # what is <target> [<relation> <anchor>]
    LOCATE = "locate"  # where is <target> [<relation> <anchor>]
    COUNT = "count"  # how many <target> are there [<relation> <anchor>]
    COLOR = "color"  # what colour is <target> [<relation> <anchor>]
    SAME_COLOR = "same_color"  # is <target> the same colour as <anchor>
    PERSPECTIVE = "perspective"  # <target> [<relation> <anchor>]: from whose perspective is that
    VERIFY = "verify"  # am I pointing at <target> [<relation> <anchor>]
    IS_COLOR = "is_color"  # is <target> <anchor.color>; the anchor holds only that colour
    REPLY = "reply"  # a bare <target> [<relation> <anchor>], in reply to "which one?"
    UNSUPPORTED = "unsupported"


class Deixis(Term):
    """How a mention reaches outside its own words."""

    NONE = "none"  # "the mug"
    THAT = "that"  # "that", "this mug", "the thing I am pointing at": a gesture
    IT = "it"  # the last referent, or the gesture when there was none


@dataclass(frozen=True)
class Mention:
    """A noun phrase. Empty fields say nothing: `Mention()` is "the thing" or "objects"."""

    name: str = ""
    color: str = ""
    size: str = ""
    location: str = ""
    deixis: Deixis = Deixis.NONE


@dataclass(frozen=True)
class Query:
    """One question: `target` stands in `relation` to `anchor`, seen from `perspective` if stated."""

    intent: Intent
    target: Mention = Mention()
    relation: str = ""
    anchor: Mention | None = None
    perspective: Perspective | None = None

    @property
    def rules_out(self) -> bool:
        """Whether this reply says what is not meant. The anchor is that thing: "it" in "the other one"."""
        return self.intent is Intent.REPLY and self.anchor is not None and not self.relation

    @property
    def task(self) -> Task | None:
        """The benchmark task, or None for talk that is none of the eight."""
        if self.intent is Intent.NAME and self.perspective is not None:
            return Task.POG
        return _TASKS.get(self.intent)


_TASKS = {
    Intent.EXISTS: Task.EP,
    Intent.NAME: Task.OG,
    Intent.LOCATE: Task.OG,
    Intent.REPLY: Task.OG,
    Intent.COUNT: Task.OC,
    Intent.COLOR: Task.OAQ,
    Intent.SAME_COLOR: Task.OAC,
    Intent.IS_COLOR: Task.OAC,
    Intent.PERSPECTIVE: Task.PG,
    Intent.VERIFY: Task.RG,
}
