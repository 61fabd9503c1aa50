"""The real sentence encoder, loaded once."""

from functools import cache

from eqamx_ros.inference.encoders import find_encoder
from eqamx_ros.model.config import ENCODERS
from eqamx_ros.model.sentence_encoder import SentenceEncoder


@cache
def sentence_encoder():
    return SentenceEncoder(find_encoder(ENCODERS["sentences"]))
