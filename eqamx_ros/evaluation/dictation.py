"""Speak questions with Piper and transcribe them with Whisper, to measure what a recogniser costs."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import torch
from huggingface_hub import hf_hub_download
from piper import PiperConfig, PiperVoice
from scipy.signal import resample_poly
from transformers import WhisperForConditionalGeneration, WhisperProcessor
from transformers.utils import logging

from eqamx_ros.core.boxes import Floats
from eqamx_ros.core.errors import ModelError
from eqamx_ros.inference.encoders import find_encoder, loading_encoder

_VOICES = ("en/en_US/ljspeech/medium/en_US-ljspeech-medium", "en/en_US/john/medium/en_US-john-medium")
_RATE = 16000  # samples a second, as Whisper takes them
_NOISE_DB = -20  # of the speech: about a quiet room, heard from across a table
_MOST_TOKENS = 60  # Whisper can repeat itself without end


class Dictation:
    """Two voices take turns to speak, over white noise, to one of the hub's Whisper models."""

    def __init__(self, recogniser: str, seed: int = 0) -> None:
        onnxruntime.set_seed(seed)  # Piper varies its pace and pitch
        self._rng, self._turn = np.random.default_rng(seed), 0
        logging.set_verbosity_error()  # it warns of its own defaults for Whisper
        self._voices = [_voice(name) for name in _VOICES]
        with loading_encoder(find_encoder(recogniser)) as folder:
            self._processor: Any = WhisperProcessor.from_pretrained(folder)
            self._whisper: Any = WhisperForConditionalGeneration.from_pretrained(folder)

    def __call__(self, text: str) -> str:
        """The transcript of `text`, once it has been spoken and recognised."""
        sound = self._processor(self._speak(text), sampling_rate=_RATE, return_tensors="pt").input_features
        english = {"language": "en"} if self._whisper.generation_config.is_multilingual else {}
        tokens = self._whisper.generate(sound, max_length=_MOST_TOKENS, **english)
        return str(self._processor.decode(tokens[0], skip_special_tokens=True)).strip()

    def _speak(self, text: str) -> Floats:
        voice, self._turn = self._voices[self._turn % len(self._voices)], self._turn + 1
        chunks = [chunk.audio_float_array for chunk in voice.synthesize(text)]
        sound = np.concatenate(chunks or [np.zeros(_RATE)])  # "?" has no sound
        sound = resample_poly(sound, _RATE, voice.config.sample_rate)
        return np.asarray(sound + self._rng.normal(0, sound.std() * 10 ** (_NOISE_DB / 20), len(sound)))


def _voice(name: str) -> PiperVoice:
    try:
        graph, config = (
            hf_hub_download("rhasspy/piper-voices", name + end) for end in (".onnx", ".onnx.json")
        )
    except Exception as error:  # the hub's client raises its HTTP library's errors as well as its own
        raise ModelError(f"cannot download the voice {name}; connect to the network once") from error
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
    return PiperVoice(session, PiperConfig.from_dict(json.loads(Path(config).read_text(encoding="utf-8"))))
