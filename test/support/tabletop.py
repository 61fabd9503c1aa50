"""Small worlds built by hand, whose answers are plain to see."""

import numpy as np

from eqamx_ros.data.world import Camera, Person, Sighting, Situation, Surface, Thing, World
from eqamx_ros.sim.questions.facts import TrueFacts
from eqamx_ros.sim.questions.truth import deduce

TABLE = Surface("table", 1.2, 0.9, (0.75,))
SHELF = Surface("shelf", 1.2, 0.3, (0.5, 0.9, 1.3))
DOWN = ((1, 0, 0), (0, -1, 0), (0, 0, -1))


def thing(category, color, x, y=0.0, *, level=0.75, size=0.1):
    return Thing(category, category, color, None, (x, y, level + size / 2), (size, size, size), 0.0)


def overhead(side, fov=120.0):
    """A camera over the table. At 120 degrees it sees the speaker, and at 5 it does not."""
    return Camera((0.0, 0.0, 4.0), DOWN, fov, 640, 480, side)


def world_of(*things, target=None, surface=TABLE, situation=None, exo_side=2, fov=120.0):
    """The speaker stands at -y, and points and looks at thing `target` if there is one."""
    situation = situation or (Situation.IDLE if target is None else Situation.BOTH)
    aim = None if target is None else things[target].center
    speaker = Person(1, (0.0, -1.3), 0.0, 1.7, False, aim, aim or (0.0, 2.0, 1.5))
    cameras = {"ego": overhead(0, fov), "exo": overhead(exo_side, fov), "top": overhead(1, fov)}
    return World(1, situation, surface, things, target, speaker, None, cameras)


def seen(world, views=("ego", "exo", "top"), visibility=None):
    shares = np.array(visibility or [1.0] * len(world.things))
    return {view: Sighting(np.outer(shares > 0, [0.0, 0.0, 50.0, 50.0]), shares) for view in views}


def solve(world, sightings, query):
    return deduce(TrueFacts(world, sightings), query)
