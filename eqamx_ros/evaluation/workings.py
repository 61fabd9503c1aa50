"""The one place where baselines and fine-tuning reach inside an `Engine`."""

from collections.abc import Callable
from typing import Any

from torch import Tensor

from eqamx_ros.core.errors import InputError
from eqamx_ros.core.query import Query
from eqamx_ros.core.terms import COLORS
from eqamx_ros.inference.engine import Engine
from eqamx_ros.inference.lexicon import Lexicon
from eqamx_ros.inference.naming import COLOR_WEIGHTS, NAME_WEIGHTS, SecondLook
from eqamx_ros.inference.parts import Parts
from eqamx_ros.inference.reading import read_question
from eqamx_ros.inference.scene import Scene
from eqamx_ros.model.case import Case
from eqamx_ros.model.glosses import COLOR_NAMES
from eqamx_ros.model.tower_runner import TowerRunner


class Workings:
    """The trained parts of a grounded model. `job` names what needs them, for the refusal of any other."""

    def __init__(self, engine: object, job: str) -> None:
        if not isinstance(engine, Engine):
            raise InputError(f"{job} needs a grounded model, such as the shipped one; give another --model")
        self.engine = engine

    @property
    def parts(self) -> Parts:
        """The network, as the engine calls it."""
        return self.engine._parts

    @property
    def lexicon(self) -> Lexicon:
        """The names that the engine knows."""
        return self.engine._lexicon

    @property
    def captions(self) -> Lexicon:
        """The same names, and the colours, in the namer's space."""
        return self.engine._captions

    @property
    def color_captions(self) -> dict[str, str]:
        """What each of COLORS is called among the captions."""
        return dict(zip(COLORS, COLOR_NAMES, strict=True))

    def second_look(self, scene: Scene, number: int, fact: str) -> Tensor:
        """An object's vector, whose product with a caption is added to a photograph's logit of the fact."""
        weights = NAME_WEIGHTS if fact == "name" else COLOR_WEIGHTS
        return SecondLook(self.engine._namer, self.captions, scene).vector(number) * weights[0]

    def case(self, scene: Scene, query: Query) -> tuple[Case, Tensor]:
        """What the engine would give its reasoner, as `Inventory.case` returns it."""
        search = SecondLook(self.engine._namer, self.captions, scene)
        return scene.inventory.case(query, self.lexicon.embed, search=search)

    def read(self, question: str) -> Query:
        """What the engine takes the words to mean."""
        known = self.lexicon.vocabulary[0]
        return read_question(question, self.engine._sentences, self.parts.read_question, known)[0]


def wrap_vision_towers(engine: object, wrap: Callable[[TowerRunner], Any]) -> None:
    """Put something round each frozen vision encoder. Only a grounded model has any."""
    for encoder in vars(engine).values():
        if isinstance(runner := getattr(encoder, "_run", None), TowerRunner):
            encoder._run = wrap(runner)
