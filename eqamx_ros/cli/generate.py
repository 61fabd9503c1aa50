"""`eqamx generate`: make a dataset with the simulator."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated

import typer

from eqamx_ros.cli.options import needs_train_extra
from eqamx_ros.core.errors import InputError
from eqamx_ros.core.files import refuse_overwrite


def generate(
    scenes: Annotated[int, typer.Option(help="How many scenes the split should have in all.")],
    out: Annotated[Path, typer.Option(help="The dataset's folder. Splits may share one.")],
    seed: Annotated[int, typer.Option(help="Decides every scene and question.")] = 0,
    split: Annotated[
        str, typer.Option(help="train, valid, test, unseen (meshes kept from training) or homes (places).")
    ] = "train",
    shard: Annotated[str, typer.Option(metavar="I/N", help="Render every Nth scene, from scene I.")] = "0/1",
    bag: Annotated[Path | None, typer.Option(help="Also write the scenes as a labelled ROS 2 bag.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace that bag.")] = False,
) -> None:
    """Render scenes and write questions about them. Run it again to resume or extend a split."""
    if not (parts := re.fullmatch(r"(\d+)/(\d+)", shard.strip())):
        raise InputError(f'--shard is "{shard}"; give an index and a count, such as 0/4')
    if bag:
        refuse_overwrite(bag, force)
    with needs_train_extra("the simulator"):
        from eqamx_ros.sim.generate import generate_split

        outcome = generate_split(out, split, scenes, seed, (int(parts[1]), int(parts[2])), _progress)
    if outcome.missing:
        print(f"Rendered {outcome.rendered} scenes. Other shards have {outcome.missing} to go.")
    else:
        print(
            f"Rendered {outcome.rendered} scenes. {out / split}.jsonl has questions on {outcome.tabulated}."
        )
    if bag and outcome.missing:
        print("The bag needs every scene; run this again when the other shards are done.")
    elif bag:
        _write_bag(bag, out, split, scenes)


def _write_bag(bag: Path, dataset: Path, split: str, count: int) -> None:
    from eqamx_ros.evaluation.replay.scenes import write_scene_bag
    from eqamx_ros.evaluation.scoring import load_scenes

    write_scene_bag(bag, load_scenes(dataset, split=split, limit=count))
    print(f"Wrote the bag {bag}; score it with `eqamx replay`.")


def _progress(indices: Sequence[int], description: str) -> Iterable[int]:
    from tqdm import tqdm  # unlike Rich's bar, it also shows in a cluster job's log

    return tqdm(indices, description, unit="scene", mininterval=1)
