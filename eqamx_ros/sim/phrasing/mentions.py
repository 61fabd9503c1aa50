"""Random noun phrases and clauses as people say them, in the notation of `patterns`. They fill the slots."""

# A pattern is easier to read unbroken.
# ruff: noqa: E501

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from eqamx_ros.core.nouns import article, plural
from eqamx_ros.core.query import LOCATIONS, RELATIONS, SIZES
from eqamx_ros.core.terms import COLORS, Perspective
from eqamx_ros.sim.phrasing import lexicon
from eqamx_ros.sim.phrasing.names import CLOTHES, FURNITURE, HOLDERS, PEOPLE, SURFACES, Names, pick
from eqamx_ros.sim.phrasing.patterns import expand, tagged

_OWNERS = {
    Perspective.SPEAKER: {"my": "my", "me": "me"},
    Perspective.OBSERVER: {"my": "your", "me": "(you|you|you|the (camera|robot))"},
}
_AIMED_AT = "((that|which|||) $i_am $aimed|i that[(point|pointed|look) at]|that[over (there|here)])"
_PLAIN_LOCATIONS = ("left", "right", "left", "right", "front", "back", "center", "top", "bottom")
_SUPPORTS = ("on", "on", "on", "on", "in", "in", "in", "under")
_BESIDE = (*RELATIONS, "left", "right", "next", "next", "next", "behind")
# Cyrillic, Greek, Arabic, Devanagari, Hiragana, Chinese and Korean letters.
_SCRIPTS = (0x430, 0x3B1, 0x627, 0x915, 0x3042, 0x4E00, 0xAC00)


