"""A second opinion on the simulator's truth: loops and trigonometry, and no code shared with it.

It knows no unclear band. Each threshold lies inside the simulator's, so the two must agree on every
question that the simulator calls clear. It assumes that all three views are given.
"""

import math

SIDED = {"left", "right", "front", "back", "behind"}


def place(world, thing, side):
    """Right, away and up: in metres, and as a share of the way to the rim."""
    turn = -side * math.pi / 2
    x, y, _ = thing.center
    right, away = x * math.cos(turn) - y * math.sin(turn), x * math.sin(turn) + y * math.cos(turn)
    width, depth = world.surface.width, world.surface.depth
    if side % 2:
        width, depth = depth, width
    levels = world.surface.levels
    up = max(level for level in levels if level < thing.center[2]) - (levels[0] + levels[-1]) / 2
    if world.surface.kind == "shelf":
        return (right, 0, up), (2 * right / width, 0, 2 * up / (levels[-1] - levels[0]))
    return (right, away, 0), (2 * right / width, 2 * away / depth, 0)


def along(word, triple):
    right, away, up = triple
    ways = {"left": -right, "right": right, "front": -away, "back": away, "behind": away}
    return (ways | {"top": up, "above": up, "bottom": -up, "below": -up})[word]


def reach(thing, toward):
    angle = math.atan2(toward.center[1] - thing.center[1], toward.center[0] - thing.center[0]) - thing.yaw
    return math.hypot(thing.size[0] * math.cos(angle), thing.size[1] * math.sin(angle)) / 2


def stands(world, thing, relation, anchor, side):
    if thing is anchor:
        return False
    here, there = place(world, thing, side)[0], place(world, anchor, side)[0]
    if relation != "next":
        return along(relation, here) > along(relation, there)
    gap = math.dist(thing.center[:2], anchor.center[:2]) - reach(thing, anchor) - reach(anchor, thing)
    return here[2] == there[2] and gap < 0.16


def lies(world, thing, location, side):
    shares = place(world, thing, side)[1]
    if location == "center":
        return all(abs(share) < 1 / 3 for share in shares)
    return all(along(word, shares) > 1 / 3 for word in location.split())


def fitting(world, things, mention, side):
    found = [t for t in things if mention.name in ("", t.category) and mention.color in ("", t.color)]
    word = mention.location
    if mention.name and len(found) > 1 and word not in ("", "center") and " " not in word:
        found = [max(found, key=lambda t: along(word, place(world, t, side)[0]))]
    elif word:
        found = [t for t in found if lies(world, t, word, side)]
    if mention.size and found:
        found = [
            (max if mention.size == "large" else min)(found, key=lambda t: math.prod(sorted(t.size)[1:]))
        ]
    return found


def read(world, things, gestured, query, side):
    """The things that the target fits, those that the anchor fits, and the evidence for this side."""
    counting = query.intent in ("count", "exists")
    targets, anchors = fitting(world, things, query.target, side), []
    if query.relation or query.intent == "same_color":
        anchors = fitting(world, things, query.anchor, side)
    anchor_pointed = query.anchor is not None and (counting or query.anchor.deixis != "none")
    evidence = anchors
    if anchor_pointed and gestured in anchors:
        anchors = [gestured]
    if query.relation:
        targets = [t for t in targets if any(stands(world, t, query.relation, a, side) for a in anchors)]
    if not anchor_pointed and not counting:
        evidence = targets
        if gestured in targets:
            targets = [gestured]
    return targets, anchors, evidence


def plain_answer(world, things, gestured, query):
    """The value, or "ambiguous" or "not_found". `things` are the visible ones; `gestured` may be None."""
    words = f"{query.target.location} {query.relation} {query.anchor.location if query.anchor else ''}"
    sides = {"speaker": 0, "observer": world.cameras["exo"].side}
    if query.perspective:
        sides = {query.perspective: sides[query.perspective]}
    readings = {who: read(world, things, gestured, query, side) for who, side in sides.items()}
    if query.intent == "verify":
        if gestured is None:
            return "ambiguous"
        return "yes" if any(gestured in targets for targets, _, _ in readings.values()) else "no"
    if query.intent == "perspective":
        if not SIDED & set(words.split()):
            return "neutral"
        fit = [who for who, (found, _, _) in readings.items() if (gestured in found if gestured else found)]
        return fit[0] if len(fit) == 1 else "ambiguous" if fit else "not_found"
    targets, anchors, _ = max(
        readings.values(), key=lambda reading: (gestured in reading[2], bool(reading[2]))
    )
    return conclude(query, targets, anchors)


def conclude(query, targets, anchors):
    if query.intent in ("count", "exists"):
        if len(anchors) > 1:
            return "ambiguous"
        if query.intent == "exists":
            return "yes" if targets else "no"
        return "not_found" if query.relation and not anchors else str(len(targets))
    if query.anchor and query.anchor.deixis != "none" and len(anchors) > 1:
        return "ambiguous"
    if len(targets) != 1:
        return "ambiguous" if targets else "not_found"
    (thing,) = targets
    if query.intent == "same_color":
        others = [anchor for anchor in anchors if anchor is not thing] or anchors
        if len(others) != 1:
            return "ambiguous" if others else "not_found"
        return "yes" if others[0].color == thing.color else "no"
    if query.intent == "is_color":
        return "yes" if thing.color == query.anchor.color else "no"
    return thing.color if query.intent == "color" else thing.category
