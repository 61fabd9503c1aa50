"""What a model folder holds, and the format's version."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from eqamx_ros.core.errors import ModelError
from eqamx_ros.core.files import write_atomically
from eqamx_ros.model.settings import Settings

FORMAT_VERSION = 2
READABLE_FORMATS = (1, 2)
CONFIG = "config.json"
WEIGHTS = "weights.safetensors"  # the source of truth
GRAPH = "model.ts"  # the same weights as TorchScript, which is what runs
VOCABULARY = "vocabulary.txt"  # optional: the names that this model gives by default
MEMORY = "memory"  # optional: a folder with pictures of the objects that it was taught
GROUNDED = "grounded"
PAPER_KINDS = ("dual_encoder", "clip", "visualbert", "vilt")
ENCODERS = {
    "detector": "google/owlvit-base-patch32",
    "patches": "facebook/dinov2-small",
    "sentences": "sentence-transformers/all-MiniLM-L6-v2",
    "namer": "google/siglip-base-patch16-224",
}


@dataclass(frozen=True)
class ModelConfig:
    """A model folder's `config.json`."""

    kind: str = GROUNDED
    encoders: dict[str, str] = field(default_factory=lambda: dict(ENCODERS))  # role to hub repository
    options: dict[str, Any] = field(default_factory=dict)  # the network's constructor arguments
    checksums: dict[str, str] = field(default_factory=dict)  # file name to SHA-256
    settings: Settings = field(default_factory=Settings)  # of a grounded model
    format_version: int = FORMAT_VERSION

    def write(self, folder: Path) -> None:
        """Write it into a model's or a run's folder."""
        write_atomically(folder / CONFIG, self.to_json())

    def to_json(self) -> str:
        """The content of `config.json`."""
        return json.dumps(asdict(self), indent=1) + "\n"

    @classmethod
    def read(cls, folder: Path) -> "ModelConfig":
        """Read it from a model's or a run's folder."""
        if not (folder / CONFIG).is_file():
            raise ModelError(
                f"{folder} holds no model ({CONFIG} is missing); name a folder from `eqamx export`"
            )
        try:
            return cls.parse((folder / CONFIG).read_bytes(), folder / CONFIG)
        except OSError as error:
            raise ModelError(
                f"cannot read {folder / CONFIG} ({error.strerror}); check its permissions"
            ) from error

    @classmethod
    def parse(cls, content: str | bytes, source: Path) -> "ModelConfig":
        """The config in the JSON `content`. An error names the file `source`."""
        try:
            fields = json.loads(content)
            if fields["format_version"] not in READABLE_FORMATS:
                raise ModelError(
                    f"{source} has model format {fields['format_version']!r}, but this release reads "
                    f"up to {FORMAT_VERSION}; upgrade eqamx_ros"
                )
            tables = {key: dict(fields[key]) for key in ("encoders", "options", "checksums")}
            settings = Settings.parse(fields.get("settings", {}))
            version = int(fields["format_version"])
            return cls(str(fields["kind"]), **tables, settings=settings, format_version=version)
        except (ValueError, KeyError, TypeError) as error:
            raise ModelError(f"{source} is damaged ({error!r}); export or install the model again") from error
