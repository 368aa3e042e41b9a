"""Finds which of a model's files is cut short or corrupt."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open

from emoberta_cnn.errors import UnavailableError

BUNDLED_FOLDER = Path(__file__).parent.parent / "weights"


def read_json(path: Path, remedy: str | None = None) -> Any:
    try:
        return json.loads(path.read_text(encoding="utf-8"))
    except ValueError as error:
        raise _damaged(path, remedy) from error


def check_files(folder: Path, remedy: str | None = None) -> None:
    for path in sorted(filter(Path.is_file, folder.glob("*.json"))):
        read_json(path, remedy)
    for path in sorted(filter(Path.is_file, folder.glob("*.safetensors"))):
        if not os.access(path, os.R_OK):  # safetensors would call it missing
            raise UnavailableError(f"{path} cannot be read by this user; give it the mode of the files beside it")
        try:
            with safe_open(path, "numpy"):  # checks the header against the file's length
                pass
        except SafetensorError as error:
            raise _damaged(path, remedy) from error


@contextmanager
def naming_damage(folder: Path | None) -> Iterator[None]:
    """If loading fails, name the file at fault. The libraries do not, and a model that loads pays nothing for this."""
    try:
        yield
    except Exception:
        if folder:
            check_files(folder)
        raise


def _damaged(path: Path, remedy: str | None) -> UnavailableError:
    if BUNDLED_FOLDER in path.parents:
        usual = "install emoberta-cnn again"
    elif path.parent.parent.name == "snapshots":  # the Hub's cache, where a file is a link to a blob
        usual = f"delete {path.resolve()}, and it is downloaded again"
    else:
        usual = "copy or export the model again"
    return UnavailableError(f"{path} is damaged or cut short; {remedy or usual}")
