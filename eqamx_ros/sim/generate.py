"""Render the scenes that a split lacks, and write its tables once it has them all."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from eqamx_ros.core.errors import InputError
from eqamx_ros.core.images import write_image
from eqamx_ros.core.terms import VIEWS
from eqamx_ros.data.records import RECORD, SceneRecord, claim_split, scene_folder
from eqamx_ros.data.world import World
from eqamx_ros.sim.tables import write_tables
from eqamx_ros.sim.world.homes import make_home
from eqamx_ros.sim.world.layout import SPLITS, make_world

HOMES = "homes"  # a split of furnished rooms, whose questions are about places

# Takes scene indices and a description of the work, and yields the indices.
Progress = Callable[[Sequence[int], str], Iterable[int]]


@dataclass(frozen=True)
class GenerationResult:
    """How many scenes one call of `generate_split` rendered, and how many are still missing."""

    rendered: int
    missing: int  # scenes that other shards have yet to render
    tabulated: int  # scenes in the tables; 0 while any are missing


def generate_split(
    dataset: Path,
    split: str,
    scenes: int,
    seed: int,
    shard: tuple[int, int] = (0, 1),
    progress: Progress = lambda indices, _: indices,
) -> GenerationResult:
    """Bring a split up to `scenes` scenes. Shard (i, n) renders those whose index is i modulo n."""
    _check(split, scenes, seed, shard)
    claim_split(dataset, split, seed)

    def finished(index: int) -> bool:
        return (scene_folder(dataset, split, index) / RECORD).exists()

    wanted = [index for index in range(shard[0], scenes, shard[1]) if not finished(index)]
    for index in progress(wanted, "Rendering") if wanted else ():
        world = make_home(seed, index) if split == HOMES else make_world(seed, index, split)
        render_scene(world, scene_folder(dataset, split, index))
    if missing := sum(not finished(index) for index in range(scenes)):
        return GenerationResult(len(wanted), missing, 0)
    total = next(index for index in count(scenes) if not finished(index))  # a split never shrinks
    indices = progress(range(total), "Writing questions")
    write_tables(dataset, split, (SceneRecord.read(scene_folder(dataset, split, index)) for index in indices))
    return GenerationResult(len(wanted), 0, total)


def _check(split: str, scenes: int, seed: int, shard: tuple[int, int]) -> None:
    if split not in (*SPLITS, HOMES):
        raise InputError(f'"{split}" is not a split; use {", ".join(SPLITS)} or {HOMES}')
    if scenes < 1:
        raise InputError(f"--scenes is {scenes}; ask for at least 1")
    if seed < 0:
        raise InputError(f"--seed is {seed}; give 0 or more")
    if not 0 <= shard[0] < shard[1]:
        raise InputError(f"there is no shard {shard[0]}/{shard[1]}; count from 0, as in 0/2 and 1/2")


def render_scene(world: World, folder: Path) -> None:
    """Write each camera's picture and label image, and last the scene's record."""
    from eqamx_ros.sim.render.renderer import Renderer  # rewriting tables needs no renderer

    with Renderer(world) as renderer:
        shots = {view: renderer.shoot(world.cameras[view]) for view in VIEWS if view in world.cameras}
    record = SceneRecord(folder, world, {view: shot.sighting for view, shot in shots.items()})
    for view, shot in shots.items():
        write_image(record.image_path(view), shot.rgb)
        write_image(record.labels_path(view), shot.labels)
    record.write()
