"""Outputs appear whole or not at all, and never over an input."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from emoberta_cnn.errors import InputError

SPLIT_FILE = re.compile(r"((?:train|training|dev|validation|valid|val|test)(?:_balanced)?)(?:[-_.].*)?", re.IGNORECASE)


def cache_folder(name: str) -> Path:
    """A folder of ours inside the Hugging Face cache."""
    from huggingface_hub import cached_assets_path

    return cached_assets_path("emoberta-cnn", name)


def is_hub_id(name: str) -> bool:
    """`user/repo`, unless `user` is a folder here: a mistyped path is not sent to the Hub."""
    parts = name.split("/")
    return len(parts) == 2 and all(parts) and not Path(parts[0]).exists() and not name.startswith((".", "~"))


def split_files(folder: Path) -> dict[Path, str]:
    """The files that are named for a split, with that name. A folder with none is one of conversations."""
    matches = ((path, SPLIT_FILE.fullmatch(path.stem)) for path in sorted(folder.glob("*")) if path.is_file())
    return {path: match[1].lower() for path, match in matches if match}


def check_not_input(output: Path, source: str | Path) -> None:
    """`source` is a file, a folder of files, or `-` for whatever standard input comes from."""
    if not output.exists():
        return
    path = Path(source)
    inside = path.glob("*" if split_files(path) else "**/*")
    inputs = [os.fstat(0)] if source == "-" else [each.stat() for each in (path, *inside) if each.exists()]
    if any(os.path.samestat(output.stat(), each) for each in inputs):
        raise InputError(f"{output} is an input; choose another output")


def check_writable(path: Path) -> None:
    """Find out before the work, not after."""
    folder = next(each for each in path.resolve().parents if each.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise InputError(f"cannot write {path}: {folder} is not a writable folder")


def check_unused(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} already exists; choose a new or empty folder")
    check_writable(folder)


@contextmanager
def staged(path: Path) -> Iterator[Path]:
    """A name to write a file or folder under. It becomes `path` if the block ends well."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=f".{path.name[:40]}-", dir=path.parent) as scratch:
        draft = Path(scratch, "partial")
        yield draft
        if path.exists():
            shutil.copymode(path, draft)
        os.replace(draft, path)


@contextmanager
def staged_folder(path: Path) -> Iterator[Path]:
    check_unused(path)
    with staged(path) as draft:
        draft.mkdir()
        yield draft


def write_text(path: Path, text: str) -> None:
    with staged(path) as draft:
        draft.write_text(text, encoding="utf-8")
