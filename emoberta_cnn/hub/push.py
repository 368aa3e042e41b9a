"""Models and data sets to the Hub. Nothing becomes public unless the user says so."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from huggingface_hub import CommitOperationAdd, DatasetCard, HfApi, get_token
from huggingface_hub.errors import HfHubHTTPError, RemoteEntryNotFoundError

from emoberta_cnn.data.loading import load_data
from emoberta_cnn.data.options import ReadOptions
from emoberta_cnn.data.stored import INFO_FILE, describe, hub_info, with_class_labels
from emoberta_cnn.errors import InputError, log
from emoberta_cnn.files import scratch_folder
from emoberta_cnn.hub.card_edits import Card, keep_edits
from emoberta_cnn.hub.cards import CARD, dataset_card, stored_dataset_card, stored_model_card
from emoberta_cnn.hub.errors import hub_errors
from emoberta_cnn.models.store import LICENCE_FILES, RUN_RECORD, ModelName, StoredModel


def open_repo(repo: str, kind: str, public: bool, token: str | None = None) -> str:
    """Create the repo if it is new, check that it can be written to, and give its full name."""
    if not (token or get_token()):
        raise InputError("pushing needs a Hub token; run `hf auth login` or set HF_TOKEN")
    api = HfApi(token=token)
    with hub_errors():
        try:
            repo = api.create_repo(repo, repo_type=kind, private=not public, exist_ok=True).repo_id
            api.auth_check(repo, repo_type=kind, write=True)  # `exist_ok` hides a refusal if the repo can be read
        except HfHubHTTPError as error:
            if (status := error.response.status_code) in (401, 403):
                advice = "give one with write access, by `hf auth login` or HF_TOKEN"
                raise InputError(f"this Hub token may not write to {repo} ({status}); {advice}") from error
            if status != 404:  # a private Hub may lack this check
                raise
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
    api = HfApi(token=token)
    with scratch_folder() as scratch, hub_errors():
        new, old = scratch / "new", scratch / "old"
        export(model, new, scores, repo=repo)
        _fetch(api, repo, "model", [CARD, "config.json", RUN_RECORD], old)
        card = keep_edits(Card.parse((new / CARD).read_text("utf-8")), stored_model_card(StoredModel(repo, old)), repo)
        (new / CARD).write_text(str(card), encoding="utf-8")
        api.upload_folder(repo_id=repo, folder_path=new, commit_message="Add the model")
    log.info("Pushed the model to %s.", repo)


def push_data(
    data: Any, repo: str, public: bool = False, options: ReadOptions | None = None, config: str | None = None
) -> None:
    """Only the turn table's columns go. Each balancing is a config of its own."""
    source = load_data(data, options)
    splits = source.tables()
    info = describe(source, splits)
    config = info["config"] = config or info["config"]
    # The README of any other folder is no card, and may be private.
    folder = Path(data) if source.info and not source.hub_id else None
    edited = stored_dataset_card(folder, [source.info]) if folder else Card({})
    repo, api = open_repo(repo, "dataset", public), HfApi()
    with scratch_folder() as scratch, hub_errors():
        with_class_labels(splits).push_to_hub(repo, config_name=config, private=not public)
        _fetch(api, repo, "dataset", [CARD], scratch)
        metadata = {key: DatasetCard.load(scratch / CARD).data.get(key) for key in ("dataset_info", "configs")}
        names = [each["config_name"] for each in metadata["configs"]]
        before = [each for name in names if (each := hub_info(repo, name))]
        card = dataset_card([*(each for each in before if each["config"] != config), info], metadata, repo)
        card = keep_edits(keep_edits(card, edited, str(folder)), stored_dataset_card(scratch, before, repo), repo)
        files = {f"{config}/{INFO_FILE}": json.dumps(info).encode(), CARD: str(card).encode()}
        files |= {path.name: path.read_bytes() for path in (folder.glob(LICENCE_FILES) if folder else ())}
        operations = [CommitOperationAdd(path, content) for path, content in files.items()]
        api.create_commit(repo, operations, commit_message=f"Describe {config}", repo_type="dataset")
    log.info("Pushed the data to %s, as the config %s.", repo, config)


def _fetch(api: HfApi, repo: str, kind: str, names: list[str], folder: Path) -> None:
    """Those of these files that the repo has now. Any other fault stops the push, or the card would be lost."""
    for name in names:
        with suppress(RemoteEntryNotFoundError):
            api.hf_hub_download(repo, name, repo_type=kind, local_dir=folder)
