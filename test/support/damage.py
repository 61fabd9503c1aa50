"""Seeded damage to a file's bytes, for tests that a parser ends in a result or in one of our errors."""

import random

_TELLING = (b"\0\0\0\0", b"\xff\xff\xff\xff", b"\xff\xff\xff\x7f", b"\0\0\0\x10", b"\1", b"\x80")


def damaged(whole, seed, pieces=_TELLING):
    """`whole` with a few bytes flipped, cut, repeated, or replaced by `pieces`."""
    rng, data = random.Random(seed), bytearray(whole)
    for _ in range(rng.choice((1, 1, 2, 4, 12))):
        at, length = rng.randrange(len(data) + 1), rng.choice((1, 4, 40, 400))
        piece, source = rng.choice(pieces), rng.randrange(len(data) + 1)
        new, replaced = rng.choice(
            [
                *[(piece, len(piece)), (rng.randbytes(1), 1)] * 3,
                *[(piece, 0), (b"", length), (data[source : source + length], rng.choice((0, length)))],
                (b"", len(data)),
            ]
        )
        data[at : at + replaced] = new
    return bytes(data)
