"""The closed sets of words that the whole package agrees on."""

from enum import Enum

LEAD_ORDER = ("exo", "ego", "top")  # the robot's own camera sees the speaker best
VIEWS = ("ego", "exo", "top")
ROTATIONS = (0, 90, 180, 270)  # degrees by which a camera may be mounted turned
LENSES = ("auto", "raw", "rectified")  # whether a camera's pictures are rectified
COLORS = ("black", "white", "gray", "red", "orange", "yellow", "green", "blue", "purple", "pink", "brown")


class Term(str, Enum):
    """An enumeration whose members compare, print and serialize as plain strings."""

    def __str__(self) -> str:
        return str(self.value)


class Task(Term):
    """The eight EQA-MX tasks, and two more of everyday use."""

    EP = "EP"  # existence prediction
    OG = "OG"  # object grounding
    POG = "POG"  # object grounding with a stated perspective
    OC = "OC"  # object counting
    OAQ = "OAQ"  # object attribute query
    OAC = "OAC"  # object attribute comparison
    PG = "PG"  # perspective grounding
    RG = "RG"  # relation grounding
    CMD = "CMD"  # a command, which is grounded and not carried out
    OPEN = "OPEN"  # a question about a thing that only a vision-language model can answer


PAPER_TASKS = tuple(Task)[:8]


class Status(Term):
    """How a question fared. Only the node uses the last two."""

    ANSWERED = "answered"
    AMBIGUOUS = "ambiguous"
    NOT_FOUND = "not_found"
    UNSUPPORTED = "unsupported"
    NO_IMAGES = "no_images"
    REJECTED = "rejected"
    ERROR = "error"


class Perspective(Term):
    """Whose left, right, front and back the words use."""

    SPEAKER = "speaker"
    OBSERVER = "observer"
    NEUTRAL = "neutral"


class Role(Term):
    """The part that an object plays in an answer."""

    REFERENT = "referent"
    ANCHOR = "anchor"
    CANDIDATE = "candidate"
    COUNTED = "counted"
    DESTINATION = "destination"
