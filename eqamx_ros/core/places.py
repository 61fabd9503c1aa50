"""The places that a thing can have, which are the same from whichever side one looks."""

PLACEMENTS = ("on", "in", "under", "held", "worn")  # of one object by another: a cup is held by a person
STATES = ("floor", "held", "worn")  # of one object: it stands on the floor, or somebody holds or wears it

ROOMS = (
    *("kitchen", "living room", "dining room", "bedroom", "bathroom", "office", "hallway"),
    *("garage", "workshop", "lab", "classroom", "garden"),
)

# What decides where a thing is found, and what can be on, in or under it. `sim/kinds.yaml` lists their names.
KINDS = (
    *("person", "hand", "body", "animal", "floor", "mounted"),
    *("table", "counter", "cupboard", "shelf", "seat", "sofa", "basin", "standing"),
    *("bin", "bag", "bowl", "cup", "plate", "flat", "cloth", "food", "tool", "small", "appliance"),
    *("headwear", "eyewear", "shirt", "trousers", "footwear", "neckwear", "wristwear"),
)
