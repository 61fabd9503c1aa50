"""Noun phrases, as people say them."""

from dataclasses import dataclass, replace

import numpy as np

from eqamx_ros.core.nouns import article, plural
from eqamx_ros.core.query import Deixis, Mention
from eqamx_ros.core.terms import Perspective
from eqamx_ros.sim.phrasing import lexicon, names
from eqamx_ros.sim.phrasing.patterns import expand
from eqamx_ros.sim.phrasing.sentence import ANCHOR, mark, unmark

_OWNERS = {
    Perspective.SPEAKER: {"my": "my", "me": "me"},
    Perspective.OBSERVER: {"my": "your", "me": "(you|you|you|the (camera|robot))"},
}
_OWNED = "(my|my|my|my|our|your|(his|her|their)|(the (man|woman|kid|person)|my (wife|son)|{word})'s||)"
_AIMED_AT = (
    "((that|which|||) $i_am $aiming|(that|) $i_am $aiming|i (point|pointed|look) at|over (there|here)|"
    "(in my hand|i am holding|(that|) my finger (points to|is on)|$i_am $aiming))"
)
_BARE_GESTURE = (
    "($that|$that|$that|$that|$that|$that (here|over there|right here|right there)|what $i_am $aiming)"
)
_BESIDE_SURFACE = {
    **{side: f"(to the|) {side} of" for side in ("left", "right")},
    "above": "(above|over)",
    "behind": "behind",
    "next": "(next to|beside|near|by)",
}


