"""Where a MODEL's files are. Light enough to run before torch is imported."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from emoberta_cnn.errors import InputError
from emoberta_cnn.files import is_hub_id

# Each bundled model, with the least range of int8 weights at which it passes the check in benchmarks/int8.py.
BUNDLED = {"default": 127, "fast": 63}
MODEL_TYPE = "emoberta-cnn"
SLIM_WEIGHTS = "slim.safetensors"
RUN_RECORD = "run.json"


@dataclass(frozen=True)
class StoredModel:
    """One of our models on disk. Pass this on, not the name: resolving a Hub id costs a request."""

    name: str
    folder: Path
    int8_levels: int | None = None  # of a bundled model

    @cached_property
    def config(self) -> dict[str, Any]:
        return self._json("config.json")

    @property
    def run_record(self) -> dict[str, Any]:
        """What is known of the run that made it; nothing if it was trained some other way."""
        return self._json(RUN_RECORD)

    @property
    def key(self) -> str:
        """Changes when the model's files do."""
        paths = sorted([*self.folder.resolve().glob("*.safetensors"), *self.folder.resolve().glob("*.json")])
        stats = zip(paths, map(Path.stat, paths), strict=True)
        return str([(str(path), stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for path, stat in stats])

    def _json(self, name: str) -> dict[str, Any]:
        path = self.folder / name
        return json.loads(path.read_text(encoding="utf-8")) if path.is_file() else {}


ModelName = str | Path | StoredModel


def resolve(name: ModelName) -> StoredModel:
    """A bundled model, a local one, or one downloaded from the Hub."""
    if isinstance(name, StoredModel):
        return name
    if isinstance(name, str) and name in BUNDLED:
        return StoredModel(name, Path(__file__).parent.parent / "weights" / name, BUNDLED[name])
    stored = StoredModel(str(name), Path(name) if Path(name).is_dir() else _download(str(name)))
    if stored.config.get("model_type") != MODEL_TYPE:
        raise InputError(f"{name} is not an EmoBERTa-CNN model; to build one on it, use: train --backbone {name}")
    return stored


def _download(name: str) -> Path:
    from huggingface_hub import snapshot_download

    if not is_hub_id(name):
        raise InputError(f"no model at {name}; give {', '.join(BUNDLED)}, a folder or a Hub id")
    try:
        wanted = ["*.json", "*.safetensors", "README.md"]
        return Path(snapshot_download(name, allow_patterns=wanted, ignore_patterns=["*/*"]))
    except OSError as error:
        raise InputError(f"{name} is not a folder, and the Hub did not give it: {error}") from error
