"""The one thread that touches the model, so that the executor's thread is always free for frames.

The vlm takes seconds, so it has a thread of its own.
"""

import os
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING

from eqamx_ros.core.terms import Status
from eqamx_ros.ros.settings import ParameterValues, memory_of
from eqamx_ros.streams.frame_buffer import Moment
from eqamx_ros.streams.prefetch import Prefetcher
from eqamx_ros.streams.session import AskedQuestion, Reply, Session, failure, finished
from eqamx_ros.streams.transforms import TransformBuffer

if TYPE_CHECKING:
    from eqamx_ros.engine.protocol import AnyEngine

LoadEngine = Callable[..., "AnyEngine"]  # takes the arguments of Engine.load


class Worker:
    """Runs jobs in the order given, so a question that comes during loading simply waits its turn."""

    def __init__(self, load_engine: LoadEngine, transforms: TransformBuffer) -> None:
        self.device = ""  # empty until the model is ready
        self.why_cpu = ""  # empty on a GPU
        self._load_engine, self._transforms = load_engine, transforms
        self._session: Session | None = None
        self._prefetcher: Prefetcher | None = None
        self._watching: Future[None] | None = None
        self._model_confidence = 0.0
        self._thread = ThreadPoolExecutor(max_workers=1, thread_name_prefix="inference")
        self._vlm_thread = ThreadPoolExecutor(max_workers=1, thread_name_prefix="vlm")

    def load(self, settings: ParameterValues) -> Future[None]:
        """Load the model and warm it up."""

        def job() -> None:
            paths = {name: settings[name] or None for name in ("encoders", "vocabulary", "vlm")}
            paths["memory"] = memory_of(settings)
            engine = self._load_engine(settings["model"] or None, device=settings["device"], **paths)
            engine.warm_up()
            self._session = Session(engine, self._transforms, defer=bool(settings["vlm"]))
            self._model_confidence = engine.min_confidence
            self._prefetcher = Prefetcher(self._session)
            self._apply_confidence(settings["min_confidence"])
            self.why_cpu = why_on_cpu(settings["device"]) if str(engine.device) == "cpu" else ""
            self.device = str(engine.device)

        return self._thread.submit(job)

    def unload(self) -> None:
        """Free the model, after the questions that are already waiting."""

        def job() -> None:
            self._session, self._prefetcher, self.device = None, None, ""

        self._thread.submit(job)

    def answer(self, question: AskedQuestion, moments: Sequence[Moment]) -> Future[Reply]:
        """Answer one question. The future never holds an exception."""

        def job() -> Reply:
            if self._session is None:
                return failure(question, Status.ERROR, "The model could not be loaded.")
            return self._session.answer(question, moments)

        if self._watching is not None:
            self._watching.cancel()  # unless it has begun
        return self._thread.submit(job)

    def finish(self, question: AskedQuestion, reply: Reply) -> Future[Reply]:
        """Have the vlm complete a deferred reply. The future never holds an exception."""
        return self._vlm_thread.submit(finished, question, reply)

    def watch(self, present: Moment) -> None:
        """Perceive ahead if there is anything new, unless the last such job is still under way."""
        prefetcher = self._prefetcher
        if prefetcher is None:
            return
        prefetcher.notice(present)
        if self._watching is None or self._watching.done():
            self._watching = self._thread.submit(prefetcher.watch, present)

    def set_vocabulary(self, path: str) -> Future[None]:
        """Use another vocabulary from the next question on."""

        def job() -> None:
            if self._session is not None:
                self._session.engine.set_vocabulary(path or None)
                self._session.forget_scene()

        return self._thread.submit(job)

    def set_min_confidence(self, value: float) -> None:
        """Use another threshold from the next question on. Negative restores the model's."""
        self._thread.submit(self._apply_confidence, value)

    def _apply_confidence(self, value: float) -> None:
        if self._session is not None:
            self._session.engine.min_confidence = self._model_confidence if value < 0 else value


def why_on_cpu(requested: str) -> str:
    """Why a loaded model runs on the CPU, with the cure. `requested` is the parameter `device`."""
    torch = sys.modules.get("torch")  # the model's own; importing it here would cost seconds
    if requested == "cpu":
        return "the parameter device is cpu"
    if torch is None:
        return "the model does not use torch"
    if torch.version.cuda is None:
        return f"torch {torch.__version__} is built without CUDA; for a GPU, install a CUDA build of torch"
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return "CUDA_VISIBLE_DEVICES hides every GPU; unset it"
    try:
        torch.cuda.init()
    except RuntimeError as error:  # torch names a missing driver, one that is too old, or no GPU
        cause = " ".join(str(error).split()).partition(". ")[0].rstrip(".")
        return (
            f"torch {torch.__version__} cannot start CUDA {torch.version.cuda} ({cause}); "
            "with a GPU, update its driver or install the torch that is built for it"
        )
    return "CUDA was not ready when the model loaded; start the node again"