@dataclass
class Describer:
    """Describes mentions. `unsaid` is the perspective, until a phrase such as "on my left" has said it.

    When the question is `counting`, or asks whether a thing exists, every detail changes the answer.
    Otherwise a detail that no query can hold may be added and ignored: at worst the robot asks "which?".
    """

    rng: np.random.Generator
    unsaid: Perspective | None = None
    counting: bool = False

    def say(self, pattern: str) -> str:
        return expand(pattern, self.rng)

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def definite(self, mention: Mention, brackets: str, many: bool = False) -> str:
        """Such as "that red mug on the left"."""
        if mention == Mention(deixis=Deixis.IT):
            return "they" if many else "it"
        if mention == Mention(deixis=Deixis.THAT) and self.chance(0.55):
            return self.say("(these|those)" if many else _BARE_GESTURE)
        words = self.described(mention, brackets, many, ones=0.45)
        if self.chance(0.04):
            words = f"{self.say('$opinion')} {words}"
        if mention.deixis is not Deixis.THAT:
            return f"{self.say(_OWNED) if mention.name and self.chance(0.2) else 'the'} {words}"
        if self.chance(0.3):
            return f"{self.say('(the|the|the|$that)')} {words} {self.say(_AIMED_AT)}"
        pointer = self.say("(these|those)" if many else "$that")
        yonder = self.say("(here|there|over there|over here|right there)") * self.chance(0.15)
        return f"{pointer} {words} {yonder}"

    def indefinite(self, mention: Mention, brackets: str) -> str:
        """Such as "a red mug", "a pair of scissors" or "something red"."""
        if mention == Mention("person") and self.chance(0.5):
            return self.anybody(brackets)
        if not mention.name and self.chance(0.6):
            vague = (self.say("(something|anything)"), self.size(mention.size), self.color(mention.color))
            return " ".join((*vague, self.location_after(mention.location)))
        words = self.described(mention, brackets)
        if mention.name and mention.name == plural(mention.name) and self.chance(0.6):
            return f"a pair of {words}"
        if self.chance(0.25):
            return (
                f"{self.say('(any|any|any|some|(one|a single|another)|(some|any) (kind|sort) of||)')} {words}"
            )
        return f"{article(unmark(words).text)} {words}"

    def anybody(self, brackets: str) -> str:
        return mark(self.say("(anybody|anyone|somebody|someone)"), brackets)

    def described(self, mention: Mention, brackets: str, many: bool = False, ones: float = 0.0) -> str:
        """The noun with every attribute before or after it, and no determiner."""
        after = []
        if mention.name in names.PARTS and self.chance(0.4):
            after.append(self.say("(of|of|on) (the|the|my) {thing}"))
        elif mention.name and not self.counting and self.chance(0.07):
            after.append(
                self.say(f"($aside|$aside|(in|on) the ($sort|||) ({{thing}}|{'|'.join(names.HOLDERS[:4])}))")
            )
        elif not self.counting and self.chance(0.015):
            after.append(self.say("with (the|a) ($sort|) $part"))
        elif self.chance(0.1 if mention.name else 0.05):
            after.append(self.say("(that is||||||) $scene"))
        if mention.color and self.chance(0.06):
            after.append(f"{self.say('(that is|which is|that is|in|colored)')} {self.color(mention.color)}")
            mention = replace(mention, color="")
        if mention.location and self.chance(0.8 if self.unsaid else 0.55):
            after.append(f"{self.say('$lying') * self.chance(0.1)} {self.location_after(mention.location)}")
            mention = replace(mention, location="")
        if len(after) > 1 and self.chance(0.3):
            after.reverse()
        return " ".join((self.kind(mention, brackets, many, ones), *after))

    def kind(self, mention: Mention, brackets: str, many: bool = False, ones: float = 0.0) -> str:
        """The noun after its attributes. `ones` is the chance that a nameless thing is called "one"."""
        if mention.name:
            noun = mark(plural(mention.name) if many else mention.name, brackets)
        elif self.chance(ones):
            noun = "ones" if many else "one"
        else:
            noun = self.say("$things" if many else "$thing")
        if not mention.name and not self.counting and self.chance(0.08):
            noun = f"{self.say('$look ($look||||)')} {noun}"
        words = [self.location_before(mention.location), self.size(mention.size), self.color(mention.color)]
        if self.chance(0.15):
            self.rng.shuffle(words)
        return " ".join((*filter(None, words), noun))

    def color(self, color: str) -> str:
        if not color:
            return ""
        word = self.say(lexicon.COLOR_WORDS[color]) if self.chance(0.3) else color
        return f"{word} {self.say('(colored|coloured|$color)')}" if self.chance(0.05) else word

    def size(self, size: str) -> str:
        return size and self.say(lexicon.SIZE_WORDS[size])

    def location_before(self, location: str) -> str:
        if " " in location:
            return self._corner(location)
        return location and self.say(lexicon.LOCATION_WORDS[location][0])

    def location_after(self, location: str) -> str:
        if " " in location and self.chance(0.15):
            depth, side = location.split()
            return f"{self.location_after(depth)} {self.location_after(side)}"
        if " " in location:
            owner = self._owned("{my}", 0.3) or "the"
            return f"{self.say('(in|in|at|on)')} {owner} {self._corner(location)}"
        owned = self._owned(lexicon.OWNED_LOCATION_WORDS.get(location, ""), 0.75)
        return owned or (location and self.say(lexicon.LOCATION_WORDS[location][1]))

    def relation(self, target: Mention, relation: str, anchor: Mention) -> str:
        """Such as "just to the left of the bowl". What is in a bowl, or between two things, is next to it."""
        holds = anchor.name in names.HOLDERS or anchor == Mention(deixis=Deixis.IT)
        if relation == "next" and holds and (self.counting or not target.name) and self.chance(0.75):
            return f"{self.say('(in|in|inside|inside of|on|on)')} {self.definite(anchor, ANCHOR)}"
        if relation == "next" and self.chance(0.1):
            second = self.say("and (the|the|the|) ($sort|||) {thing}")
            return f"{self.say('(in||) between')} {self.definite(anchor, ANCHOR)} {second}"
        sideways = relation in ("left", "right")
        if sideways and anchor == Mention(deixis=Deixis.IT) and self.chance(0.25):
            return self.say(f"(to|on) its {relation} (side|||)")
        words = self._owned(f"(to|on) {{my}} {relation} of", 0.2) if sideways else ""
        words = words or self.say(f"$just {lexicon.RELATION_WORDS[relation]}")
        if (
            anchor.name in names.SURFACES
        ):  # "around the table" and "at the back of the table" are no relations
            words = self.say(_BESIDE_SURFACE[relation]) if relation in _BESIDE_SURFACE else words
        if anchor.name and anchor.deixis is Deixis.NONE and self.chance(0.08):
            return f"{words} {self.indefinite(anchor, ANCHOR)}"
        return f"{words} {self.definite(anchor, ANCHOR, many=bool(anchor.name) and self.chance(0.08))}"

    def _corner(self, location: str) -> str:
        depth, side = location.split()
        depth = lexicon.CORNER_WORDS[depth]
        return self.say(
            f"({depth} {side}|{depth} {side}|{depth} {side} corner|({side} {depth}|{depth} {side} hand))"
        )

    def _owned(self, pattern: str, probability: float) -> str:
        """`pattern` with "my" or "your" in it, or nothing when the perspective is to be said elsewhere."""
        if not pattern or self.unsaid not in _OWNERS or not self.chance(probability):
            return ""
        owners, self.unsaid = _OWNERS[self.unsaid], None
        return self.say(pattern.format(**owners))
