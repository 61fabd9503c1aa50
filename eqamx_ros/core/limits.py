"""How much the engine accepts. Anything larger is refused at once."""

from eqamx_ros.core.errors import InputError

MAX_QUESTION_CHARACTERS = 400  # twice the paper's longest question
MAX_IMAGE_PIXELS = 64_000_000  # a phone's full-size photograph still fits


def check_question(question: object) -> None:
    """Refuse a question that is not text, is empty, or is too long."""
    if not isinstance(question, str):
        raise InputError(f"the question is a {type(question).__name__}; pass text")
    if not question.strip():
        raise InputError('the question is empty; ask something, such as "what is that"')
    if len(question) > MAX_QUESTION_CHARACTERS:
        raise InputError(f"the question has {len(question)} characters; keep it to {MAX_QUESTION_CHARACTERS}")
    if any("\ud800" <= character <= "\udfff" for character in question):
        raise InputError("the question is not valid UTF-8; check the terminal's or the sender's encoding")
