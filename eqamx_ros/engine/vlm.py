"""An optional vision-language model, for the questions about a thing that no program expresses."""

import re
import threading
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from eqamx_ros.core.answer import Answer
from eqamx_ros.core.errors import ModelError
from eqamx_ros.core.images import Rgb
from eqamx_ros.core.terms import LEAD_ORDER, Status
from eqamx_ros.engine.frames import ViewPicture
from eqamx_ros.inference.encoders import REVISIONS

_MARGIN = 0.2  # of a box's longer side, all round it: whether a door is open shows in what is beside it
_MOST_TOKENS = 24
_MOST_CONFIDENCE = 0.75  # nobody has calibrated the model, so a robot should not act on its word alone
_INSTRUCTION = "Answer with a single word or phrase."


class Vlm:
    """Any image-text-to-text model of `transformers`, by hub name or folder. Any thread may ask it."""

    def __init__(self, name: str, device: torch.device) -> None:
        from transformers import AutoModelForImageTextToText, AutoProcessor

        source = str(Path(name).expanduser()) if name.startswith("~") else name
        dtype = torch.float32 if device.type == "cpu" else "auto"
        try:
            self._processor = AutoProcessor.from_pretrained(source, revision=REVISIONS.get(name, "main"))
            model = AutoModelForImageTextToText.from_pretrained(
                source, revision=REVISIONS.get(name, "main"), dtype=dtype
            )
        except Exception as error:  # the hub's client and each file's parser have errors of their own
            cause = " ".join(str(error).split())[:160]
            raise ModelError(
                f"cannot load the vlm {name} ({type(error).__name__}: {cause}); give the hub name or the "
                "folder of an image-text-to-text model, such as HuggingFaceTB/SmolVLM-500M-Instruct"
            ) from error
        self._model, self._lock = model.to(device).eval(), threading.Lock()
        # A crop gains little from being cut into tiles, each of which costs as much as the whole.
        if hasattr(getattr(self._processor, "image_processor", None), "do_image_splitting"):
            self._processor.image_processor.do_image_splitting = False

    def complete(self, answer: Answer, frames: Mapping[str, ViewPicture], question: str) -> Answer:
        """`answer`, which has only its referents, with the model's reply to `question` as its value.

        The model sees a crop round the referents, or with none the whole picture.
        """
        said, chance = self.ask(_shown(answer, frames), question)
        value = (
            re.split(r"(?<=[.!?])\s|\n", said.strip().removeprefix("Answer:").strip())[0].rstrip(".!").strip()
        )
        if not value:
            return replace(
                answer, status=Status.UNSUPPORTED, sentence="I cannot make that out.", confidence=0.0
            )
        confidence = round(min(answer.confidence * chance, _MOST_CONFIDENCE), 4)
        sentence = f"{value[0].upper()}{value[1:]}."
        return replace(
            answer, value=value.lower(), sentence=sentence, confidence=confidence, question=question
        )

    @torch.no_grad()
    def ask(self, rgb: Rgb, question: str) -> tuple[str, float]:
        """The model's greedy reply to `question` about `rgb` (H, W, 3), and the probability of its tokens."""
        # Angle brackets could spell one of the model's own tokens.
        text = f"{re.sub('[<>]', ' ', question).strip().rstrip('?')}? {_INSTRUCTION}"
        turn = {
            "role": "user",
            "content": [{"type": "image"}, {"type": "text", "text": text[0].upper() + text[1:]}],
        }
        with self._lock:
            prompt = text
            if getattr(self._processor, "chat_template", None):
                prompt = self._processor.apply_chat_template([turn], add_generation_prompt=True)
            inputs = self._processor(
                text=prompt, images=[rgb], input_data_format="channels_last", return_tensors="pt"
            )
            inputs = inputs.to(self._model.device, self._model.dtype)
            output = self._model.generate(
                **inputs,
                max_new_tokens=_MOST_TOKENS,
                do_sample=False,
                num_beams=1,
                output_logits=True,
                return_dict_in_generate=True,
            )
            tokens = output.sequences[0, -len(output.logits) :]
            chance = torch.cat(output.logits).float().softmax(1).gather(1, tokens[:, None]).prod()
            return self._processor.decode(tokens, skip_special_tokens=True), float(chance)


def _shown(answer: Answer, frames: Mapping[str, ViewPicture]) -> Rgb:
    """A crop round the answer's objects, from the view in which they are largest, in colour if any is."""
    if not answer.objects:
        return next(frames[view].rgb for view in LEAD_ORDER if view in frames)
    crops = {}
    for view in {item.view for item in answer.objects}:
        rgb, boxes = frames[view].rgb, np.array([item.box for item in answer.objects if item.view == view])
        corners = boxes.reshape(-1, 2) * rgb.shape[1] / frames[view].size[0]
        margin = _MARGIN * np.ptp(corners, axis=0).max() + 2
        (x0, y0), (x1, y1) = (
            (corners.min(0) - margin).clip(0).astype(int),
            (corners.max(0) + margin).astype(int),
        )
        crops[view] = rgb[y0:y1, x0:x1]
    return np.ascontiguousarray(
        crops[max(sorted(crops), key=lambda view: (not frames[view].grey, crops[view].size))]
    )
