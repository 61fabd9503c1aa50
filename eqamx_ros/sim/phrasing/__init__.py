"""Put questions into words: the benchmark's templates, and a grammar that teaches the reader."""

from eqamx_ros.sim.phrasing.templates import phrase

__all__ = ["phrase"]
