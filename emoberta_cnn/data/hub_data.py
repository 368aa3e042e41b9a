"""A data set from the Hub, or its cached copy."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import datasets
from huggingface_hub import DatasetCard, hf_hub_download
from huggingface_hub.errors import EntryNotFoundError

from emoberta_cnn.data.downloads import hub_or_cache
from emoberta_cnn.data.stored import hub_info
from emoberta_cnn.errors import InputError


def load_from_hub(name: str, config: str | None) -> tuple[datasets.DatasetDict, dict[str, Any]]:
    """Its splits, and its info if it is one of ours."""
    with hub_or_cache(name, "README.md", kind="dataset") as offline, _library_settings(offline):
        config = config or _default_config(name, offline)
        try:
            splits = datasets.load_dataset(name, config)
        except RuntimeError as error:
            raise InputError(f"the data set {name} cannot be read; give its files instead: {error}") from error
        return splits, hub_info(name, config or "default", offline)


def _default_config(name: str, offline: bool) -> str | None:
    """Read from the card, since offline `datasets` forgets the configs' names and which is the default."""
    try:
        card = DatasetCard.load(Path(hf_hub_download(name, "README.md", repo_type="dataset", local_files_only=offline)))
    except EntryNotFoundError:
        return None
    marked = {each["config_name"]: each.get("default") for each in card.data.get("configs") or []}
    chosen = [config for config in marked if marked[config] or config == "default"] or list(marked)
    if len(chosen) > 1:
        raise InputError(f"{name} has several configs; choose with --subset: {', '.join(marked)}")
    return chosen[0] if chosen else None


@contextmanager
def _library_settings(offline: bool) -> Iterator[None]:
    """Read the repo's own files. The Parquet export is a second service, which a private Hub does not have."""
    config = datasets.config
    before = config.USE_PARQUET_EXPORT, config.HF_HUB_OFFLINE
    config.USE_PARQUET_EXPORT, config.HF_HUB_OFFLINE = False, config.HF_HUB_OFFLINE or offline
    try:
        yield
    finally:
        config.USE_PARQUET_EXPORT, config.HF_HUB_OFFLINE = before
