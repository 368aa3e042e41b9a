"""Data sets that we wrote, in a folder or on the Hub, and anyone's on the Hub."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

import datasets
from datasets import ClassLabel, Dataset, DatasetDict

from emoberta_cnn.data.corpora import CORPORA
from emoberta_cnn.data.options import ReadOptions
from emoberta_cnn.data.splits import Data, load_data
from emoberta_cnn.data.table import Splits, column, label_names
from emoberta_cnn.errors import InputError
from emoberta_cnn.files import staged_folder
from emoberta_cnn.locate import is_hub_id

FORMAT_VERSION = 1
FACTS = "dataset_info.json"  # a name that `load_dataset` knows not to take for data


def describe(source: Data, splits: Splits) -> dict[str, Any]:
    """What a card may say of the data: no message and no path."""
    counts = {name: Counter(filter(None, column(table, "label"))) for name, table in splits.items()}
    return {"config": "original", "augmentation": None, **source.facts} | {
        "format_version": FORMAT_VERSION,
        "corpus": source.corpus and source.corpus.name,
        "splits": {name: {"turns": len(splits[name]), "labels": dict(sorted(counts[name].items()))} for name in splits},
    }


def with_class_labels(splits: Splits) -> DatasetDict:
    """One set of columns for all splits, and the labels as a `ClassLabel`."""
    names = sorted({label for table in splits.values() for label in label_names(table)})
    index = {name: number for number, name in enumerate(names)}
    features = max((table.features for table in splits.values()), key=len).copy()
    if names:
        features["label"] = ClassLabel(names=names)

    def convert(table: Dataset) -> Dataset:
        columns = dict.fromkeys(features, [None] * len(table)) | table.to_dict()
        return Dataset.from_dict(columns | {"label": list(map(index.get, columns["label"]))}, features)

    return DatasetDict({name: convert(table) for name, table in splits.items()})


def save_folder(splits: Splits, facts: dict[str, Any], folder: Path) -> None:
    from emoberta_cnn.hub.cards import dataset_card

    files = [{"split": name, "path": f"{name}.parquet"} for name in splits]
    with staged_folder(folder) as draft:
        for name, table in with_class_labels(splits).items():
            table.to_parquet(draft / f"{name}.parquet")
        (draft / FACTS).write_text(json.dumps(facts, indent=1), encoding="utf-8")
        card = dataset_card([facts], {"configs": [{"config_name": "default", "data_files": files}]})
        (draft / "README.md").write_text(card, encoding="utf-8")


def read_facts(path: Path) -> dict[str, Any]:
    facts = json.loads(path.read_text(encoding="utf-8")) if path.is_file() else {}
    if facts.get("format_version", 0) > FORMAT_VERSION:
        raise InputError(f"this data set has format {facts['format_version']}; upgrade emoberta-cnn to open it")
    return facts if "format_version" in facts else {}


def hub_facts(repo: str, config: str, token: str | None = None) -> dict[str, Any]:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError

    try:
        return read_facts(Path(hf_hub_download(repo, f"{config}/{FACTS}", repo_type="dataset", token=token)))
    except EntryNotFoundError:
        return {}


def from_hub(name: str, options: ReadOptions) -> Data:
    if not is_hub_id(name) or Path(name).suffix.lower() in (
        ".csv",
        ".tsv",
        ".txt",
        ".json",
        ".jsonl",
        ".xlsx",
        ".parquet",
    ):
        raise InputError(f"no such file or folder: {name} (the corpora are {', '.join(CORPORA)})")
    # Read the repo's own files. The Parquet export is a second service, which a private Hub does not have.
    export, datasets.config.USE_PARQUET_EXPORT = datasets.config.USE_PARQUET_EXPORT, False
    try:
        configs = [options.subset] if options.subset else datasets.get_dataset_config_names(name)
        if len(configs) > 1 and "default" not in configs:
            raise InputError(f"{name} has several configs; choose with --subset: {', '.join(configs)}")
        config = "default" if "default" in configs else configs[0]
        splits = datasets.load_dataset(name, config)
    except (OSError, RuntimeError) as error:
        raise InputError(f"{name} is not a file or folder, and the Hub did not give it: {error}") from error
    finally:
        datasets.config.USE_PARQUET_EXPORT = export
    facts = hub_facts(name, config)
    return Data(load_data(splits, options).loaders, CORPORA.get(facts.get("corpus", "")), name, facts)
