"""The numbers of a grounded model that are chosen and not learnt. They are saved in its `config.json`."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any


@dataclass(frozen=True)
class Budget:
    """How many patches the views of a scene share, so that one camera gets more than each of three."""

    detector: int = 576
    namer: int = 216
    gpu_factor: int = 3  # a GPU looks at each of three views as closely as a CPU looks at one


@dataclass(frozen=True)
class CloseUps:
    """When the gesture reader looks closer, and how far it trusts what it sees. Thresholds are logits."""

    worth_a_look: float = -3.0  # a far hand is one patch, so even a faint hint earns a close-up
    worth_a_detail: float = -2.0  # the same, after the close-up
    plainly_pointing: float = 2.0  # above it the gaze adds too little to pay for a close-up
    rival_margin: float = 2.0  # by which a second hand may trail the first and still be looked at
    most_shape: float = 3.0  # by which a hand's shape may speak for or against its arm
    facing: float = -0.3  # a gaze's part along the line of sight, below which the camera can see the eyes
    hand_radius: float = 0.35  # of a close-up's side: it holds one hand's keypoints, and not the other's
    close_up_trust: float = 0.7  # the close-ups' share of the final ray
    finger_trust: float = 0.6  # and that of a detail of the hand
    eyes_trust: float = 0.75  # or of the eyes


@dataclass(frozen=True)
class Aiming:
    """How depth, a held thing and the floor change what a gesture means."""

    spread: float = 0.3  # radians off the arm's ray in space, at which a thing's odds fall by 2 ** power
    power: float = 2.0
    shown: float = 0.8  # the probability that somebody who holds a thing, and points at none, means it
    floor: float = 0.75  # and that a hand which points across the floor, and at no box, means the floor


@dataclass(frozen=True)
class Priors:
    """How many times likelier a speaker is to say some words when they fit a thing than when they do not."""

    name: float = 2.0
    color: float = 6.0
    place: float = 5.0
    relation: float = 3.0
    support: float = 6.0  # "the cup on the tray"
    anchor: float = 6.0  # the name of a landmark, which is hardly chosen unless it is there
    gesture: float = 4.0  # any description, when it fits what the speaker points or looks at
    that: float = 10.0  # one with "that"
    bare: float = 0.4  # "that" or "it" alone. It cancels `unique`, so that a faint gesture is asked about
    unique: float = 2.5  # "the mug", when there is one and not several
    plural: float = 3.0  # "how many", when there are several and not one


@dataclass(frozen=True)
class Evidence:
    """The weight of each judge's log probability of a colour."""

    pixels: float = 0.5
    detector: float = 1.75
    namer: float = 0.12
    crop: float = 0.38
    brown: float = 1.3  # added to its logit: people call wood brown, where the judges say black, red or white
    motley: float = -3.0  # and to that of no one colour, which shading and print make too likely


@dataclass(frozen=True)
class Thresholds:
    """Where estimates turn into decisions."""

    same_box: float = 0.55  # IoU above which two of the detector's boxes are one proposal
    voting: float = 0.65  # and above which they refine each other's corners
    least_match: float = -2.0  # logit; a pair that is each other's best choice is likelier than it says
    match_weight: float = 0.5  # of the matches, against the gesture reader's view of the cameras' sides
    stiffness: float = 0.4  # ridge on the map between two views' layouts, so that few matches cannot fold it
    unlike_body: float = 0.3  # by which a name must beat every body part, to fit a box on a person
    least_doubt: float = 0.04  # p(1 - p) of a name's fitting an object, for that to be worth a crop
    rival_share: float = 0.25  # of the best object's probability, to be offered as another that may be meant
    close_rival: float = 0.85  # and for a gesture to be too unclear to act on
    denied_place: float = 0.7  # the most confidence that "no, it is not on the tray" can have
    lost_for_good: float = 0.75  # the confidence that a thing which is not found again has really gone
    same_look: float = 0.93  # cosine above which a box elsewhere is an earlier object that has moved
    same_look_in_place: float = 0.7  # and above which a box in its place still is that object


@dataclass(frozen=True)
class Recognition:
    """The logit that an object is one that was shown: a logistic regression on pairs of views of scans."""

    # Each of these three weighs by how much a cosine of the two exceeds theirs with ordinary things.
    features: float = 11.6  # of their patch features
    look: float = 13.3  # of the namer's vectors
    colors: float = 13.7  # of their colour histograms
    bias: float = 0.2  # set so that under 5% of absent scans are found among ten others
    unknown_colors: float = -0.2  # the excess that is assumed for a grey camera, to the same end
    rival_margin: float = 2.0  # by which another name must fit better to leave this one an even chance


@dataclass(frozen=True)
class Settings:
    """The numbers of a model that no gradient sets, by topic."""

    budget: Budget = field(default_factory=Budget)
    close_ups: CloseUps = field(default_factory=CloseUps)
    aiming: Aiming = field(default_factory=Aiming)
    priors: Priors = field(default_factory=Priors)
    evidence: Evidence = field(default_factory=Evidence)
    thresholds: Thresholds = field(default_factory=Thresholds)
    recognition: Recognition = field(default_factory=Recognition)

    @classmethod
    def parse(cls, saved: Mapping[str, Mapping[str, Any]]) -> "Settings":
        """The settings that `asdict` made `saved` of. Raises KeyError, TypeError or ValueError on damage."""
        kinds: dict[str, Any] = {topic.name: topic.type for topic in fields(cls)}
        topics = {}
        for topic, numbers in dict(saved).items():
            types: dict[str, Any] = {number.name: number.type for number in fields(kinds[topic])}
            topics[topic] = kinds[topic](**{key: types[key](value) for key, value in dict(numbers).items()})
        return cls(**topics)