@dataclass
class Describer:
    """Makes the phrases of one sentence. With `detail` at 0 they are bare nouns, and at 1 seldom so."""

    rng: np.random.Generator
    names: Names
    detail: float
    many: bool = False  # whether the sentence's subject is plural
    perspective: Perspective | None = None  # once a phrase such as "on my left" has stated it

    def say(self, pattern: str) -> str:
        return expand(pattern, self.rng)

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def slots(self) -> dict[str, Callable[[], str]]:
        """What a frame may name in braces."""
        return {
            "the": lambda: self.definite(self.many) + self.clauses(),
            "one": lambda: self.definite(self.many),  # with no clause after it
            "the_named": lambda: self.definite(self.many, named=1, pointed=0) + self.clauses(),
            "the_one": lambda: f"the {self.kind(self.many, named=0, least=1)}{self.clauses()}",
            "the_thing": lambda: self.definite(self.many, named=0.25, pointed=0.5) + self.clauses(0.5),
            "another": lambda: self.definite(False, named=0.85, pointed=0.12),
            "is": lambda: "are" if self.many else "is",
            "a": lambda: self.indefinite() + self.clauses(0.45),
            "a_kind": self.indefinite,
            "some": lambda: self.kind(True) + self.clauses(0.4),
            "kind": lambda: self.kind(False, named=0.55),
            "kinds": lambda: self.kind(True, named=0.7),
            "noun": lambda: self.noun(False),
            "nouns": lambda: self.noun(True),
            "owners": lambda: f"the name[{self.names.thing(self.rng)}'s]",
            "placed": self.placed,
            "where": lambda: self.placed() if self.chance(0.55) else "",
            "related": lambda: self.link(nested=False),
            "support": lambda: self.link(pick(self.rng, _SUPPORTS)),
            "so": self.predicate,
            "destination": self.destination,
            "color": self.color,
            "size": self.size,
            "location": lambda: self.location(after=True),
            "person": self.person,
            "persons": lambda: f"anchor[(the|the|the|$this) name[{pick(self.rng, PEOPLE)}'s]]",
            "garment": lambda: f"{self.color() * self.chance(0.3)} name[{pick(self.rng, CLOTHES)}]",
            "taught": lambda: f"name[{self.say('($sort|||||)')} {self.names.draw(self.rng)}]",
            "thing": lambda: self.names.thing(self.rng),
            "word": lambda: self.names.word(self.rng),
            "foreign": self._foreign,
            "paper": self._paper,
            "paper_link": self._paper_link,
        }

    def definite(self, many: bool, named: float = 0.8, pointed: float = 0.25) -> str:
        """A random definite phrase, such as "that red mug" or "it"."""
        if self.chance(pointed):
            if self.chance(0.5):
                bare = "($this|$this|$this|$this that[(here|over there|right here|there)]|it[it]|it[it])"
                return self.say("(that[(these|those)]|it[(they|them)])" if many else bare)
            words = self.kind(many, named * 0.7)
            if self.chance(0.2):
                return f"{self.say('(the|the|$this)')} {words} {self.say(_AIMED_AT)}"
            yonder = self.say("that[(here|there|over there|over here|right there)]") * self.chance(0.15)
            return f"{self.say('that[(these|those)]' if many else '$this')} {words} {yonder}"
        if self.chance(0.05 * self.detail) and not many:
            side = pick(self.rng, _PLAIN_LOCATIONS[:5] + _PLAIN_LOCATIONS[-2:])
            order = f"@{side}[from the {side}]"
            return self.say(f"the rank[(second|second|third|first|fourth|2nd)] {self.noun(False)} {order}")
        owner = self.say("(my|my|my|our|your|his|her|)") if self.chance(0.17) else "the"
        extra = self.say("(other[other]|other[other]|$opinion)") * self.chance(0.05)
        extra += self.say(" (two|three)") * (many and self.chance(0.1))
        return f"{owner} {extra} {self.kind(many, named)}"

    def indefinite(self) -> str:
        """A random indefinite phrase, such as "a red mug", "a pair of scissors" or "something red"."""
        if self.chance(0.16):
            quality = self.say("({color}|{color}|{size}|unchecked[($look|$state)]|||||)")
            return self.say(
                f"(thing[(something|anything|anything)] {quality}|somebody[(anybody|anyone|someone|somebody)])"
            )
        words = self.kind(False, named=0.93)
        if self.chance(0.2):
            return f"{self.say('(any|any|any|some|(some|any) (kind|sort) of|a pair of||)')} {words}"
        return f"{article(tagged(words)[0].text)} {words}"

    def kind(self, many: bool, named: float = 0.8, least: int = 0) -> str:
        """A noun after its attributes, of which there are at `least` so many."""
        is_named = self.chance(named)
        share = self.detail * (1 if is_named else 1.8)
        words = [
            self.location(after=False) * self.chance(0.12 * share),
            self.size() * self.chance(0.14 * share),
        ]
        words.append(self.color() * self.chance(0.34 * share))
        if least > sum(map(bool, words)):
            words = [
                pick(self.rng, (self.color, self.color, self.size, lambda: self.location(after=False)))()
            ]
        if self.chance(0.1):
            self.rng.shuffle(words)
        if self.chance(0.035):
            words.insert(0, self.say("unchecked[$unseen]" if is_named else "unchecked[($look|$unseen)]"))
        elif self.chance(0.02 * self.detail):
            words = [self.say("(not[non] denied[{color}]|{color} or[or] {color}|rank[second] {size})")]
        generic = "($things|$things|ones)" if many else "($thing|one)"
        return " ".join((*words, self.noun(many) if is_named else self.say(f"thing[{generic}]")))

    def noun(self, many: bool) -> str:
        name = pick(self.rng, PEOPLE) if self.chance(0.05) else self.names.draw(self.rng)
        slip = f"-[{self.names.thing(self.rng)} {self.say('$correction')}] " * self.chance(0.012)
        return f"{slip}name[{plural(name) if many else name}]"

    def person(self) -> str:
        detail = self.say("({location}|{location}|anchor[wearing[(in|wearing)] (the|a) {garment}])")
        return self.say(f"(the|the|the|$this) name[{pick(self.rng, PEOPLE)}] {detail * self.chance(0.15)}")

    def clauses(self, probability: float = 0.4) -> str:
        """What may follow a noun. It begins with a space, if there is any."""
        if self.chance(0.055):
            return self.say(" ({placed}|||||) unchecked[$aside]")
        if not self.chance(probability * (0.35 + self.detail)):
            return ""
        if self.chance(0.14):
            return self.say(f" {self._denial()}")
        if self.chance(0.12):
            return self.say(
                " ((that is|which is|that is|in|colored) {color}"
                "|(that|) anchor[($anyone_is|{person} is) (held[$holding]|held[$holding]|worn[$wearing])]"
                "|(that|) anchor[{another} is (bearing[(on|sitting on)]|containing[in])]"
                "|anchor[with[with] (a|the|the) {noun}] (on it|in it|on top|inside||)"
                "|anchor[(holding[$holding] (a|the) {kind}|wearing[(wearing|in|wearing)] (a|the) {garment})])"
            )
        return f" {self.say('$lying') * self.chance(0.15)} {self.placed()}"

    def placed(self) -> str:
        """A location, or one or two links."""
        if self.chance(0.25):
            return self.location(after=True)
        if self.chance(0.14 * self.detail):
            second = self.say(
                "(anchor[also[(and|and|but)]] {related}|{related}|{related}|(and|but) not[not] denied[{related}])"
            )
            return f"{self.link(nested=False)} {second}"
        return self.link()

    def predicate(self) -> str:
        """What "is the cup ..." may end in."""
        return self.say(
            "({related}|{related}|{related}|{related}|{support}|{support}|{support}|$resting {support}|{location}"
            "|(not[not] denied[({color}|{related})]|{color} also[and] {related}|the {size} (thing[one]|{noun})"
            "|{related} anchor[also[and]] {related}|{related} or[or] {related}|{location} or[or] {location}"
            "|anchor[left[(to the|) left]] or[or] anchor[right[(to the|) right of] {another}]"
            "|anchor[front[in front (of|)]] or[or] anchor[behind[behind] {another}]"
            "|anchor[larger[(bigger|larger)]] or[or] anchor[smaller[smaller than] {another}]"
            "|anchor[on[on]] or[or] anchor[under[under] {another}])"
            "|anchor[(larger[(bigger|larger|taller|longer) than]|smaller[(smaller|shorter) than]) {another}])"
        )

    def link(self, relation: str = "", nested: bool = True) -> str:
        """A random wording of a link, such as "just to the left of the bowl"."""
        if not relation and self.chance(0.2):
            return self._rare_link()
        relation = relation or pick(self.rng, pick(self.rng, (_SUPPORTS, _BESIDE)))
        usual = {"on": SURFACES * 2 + FURNITURE + HOLDERS, "in": HOLDERS * 3 + FURNITURE, "under": SURFACES}
        if self.chance(0.75 if relation in usual else 0.15):
            name = pick(self.rng, usual.get(relation, SURFACES + FURNITURE))
            name = (
                self.say("(table|table|floor|desk|shelf)") if relation == "on" and self.chance(0.4) else name
            )
            anchor = self.say(
                f"(the|the|the|the|the|the|my|a|$this) {self.color() * self.chance(0.12)} name[{name}]"
            )
        else:
            anchor = self.definite(self.chance(0.06), named=0.85, pointed=0.18)
        if nested and self.chance(0.06 * self.detail):
            anchor += self.say(" ({location}|{location}|or[or] the {noun}|that is not[not] denied[{color}])")
        words = self.say(lexicon.RELATION_WORDS[relation])
        if relation in ("left", "right") and self.chance(0.08):
            if self.chance(0.5):
                return self.say(f"anchor[(to|on) it[its] {relation}[{relation} (side|||)]]")
            words = self._owned(f"(to|on) {{my}} {relation} of") or words
        return f"{self.say('$just') * (relation in RELATIONS)} anchor[{relation}[{words}] {anchor}]"

    def destination(self) -> str:
        if self.chance(0.3):
            return self.say(
                "(anchor[(on[(onto|on to|down on|back on)]|in[(into|into|in to|back in|away in)]) (the|the|$this) {noun}]"
                "|that[(there|over there|here|right here)]|anchor[between[between] {another} and[and] {another}]"
                "|unchecked[(somewhere (safe|else|dry)|where it (belongs|was)|(to|on) the (left|right)|in the $room|a bit (closer|forward)|upside down)])"
            )
        return self.link(pick(self.rng, (*_SUPPORTS, *_SUPPORTS, *_BESIDE[:4], "next", "next", "next")))

    def color(self) -> str:
        color = pick(self.rng, COLORS)
        word = self.say(lexicon.COLOR_WORDS[color]) if self.chance(0.22) else color
        slip = f"-[{pick(self.rng, COLORS)} {self.say('$correction')}] " * self.chance(0.012)
        return f"{slip}{color}[{word} {self.say('(colored|coloured)') * self.chance(0.04)}]"

    def size(self) -> str:
        size = pick(self.rng, SIZES)
        return f"{size}[{self.say(lexicon.SIZE_WORDS[size])}]"

    def location(self, after: bool) -> str:
        """A random location, in the words that come before a noun, or `after` it."""
        location = pick(self.rng, pick(self.rng, (LOCATIONS, _PLAIN_LOCATIONS, _PLAIN_LOCATIONS)))
        if " " in location:
            depth, side = location.split()
            corner = f"@{depth}[{lexicon.CORNER_WORDS[depth]}] @{side}[{side} (corner||)]"
            return self.say(f"(in|in|at|on) the {corner}" if after else corner)
        owned = after and self.chance(0.4) and self._owned(lexicon.OWNED_LOCATION_WORDS.get(location, ""))
        return f"@{location}[{owned or self.say(lexicon.LOCATION_WORDS[location][after])}]"

    def _denial(self) -> str:
        negated = "(that|which) (is not[not]|not[isn't]|is not[not]|are not[not]|not[aren't])"
        return (
            f"({negated} denied[({{color}}|{{color}}|{{related}}|{{related}}|{{location}}|(a|the) {{noun}}|{{color}} or[or] {{color}})]"
            f"|{negated} denied[({{color}}|{{related}})]|not[not] denied[{{related}}]"
            "|not[(other than|except|except for|apart from|besides|but not|excluding|not counting)] denied[{another}]"
            "|(that is not[neither] denied[{color}] not[nor] denied[{color}]"
            "|(who is not[not]|not[not]) denied[anchor[(wearing[wearing] a {garment}|holding[holding] (a {noun}|thing[anything]))]]"
            "|not[(without|without|with no)] denied[anchor[(a|the|) {noun}]] (on it|in it||)))"
        )

    def _rare_link(self) -> str:
        relation = pick(self.rng, ("nearest", "nearest", "farthest", "larger", "smaller", "alike"))
        return self.say(
            f"anchor[(between[(in||) between] ({{another}} and[and] (the|the|the|) {{kind}}|{{another}} and[and] {{another}}|the (two|) {{nouns}})"
            f"|{relation}[{lexicon.RELATION_WORDS[relation]}] {{another}}|{relation}[{lexicon.RELATION_WORDS[relation]}] {{another}}"
            "|(held[in] $my_hand|held[in] $my_hand|held[in] the name[(man|woman|person)'s] held[hand]|held[(being|) (held|carried) by] {person}"
            "|worn[on] somebody[(my|his|her)] worn[(head|wrist|face|feet)]|(next[(next to|beside)]|behind[behind]) somebody[(him|her)]))]"
        )

    def _owned(self, pattern: str) -> str:
        """`pattern` with "my" or "your" in it, which states the perspective."""
        if not pattern:
            return ""
        self.perspective = self.perspective or pick(self.rng, tuple(_OWNERS))
        return self.say(pattern.format(**_OWNERS[self.perspective]))

    def _paper(self) -> str:
        """A description as the benchmark words it, without its article."""
        place = [f"@{word}[{word}]" for word in pick(self.rng, LOCATIONS).split()]
        place[-1] = place[-1].replace("]", " corner]") if len(place) > 1 and self.chance(0.5) else place[-1]
        size, color = pick(self.rng, SIZES), pick(self.rng, COLORS)
        parts = ((" ".join(place), 0.35), (f"{size}[{size}]", 0.2), (f"{color}[{color}]", 0.55))
        noun = self.noun(False) if self.chance(0.6) else self.say("thing[(object|thing)]")
        return " ".join((*(words for words, share in parts if self.chance(share)), noun))

    def _paper_link(self) -> str:
        relation = pick(self.rng, RELATIONS)
        sideways = f"(to the|) {relation} of" if relation in ("left", "right") else relation
        words = {"front": "in front of", "next": "next to"}.get(relation, sideways)
        return self.say(f"anchor[{relation}[{words}] (the|the|the|the|that[that]) {self._paper()}]")

    def _foreign(self) -> str:
        script = pick(self.rng, _SCRIPTS)
        return "".join(chr(script + at) for at in self.rng.integers(20, size=self.rng.integers(1, 7)))
