"""How much the engine accepts. Anything larger is refused at once."""

MAX_QUESTION_CHARACTERS = 400  # twice the paper's longest question
MAX_IMAGE_PIXELS = 64_000_000  # a phone's full-size photograph still fits
