"""A picture of an answer: the views side by side, with boxes, rays and the sentence."""

import textwrap
from collections.abc import Mapping

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from eqamx_ros.core.answer import Answer
from eqamx_ros.core.images import Rgb
from eqamx_ros.core.terms import VIEWS, Role

ROLE_COLORS = {
    Role.REFERENT: (0, 220, 90),
    Role.ANCHOR: (60, 160, 255),
    Role.CANDIDATE: (255, 190, 0),
    Role.COUNTED: (255, 90, 220),
    Role.DESTINATION: (170, 120, 255),
}
_RAY_COLORS = {"point": (255, 70, 50), "gaze": (0, 220, 230)}
_LINE_HEIGHT = 26


def draw_answer(images: Mapping[str, Rgb], answer: Answer, height: int = 480) -> Rgb:
    """An RGB picture of the views side by side, each `height` pixels high, with boxes, rays and a caption."""
    panels = [_draw_view(view, images[view], answer, height) for view in VIEWS if view in images]
    width = max(sum(panel.width for panel in panels), height // 2)
    lines = [line for text in (answer.question, answer.sentence) for line in textwrap.wrap(text, width // 11)]
    sheet = Image.new("RGB", (width, height + _LINE_HEIGHT * len(lines) + 10), (25, 25, 25))
    left = 0
    for panel in panels:
        sheet.paste(panel, (left, 0))
        left += panel.width
    for row, line in enumerate(lines):
        ImageDraw.Draw(sheet).text((8, height + 5 + row * _LINE_HEIGHT), line, "white", _font(20))
    return np.array(sheet)


def _draw_view(view: str, rgb: Rgb, answer: Answer, height: int) -> Image.Image:
    scale = height / max(rgb.shape[0], rgb.shape[1] / 4)  # a panorama must not make a huge sheet
    size = (max(1, round(rgb.shape[1] * scale)), max(1, round(rgb.shape[0] * scale)))
    panel = Image.fromarray(rgb).resize(size, Image.Resampling.BILINEAR)
    pen = ImageDraw.Draw(panel)
    for gesture in (gesture for gesture in answer.gestures if gesture.view == view):
        start = np.array(gesture.origin) * scale
        end = start + np.array(gesture.direction) * height / 3
        pen.line([*start, *end], _RAY_COLORS[gesture.kind], 3)
        pen.ellipse([*(start - 4), *(start + 4)], _RAY_COLORS[gesture.kind])
    for item in (item for item in reversed(answer.objects) if item.view == view):
        x0, y0, x1, y1 = (value * scale for value in item.box)
        pen.rectangle((x0, y0, x1, y1), outline=ROLE_COLORS[item.role], width=3)
        _tag(pen, (x0, max(0, y0 - 18)), f"{item.color} {item.label}".strip(), ROLE_COLORS[item.role])
    _tag(pen, (4, 4), view, (235, 235, 235))
    return panel


def _tag(pen: ImageDraw.ImageDraw, corner: tuple[float, float], text: str, fill: tuple[int, ...]) -> None:
    x0, y0, x1, y1 = pen.textbbox(corner, text, _font(14))
    pen.rectangle((x0 - 2, y0 - 2, x1 + 2, y1 + 2), fill)
    pen.text(corner, text, "black", _font(14))


def _font(size: int) -> ImageFont.ImageFont | ImageFont.FreeTypeFont:
    try:
        return ImageFont.load_default(size)
    except TypeError:  # Ubuntu 22.04's Pillow has one size only
        return ImageFont.load_default()
