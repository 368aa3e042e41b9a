"""Models and data sets to the Hub. Nothing becomes public unless the user says so."""

import json
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from huggingface_hub import CommitOperationAdd, DatasetCard, HfApi, get_token

from emoberta_cnn.data.loading import load_data
from emoberta_cnn.data.options import ReadOptions
from emoberta_cnn.data.stored import INFO_FILE, describe, hub_info, with_class_labels
from emoberta_cnn.errors import InputError, log
from emoberta_cnn.hub.cards import dataset_card
from emoberta_cnn.hub.errors import hub_errors
from emoberta_cnn.models.store import ModelName


def open_repo(repo: str, kind: str, public: bool, token: str | None = None) -> str:
    """Create the repo if it is new, and give its full name."""
    if not (token or get_token()):
        raise InputError("pushing needs a Hub token; run `hf auth login` or set HF_TOKEN")
    api = HfApi(token=token)
    with hub_errors():
        repo = api.create_repo(repo, repo_type=kind, private=not public, exist_ok=True).repo_id
        private = api.repo_info(repo, repo_type=kind).private  # `private=` does nothing to a repo that exists
    if not private and not public:
        raise InputError(f"{repo} is public; give --public to push there, or choose another name")
    if private and public:
        log.warning("%s already exists as a private repo, and stays private.", repo)
    return repo


def push_model(
    model: ModelName, repo: str, public: bool = False, token: str | None = None, scores: Sequence[Path] = ()
) -> None:
    """Only the exported files go: no checkpoint, optimiser state or other file that lies in the model's folder."""
    from emoberta_cnn.hub.export import export  # pushing data needs no torch

    repo = open_repo(repo, "model", public, token)
    with tempfile.TemporaryDirectory() as scratch, hub_errors():
        export(model, Path(scratch, "model"), scores, repo=repo)
        HfApi(token=token).upload_folder(
            repo_id=repo, folder_path=Path(scratch, "model"), commit_message="Add the model"
        )
    log.info("Pushed the model to %s.", repo)


def push_data(
    data: Any, repo: str, public: bool = False, options: ReadOptions | None = None, config: str | None = None
) -> None:
    """Only the turn table's columns go. Each balancing is a config of its own."""
    source = load_data(data, options)
    splits = source.tables()
    info = describe(source, splits)
    config = info["config"] = config or info["config"]
    repo = open_repo(repo, "dataset", public)
    with hub_errors():
        with_class_labels(splits).push_to_hub(repo, config_name=config, private=not public)
        metadata = DatasetCard.load(repo).data.to_dict()
        others = [hub_info(repo, each["config_name"]) for each in metadata["configs"] if each["config_name"] != config]
        files = {
            f"{config}/{INFO_FILE}": json.dumps(info),
            "README.md": dataset_card([*filter(None, others), info], metadata, repo),
        }
        operations = [CommitOperationAdd(path, text.encode()) for path, text in files.items()]
        HfApi().create_commit(repo, operations, commit_message=f"Describe {config}", repo_type="dataset")
    log.info("Pushed the data to %s, as the config %s.", repo, config)
