"""Photographs with labelled boxes, from a folder in COCO's format."""

import json
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from eqamx_ros.core.boxes import Floats
from eqamx_ros.core.errors import InputError

ANNOTATIONS, IMAGES = "annotations.json", "images"
KEYPOINTS = 17  # of a person, in COCO's order
FACE = [0, 1, 2, 3, 4]  # the nose, the eyes and the ears
EYES, SHOULDERS, ELBOWS, WRISTS, HIPS, KNEES, ANKLES = ([at, at + 1] for at in (1, 5, 7, 9, 11, 13, 15))


@dataclass(frozen=True)
class Photo:
    """One photograph. Every instance of the folder's classes is labelled in it; other things are not."""

    path: Path
    names: tuple[str, ...]  # the class of each box, in lower case
    boxes: Floats  # (n, 4) x0, y0, x1, y1 in shares of the picture's width and height
    crowds: frozenset[str]  # the classes with a box round many instances, which is not among `boxes`
    keypoints: Floats  # (n, KEYPOINTS, 2) x, y in the same shares; NaN where there is no label


def read_photos(folder: Path) -> tuple[tuple[str, ...], list[Photo]]:
    """The classes, and the photographs with those that show the most classes first.

    The folder holds `annotations.json`, and the pictures that it names under `images`.
    """
    path = folder / ANNOTATIONS
    try:
        content = json.loads(path.read_bytes())
        classes = {
            kind["id"]: kind["name"].replace("_", " ").strip().lower() for kind in content["categories"]
        }
        notes = defaultdict(list)
        for note in content["annotations"]:
            notes[note["image_id"]].append(note | {"name": classes[note["category_id"]]})
        photos = [_photo(folder / IMAGES, image, notes[image["id"]]) for image in content["images"]]
    except OSError as error:
        raise InputError(
            f"cannot read {path} ({error.strerror}); --photos takes a folder with {ANNOTATIONS} and {IMAGES}/"
        ) from error
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(
            f"{path} is not in COCO's format ({error!r}); it needs images with a file_name, a width and a "
            "height, annotations with a bbox, and categories"
        ) from error
    if missing := [photo.path for photo in photos if not photo.path.is_file()]:
        raise InputError(f"{path} names {len(missing)} pictures that are not there, such as {missing[0]}")
    if not any(photo.names for photo in photos):
        raise InputError(f"{path} has no labelled box; give the annotations of object instances")
    ranked = sorted(photos, key=lambda photo: (-len(set(photo.names)), photo.path.name))
    return tuple(dict.fromkeys(classes.values())), ranked


def _photo(folder: Path, image: dict, notes: list[dict]) -> Photo:
    single = [note for note in notes if not note.get("iscrowd")]
    corners, sides = np.split(
        np.array([note["bbox"] for note in single], dtype=np.float32).reshape(len(single), 4), 2, 1
    )
    size = np.array([image["width"], image["height"]] * 2, dtype=np.float32)
    if not (size > 0).all() or not (sides >= 0).all() or not np.isfinite(corners + sides).all():
        raise ValueError(f"{image['file_name']} has no size, or a box that is not x, y, width, height")
    boxes = np.hstack([corners, corners + sides]) / size
    crowds = frozenset(note["name"] for note in notes if note.get("iscrowd"))
    keypoints = np.full((len(single), KEYPOINTS, 2), np.nan, dtype=np.float32)
    for at, note in enumerate(single):
        if len(note.get("keypoints") or ()) == 3 * KEYPOINTS:  # other skeletons are not a person's
            points = np.array(note["keypoints"], dtype=np.float32).reshape(KEYPOINTS, 3)
            keypoints[at] = np.where(points[:, 2:] > 0, points[:, :2] / size[:2], np.nan)
    names = tuple(note["name"] for note in single)
    return Photo(folder / image["file_name"], names, boxes, crowds, keypoints)
