"""The benchmark's form of question: one thing, and at most one other that it is related to.

The simulator draws a `Query`, knows its answer and puts it into words. `Request` is the general form.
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
    # Only a `Request` has the rest.
    LIST = "list"  # what is <on the table>
    CHECK = "check"  # is <target> <second>
    ALL = "all"  # is every <target> <second>
    MORE = "more"  # are there more <target> than <second>
    DISTANCE = "distance"  # how far is <target> [from <second>]
    SIZE = "size"  # how big is <target>
    COMMAND = "command"  # <verb> <target> [<second>, its destination]
    OPEN = "open"  # the state, material or text of <target>
    UNKNOWABLE = "unknowable"  # its price, weight, owner or past
    CONFIRM = "confirm"  # yes [, that one]
    DENY = "deny"  # a bare no
    TEACH = "teach"  # this is my <name>
    FORGET = "forget"  # forget the <name>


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
    def task(self) -> Task | None:
        """The benchmark task, or None for talk that is none of the eight."""
        return task_of(self.intent, self.perspective)


def task_of(intent: Intent, perspective: Perspective | None) -> Task | None:
    """The task that an intent is reported under."""
    return Task.POG if intent is Intent.NAME and perspective is not None else _TASKS.get(intent)


_TASKS = {
    **dict.fromkeys((Intent.EXISTS, Intent.CHECK, Intent.ALL), Task.EP),
    **dict.fromkeys((Intent.NAME, Intent.LOCATE, Intent.LIST, Intent.REPLY, Intent.CONFIRM), Task.OG),
    **dict.fromkeys((Intent.COUNT, Intent.MORE), Task.OC),
    **dict.fromkeys((Intent.COLOR, Intent.DISTANCE, Intent.SIZE), Task.OAQ),
    **dict.fromkeys((Intent.SAME_COLOR, Intent.IS_COLOR), Task.OAC),
    **dict.fromkeys((Intent.COMMAND, Intent.TEACH, Intent.FORGET), Task.CMD),
    Intent.PERSPECTIVE: Task.PG,
    Intent.VERIFY: Task.RG,
    Intent.OPEN: Task.OPEN,
}
