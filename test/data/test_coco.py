import json

import numpy as np
import pytest

from eqamx_ros.core.errors import InputError
from eqamx_ros.data.coco import read_photos


def content():
    return {
        "images": [{"id": at, "file_name": f"{at}.jpg", "width": 200, "height": 100} for at in (1, 2, 3)],
        "categories": [{"id": 7, "name": "Wine_Glass"}, {"id": 9, "name": "person"}],
        "annotations": [
            {"image_id": 1, "category_id": 7, "bbox": [0, 0, 10, 10]},
            {"image_id": 2, "category_id": 7, "bbox": [50, 25, 100, 50]},
            {"image_id": 2, "category_id": 9, "bbox": [0, 0, 20, 100], "iscrowd": 0},
            {"image_id": 2, "category_id": 9, "bbox": [0, 0, 200, 100], "iscrowd": 1},
        ],
    }


def write(folder, content, encoding="utf-8"):
    (folder / "images").mkdir()
    for at in (1, 2, 3):
        (folder / "images" / f"{at}.jpg").touch()
    (folder / "annotations.json").write_text(json.dumps(content), encoding)
    return folder


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_boxes_become_shares_crowds_are_set_apart_and_the_richest_photograph_comes_first(tmp_path, encoding):
    classes, photos = read_photos(write(tmp_path, content(), encoding))
    assert classes == ("wine glass", "person")
    assert [(photo.path.name, photo.names) for photo in photos] == [
        ("2.jpg", ("wine glass", "person")),
        ("1.jpg", ("wine glass",)),
        ("3.jpg", ()),
    ]
    np.testing.assert_allclose(photos[0].boxes[0], [0.25, 0.25, 0.75, 0.75])
    assert photos[0].crowds == {"person"}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda c: c.pop("categories"), "not in COCO's format"),
        (lambda c: c["annotations"][0].update(bbox=[1, 2, 3]), "not in COCO's format"),
        (lambda c: c["annotations"][0].update(bbox=[9, 9, -3, 3]), "1.jpg has no size, or a box"),
        (lambda c: c["images"][0].update(file_name="gone.jpg"), "1 pictures that are not there"),
        (lambda c: c["annotations"].clear(), "no labelled box"),
    ],
)
def test_a_wrong_folder_is_refused_with_the_cause(tmp_path, change, message):
    change(wrong := content())
    with pytest.raises(InputError, match=message):
        read_photos(write(tmp_path, wrong))


def test_a_folder_without_annotations_says_what_it_should_hold(tmp_path):
    with pytest.raises(InputError, match=r"annotations\.json and images/"):
        read_photos(tmp_path)
