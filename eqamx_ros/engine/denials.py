"""A "no" to a place also comes out when either thing gets the wrong box, so it is never a sure answer."""

from dataclasses import replace

from eqamx_ros.core.answer import Answer
from eqamx_ros.core.request import SUPPORTS, Request
from eqamx_ros.core.terms import Role

_EVEN = 0.5


def doubt_denied_place(request: Request, answer: Answer, most: float) -> Answer:
    """The answer, with a confidence of at `most` if it denies a place or counts nothing there.

    A place is judged within one picture, and the cameras' boxes of a table or a person often fail to be
    matched as one object. So the odds are even if no picture has both things.
    """
    placed = any(link.relation in SUPPORTS for phrase in request.phrases() for link in phrase.links)
    if not placed or answer.value not in ("no", "0"):
        return answer
    things, hosts = (
        {item.view for item in answer.objects if item.role is role} for role in (Role.REFERENT, Role.ANCHOR)
    )
    apart = things and hosts and things.isdisjoint(hosts)
    return replace(answer, confidence=min(answer.confidence, _EVEN if apart else most))
