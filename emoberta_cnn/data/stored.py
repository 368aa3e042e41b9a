"""The format of the data sets that we write, in a folder or on the Hub."""

import json
from pathlib import Path
from typing import Any

from datasets import ClassLabel, Dataset, DatasetDict
from huggingface_hub import hf_hub_download
from huggingface_hub.errors import EntryNotFoundError

from emoberta_cnn.data.splits import Data
from emoberta_cnn.data.table import Splits, column, label_counts
from emoberta_cnn.errors import InputError

FORMAT_VERSION = 1
INFO_FILE = "dataset_info.json"  # a name that `load_dataset` knows not to take for data


def describe(source: Data, splits: Splits) -> dict[str, Any]:
    """What a card may say of the data: no message and no path."""
    return {"config": "original", "augmentation": None, **source.info} | {
        "format_version": FORMAT_VERSION,
        "corpus": source.corpus and source.corpus.name,
        "splits": {name: {"turns": len(table), "labels": label_counts(table)} for name, table in splits.items()},
    }


def with_class_labels(splits: Splits) -> DatasetDict:
    """One set of columns for all splits, and the labels as a `ClassLabel`."""
    names = sorted({label for table in splits.values() for label in column(table, "label")} - {None})
    index = {name: number for number, name in enumerate(names)}
    features = max((table.features for table in splits.values()), key=len).copy()
    if names:
        features["label"] = ClassLabel(names=names)

    def convert(table: Dataset) -> Dataset:
        columns = dict.fromkeys(features, [None] * len(table)) | table.to_dict()
        return Dataset.from_dict(columns | {"label": list(map(index.get, columns["label"]))}, features)

    return DatasetDict({name: convert(table) for name, table in splits.items()})


def read_info(path: Path) -> dict[str, Any]:
    info = json.loads(path.read_text(encoding="utf-8")) if path.is_file() else {}
    if info.get("format_version", 0) > FORMAT_VERSION:
        raise InputError(f"this data set has format {info['format_version']}; upgrade emoberta-cnn to open it")
    return info if "format_version" in info else {}


def hub_info(repo: str, config: str, offline: bool = False) -> dict[str, Any]:
    try:
        path = hf_hub_download(repo, f"{config}/{INFO_FILE}", repo_type="dataset", local_files_only=offline)
    except EntryNotFoundError:
        return {}
    return read_info(Path(path))
