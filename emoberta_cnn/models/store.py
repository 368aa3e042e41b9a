"""Where a MODEL's files are. Light enough to run before torch is imported."""

import zlib
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from emoberta_cnn.errors import InputError
from emoberta_cnn.files import is_hub_id
from emoberta_cnn.models.damage import BUNDLED_FOLDER, read_json

BUNDLED = ("default", "fast", "multilingual")
MULTILINGUAL = "multilingual"
MODEL_TYPE = "emoberta-cnn"
SLIM_WEIGHTS = "slim.safetensors"
LICENCE_FILES = "LICEN[CS]E*"
RUN_RECORD = "run.json"
ADAPTER_CONFIG, ADAPTER_WEIGHTS = "adapter_config.json", "adapter_model.safetensors"  # as PEFT names them


@dataclass(frozen=True)
class StoredModel:
    """One of our models on disk. Pass this on, not the name: resolving a Hub id costs a request."""

    name: str
    folder: Path
    bundled: bool = False
    base: StoredModel | None = None  # of a PEFT adapter
    revision: str | None = None  # the commit of a Hub model

    @cached_property
    def config(self) -> dict[str, Any]:
        """An adapter has one of its own only if its user saved it."""
        return self._json("config.json") or (self.base.config if self.base else {})

    @cached_property
    def adapter_config(self) -> dict[str, Any]:
        return self._json(ADAPTER_CONFIG)

    @property
    def run_record(self) -> dict[str, Any]:
        """What is known of the run that made it; nothing if it was trained some other way."""
        if self.base:  # the terms of the base's data still apply, but its recipe and scores do not
            return {"inherited_data": training_data(self.base.run_record)}
        return self._json(RUN_RECORD)

    @cached_property
    def key(self) -> str:
        """Changes when the model's files do. That of a bundled or Hub model is the same wherever it is installed."""
        paths = sorted([*self.folder.resolve().glob("*.safetensors"), *self.folder.resolve().glob("*.json")])
        if self.revision:
            own = f"{self.name}@{self.revision}"
        elif self.bundled:
            own = str([(path.name, zlib.crc32(path.read_bytes())) for path in paths])
        else:
            stats = zip(paths, map(Path.stat, paths), strict=True)
            own = str([(str(path), stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for path, stat in stats])
        return own + self.base.key if self.base else own

    def _json(self, name: str) -> dict[str, Any]:
        path = self.folder / name
        return read_json(path) if path.is_file() else {}


type ModelName = str | Path | StoredModel


def resolve(name: ModelName, revision: str | None = None, token: str | None = None) -> StoredModel:
    """A bundled model, a local one or one downloaded from the Hub; or a PEFT adapter of any of them.

    `revision` is a branch, tag or commit of a Hub model. Without `token`, the Hub client's own is used.
    """
    if isinstance(name, StoredModel):
        return name if revision in (None, name.revision) else resolve(name.name, revision, token)
    stored = _find(name, revision, token)
    if revision and not stored.revision:
        kind = "a bundled model, which the package's version pins" if stored.bundled else "a local folder"
        raise InputError(f"a revision applies only to a Hub model, and {name} is {kind}")
    if stored.adapter_config:
        stored = replace(stored, base=_base_of(stored, token))
    if not stored.config:
        raise InputError(f"{name} has no config.json; give the folder of a finished run, or of one of its checkpoints")
    if stored.config.get("model_type") != MODEL_TYPE:
        raise InputError(f"{name} is not an EmoBERTa-CNN model; to build one on it, use: train --backbone {name}")
    return stored


def _find(name: str | Path, revision: str | None, token: str | None) -> StoredModel:
    if isinstance(name, str) and name in BUNDLED:
        return StoredModel(name, BUNDLED_FOLDER / name, bundled=True)
    if Path(name).is_dir():
        return StoredModel(str(name), Path(name))
    folder = _download(str(name), revision, token)
    return StoredModel(str(name), folder, revision=folder.name)  # the cache names a snapshot by its commit


def _base_of(adapter: StoredModel, token: str | None) -> StoredModel:
    if not (adapter.folder / ADAPTER_WEIGHTS).is_file():
        raise InputError(f"the adapter {adapter.name} has no {ADAPTER_WEIGHTS}")
    advice = f"set base_model_name_or_path in its {ADAPTER_CONFIG}"
    if not (name := adapter.adapter_config.get("base_model_name_or_path")):
        raise InputError(f"the adapter {adapter.name} names no base model; {advice}")
    try:
        base = _find(name, adapter.adapter_config.get("revision"), token)
    except InputError as error:
        raise InputError(f"cannot find {name}, the base of the adapter {adapter.name}; {advice} ({error})") from error
    if base.adapter_config or base.config.get("model_type") != MODEL_TYPE:
        raise InputError(f"{adapter.name} is an adapter of {name}, which is not a whole EmoBERTa-CNN model")
    return base


def _download(name: str, revision: str | None, token: str | None) -> Path:
    from huggingface_hub import snapshot_download

    from emoberta_cnn.data.downloads import FAULTS, downloading

    if not is_hub_id(name):
        raise InputError(f"no model at {name}; give {', '.join(BUNDLED)}, a folder or a Hub id")
    wanted = ["*.json", "*.safetensors", "README.md", LICENCE_FILES]
    get = partial(snapshot_download, revision=revision, token=token, allow_patterns=wanted, ignore_patterns=["*/*"])
    try:
        return Path(get(name))
    except FAULTS as error:  # behind a proxy that refuses, or with a read-only cache, the client gives up too soon
        with downloading(name, error):
            return Path(get(name, local_files_only=True))


def training_data(record: dict[str, Any]) -> list[dict[str, Any]]:
    """Each source that a run trained on, and those of its backbone and teacher."""
    return record.get("data", []) + record.get("inherited_data", [])
