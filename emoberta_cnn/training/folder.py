"""A run's output folder: starting in it, resuming after a kill, and finishing."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path

from datasets import Dataset

from emoberta_cnn.errors import InputError
from emoberta_cnn.files import check_unused, staged_files, write_text
from emoberta_cnn.training.recipe import Recipe

UNFINISHED = "unfinished"  # holds the fingerprint of the run that is under way
FREE_TO_CHANGE = ("output_dir", "resume_from_checkpoint", "disable_tqdm", "push_to_hub", "hub_model_id", "hub_token")


def fingerprint(recipe: Recipe, train: Dataset) -> str:
    settings = {each.name: getattr(recipe, each.name) for each in fields(recipe) if each.metadata}
    settings |= {name: value for name, value in recipe.arguments.items() if name not in FREE_TO_CHANGE}
    settings |= recipe.model_settings
    settings["data"] = train.to_dict()
    return hashlib.sha256(json.dumps(settings, sort_keys=True, default=str).encode()).hexdigest()


def check_usable(folder: Path) -> None:
    if not (folder / UNFINISHED).exists():
        check_unused(folder)


def last_checkpoint(folder: Path, run: str) -> Path | None:
    """The newest whole checkpoint of this same run. Trainer writes its state last."""
    if (folder / UNFINISHED).exists() and (folder / UNFINISHED).read_text() != run and any(folder.glob("checkpoint-*")):
        raise InputError(f"{folder} holds an unfinished run with other data or settings; choose another folder")
    states = sorted(
        folder.glob("checkpoint-*/trainer_state.json"), key=lambda path: int(path.parent.name.split("-")[1])
    )
    return next((path.parent for path in reversed(states) if path.read_text().endswith("}\n")), None)


def mark_started(folder: Path, run: str) -> None:
    write_text(folder / UNFINISHED, run)


@contextmanager
def finishing(folder: Path) -> Iterator[Path]:
    """A folder for the final files."""
    if not (folder / UNFINISHED).exists():
        mark_started(folder, "")
    with staged_files(folder) as draft:
        yield draft
    (folder / UNFINISHED).unlink()
