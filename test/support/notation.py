"""A `Request` on one line: "check: bowl => in(dishwasher)", "command put: red cup => on(tray)"."""

import re

from eqamx_ros.core.assembly import assemble
from eqamx_ros.core.nouns import singular
from eqamx_ros.core.query import Deixis, Intent
from eqamx_ros.core.request import SOMEBODY
from eqamx_ros.sim.phrasing.patterns import tagged

_ASKS = {Intent.IS_COLOR: "check"}
_REFUSED = (Intent.UNSUPPORTED, Intent.UNKNOWABLE, Intent.DENY)


def written(request):
    if request.unchecked or request.intent in _REFUSED:
        return "refuse"
    if request.intent in (Intent.OPEN, Intent.CONFIRM):
        return str(request.intent)
    verb = request.verb.replace(" ", "_") * (request.intent is Intent.COMMAND)
    second = f" => {_phrase(request.second)}" if request.second else ""
    ask = f"{_ASKS.get(request.intent, request.intent)} {verb}".strip()
    return f"{ask}: {_phrase(request.target)}{second}".strip()


def same(request, labels):
    """Whether it is one of the readings that "||" parts, in any order of a phrase's words."""
    return any(_sorted(written(request)) == _sorted(label) for label in labels.split("||"))


def _phrase(phrase):
    words = [
        (" & " if phrase.both else " / ").join(map(_phrase, phrase.options)),
        "" if phrase.deixis is Deixis.NONE else str(phrase.deixis),
        *("other" * phrase.other, phrase.size, phrase.color),
        "person" if phrase.name == SOMEBODY else phrase.name.replace(" ", "_"),
        f"#{phrase.rank}" * (phrase.rank > 1),
        *(f"@{word}" for word in phrase.location.split()),
        *(f"{link.relation}({_phrase(link.anchor)})" for link in phrase.links),
        *(f"not({_phrase(excluded)})" for excluded in phrase.excluded),
    ]
    return " ".join(filter(None, words))


def _sorted(text):
    while inner := re.search(r"\(([^()]*)\)", text):
        text = text.replace(inner[0], "<" + ",".join(sorted(inner[1].split())) + ">")
    return [sorted(part.split()) for part in re.split(r":|=>", text)]


def request_of(intent, pattern, perspective=None):
    """The request of a sentence whose words are tagged as in the grammar: "is there a name[mug]"."""
    return assemble(
        Intent(intent), tagged(pattern), perspective, lambda said: (singular(said), singular(said) != said)
    )
