"""Where a MODEL's files are. Light enough to run before torch is imported."""

import json
from pathlib import Path
from typing import Any

from emoberta_cnn.errors import InputError

BUNDLED = ("default", "fast")
SLIM_WEIGHTS = "slim.safetensors"
RUN_RECORD = "run.json"


def locate(name: str | Path) -> Path:
    """The folder of a bundled model, of a local one, or of one downloaded from the Hub."""
    if name in BUNDLED:
        folder = Path(__file__).parent / "weights" / name
    elif Path(name).is_dir():
        folder = Path(name)
    else:
        folder = _download(str(name))
    config = folder / "config.json"
    if not config.is_file() or json.loads(config.read_text(encoding="utf-8")).get("model_type") != "emoberta-cnn":
        raise InputError(f"{name} is not an EmoBERTa-CNN model; to build one on it, use: train --backbone {name}")
    return folder


def model_settings(name: str | Path) -> dict[str, Any]:
    return json.loads((locate(name) / "config.json").read_text(encoding="utf-8"))


def model_labels(name: str | Path) -> list[str]:
    names = model_settings(name).get("id2label", {"0": "LABEL_0", "1": "LABEL_1"})  # the default is not stored
    return [names[str(index)] for index in range(len(names))]


def run_record(name: str | Path) -> dict[str, Any]:
    """The facts of the run that made a model; none if it was trained some other way."""
    path = locate(name) / RUN_RECORD
    return json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}


def is_hub_id(name: str) -> bool:
    """`user/repo`, unless `user` is a folder here: a mistyped path is not sent to the Hub."""
    parts = name.split("/")
    return len(parts) == 2 and all(parts) and not Path(parts[0]).exists() and not name.startswith((".", "~"))


def _download(name: str) -> Path:
    from huggingface_hub import snapshot_download

    if not is_hub_id(name):
        raise InputError(f"no model at {name}; give {', '.join(BUNDLED)}, a folder or a Hub id")
    try:
        wanted = ["*.json", "*.safetensors", "README.md"]
        return Path(snapshot_download(name, allow_patterns=wanted, ignore_patterns=["*/*"]))
    except OSError as error:
        raise InputError(f"{name} is not a folder, and the Hub did not give it: {error}") from error
