"""A place is judged within one picture, so it cannot be denied of things that no picture has together."""

from dataclasses import replace

from eqamx_ros.core.answer import Answer
from eqamx_ros.core.request import SUPPORTS, Request
from eqamx_ros.core.terms import Role

_EVEN = 0.5


def doubted_across_views(request: Request, answer: Answer) -> Answer:
    """The answer, at no more than even odds if it is such a "no".

    The cameras' boxes of a table or a person often fail to be matched as one object.
    """
    placed = any(link.relation in SUPPORTS for phrase in request.phrases() for link in phrase.links)
    things, hosts = (
        {item.view for item in answer.objects if item.role is role} for role in (Role.REFERENT, Role.ANCHOR)
    )
    if placed and answer.value == "no" and things and hosts and things.isdisjoint(hosts):
        return replace(answer, confidence=min(answer.confidence, _EVEN))
    return answer
