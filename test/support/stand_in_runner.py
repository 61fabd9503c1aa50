"""A stand-in for a model in the benchmark's race. It is here so that a child process can import it."""

import os


class StandInRunner:
    """Its one lap is its scene's number, and it holds so many megabytes."""

    def __init__(self, name, megabytes=0):
        self._name, self._ballast = name, b"x" * (megabytes * 10**6)

    def answer(self, scene):
        if self._name == "killed":
            os._exit(9)

    def turn(self, scene):
        return {self._name: scene}
