"""The figures that the paper prints, in percent. They come from its own data, and ours from other data."""

from eqamx_ros.core.terms import PAPER_TASKS

Figures = dict[str, float]


def _row(*figures: float) -> Figures:
    return dict(zip(map(str, PAPER_TASKS), figures, strict=True))


# Table 3, without and with VQ. Each figure with VQ is the best of four numbers of codebooks.
BACKBONES = {
    "dual_encoder": (
        _row(53.46, 48.31, 83.91, 12.28, 63.71, 57.92, 66.72, 75.78),
        _row(55.78, 49.96, 84.28, 12.38, 66.90, 61.45, 66.77, 89.36),
    ),
    "clip": (
        _row(53.17, 54.06, 70.92, 9.65, 70.85, 58.59, 66.64, 85.84),
        _row(54.72, 65.49, 82.70, 13.14, 74.32, 70.59, 66.99, 89.93),
    ),
    "visualbert": (
        _row(50.00, 53.39, 86.09, 14.09, 51.43, 58.56, 66.37, 89.13),
        _row(54.51, 54.50, 87.09, 14.35, 54.45, 59.98, 79.11, 89.26),
    ),
    "vilt": (
        _row(90.24, 59.74, 86.10, 11.14, 55.96, 58.93, 80.36, 87.36),
        _row(91.50, 61.04, 87.42, 12.54, 59.47, 60.16, 81.23, 88.68),
    ),
}
CLIP_WITHOUT_VQ, CLIP = BACKBONES["clip"]

# Table 4. Our copy lost the ticks that tell its two middle rows apart: they are taken in the text's order.
GESTURES = {
    "no_human": _row(51.03, 26.65, 52.79, 9.94, 24.01, 51.22, 48.95, 56.75),
    "gaze": _row(53.87, 60.66, 71.08, 11.51, 64.69, 60.63, 66.31, 90.01),
    "point": _row(53.51, 63.49, 70.90, 12.29, 69.43, 61.25, 66.67, 87.23),
    "both": _row(54.38, 68.61, 79.68, 11.86, 72.62, 60.74, 66.68, 89.59),
}

# Table 5
CODEBOOKS = {
    2: _row(53.46, 64.86, 82.70, 13.14, 61.39, 57.43, 61.39, 88.24),
    4: _row(52.15, 61.12, 73.94, 11.35, 69.42, 70.59, 60.30, 89.93),
    8: _row(54.72, 65.49, 73.97, 11.92, 70.85, 60.68, 66.82, 88.23),
    16: _row(53.19, 55.12, 71.32, 11.43, 69.35, 60.37, 66.99, 84.36),
}

# Table 6, by the views of training and of testing
VIEWS = {
    ("none", "none"): _row(40.64, 8.90, 45.46, 7.45, 7.69, 29.49, 45.23, 44.82),
    ("ego", "ego"): _row(53.86, 59.92, 70.98, 10.60, 68.56, 61.86, 64.41, 87.54),
    ("ego", "exo"): _row(52.61, 17.28, 62.45, 8.96, 15.06, 56.62, 63.39, 82.33),
    ("exo", "exo"): _row(53.67, 39.46, 69.96, 11.24, 56.76, 60.20, 66.39, 88.58),
    ("exo", "ego"): _row(52.84, 21.39, 69.70, 10.78, 25.03, 58.68, 64.49, 88.20),
    ("all", "all"): CLIP,
    ("all", "ego"): _row(54.32, 60.63, 82.31, 12.22, 69.84, 60.89, 66.71, 89.03),
    ("all", "exo"): _row(54.17, 59.14, 78.02, 12.55, 61.71, 62.25, 66.53, 89.26),
}

# Table 7. Its last group names a task "EQ" that the paper does not define, and is left out.
TASK_GROUPS: list[Figures] = [
    {"EP": 53.25, "OG": 40.76},
    {"EP": 52.68, "POG": 73.90},
    {"EP": 52.62, "PG": 49.86},
    {"EP": 54.24, "OG": 55.56, "OAQ": 68.70},
    {"EP": 53.17, "OAQ": 66.61, "PG": 66.92},
]
