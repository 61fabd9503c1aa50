"""The places that a thing can have, which are the same from whichever side one looks."""

PLACEMENTS = ("on", "in", "under", "held", "worn")  # of one object by another: a cup is held by a person
STATES = ("floor", "held", "worn")  # of one object: it stands on the floor, or somebody holds or wears it
