"""Outputs appear whole or not at all, and never over an input."""

import glob
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from emoberta_cnn.errors import NO_RIGHT, NO_ROOM, InputError, WriteError, writing

SPLIT_FILE = re.compile(r"((?:train|training|dev|validation|valid|val|test)(?:_balanced)?)(?:[-_.].*)?", re.IGNORECASE)
SCRATCH = ".emoberta-cnn"  # ends the name of a scratch folder
TEMP_REMEDY = "set TMPDIR to a folder with free space"
CACHE_REMEDY = "set HF_HOME to a writable folder with free space"


def cache_folder(name: str) -> Path:
    """A folder of ours inside the Hugging Face cache."""
    from huggingface_hub import cached_assets_path, constants

    with writing(constants.HF_ASSETS_CACHE, CACHE_REMEDY, NO_RIGHT + NO_ROOM):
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
    path = path.resolve()
    # A rename would replace a read-only file, and root may write to any, so the mode is looked at too.
    if path.is_file() and not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
        raise WriteError(f"{path} is read-only; make it writable, or choose another output")
    folder = path if path.is_dir() else next(each for each in path.parents if each.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise WriteError(f"cannot write {path}: {folder} is not a writable folder")


def check_unused(folder: Path) -> None:
    """A new volume holds `lost+found`, and is empty all the same."""
    remove_abandoned(folder)
    if folder.exists() and (not folder.is_dir() or any(each.name != "lost+found" for each in folder.iterdir())):
        raise InputError(f"{folder} already exists; choose a new or empty folder")
    check_writable(folder)


@contextmanager
def scratch_folder(parent: Path | None = None, name: str = "scratch") -> Iterator[Path]:
    """A private folder that lasts for the block. If the process is killed, the next one of this name removes it."""
    from filelock import FileLock

    parent, prefix = parent or Path(tempfile.gettempdir()), f".{name[:40]}-"
    remove_abandoned(parent, prefix)
    with tempfile.TemporaryDirectory(SCRATCH, prefix, parent, ignore_cleanup_errors=True) as outer, ExitStack() as held:
        with suppress(OSError, NotImplementedError):  # without locks, nothing is ever taken for abandoned
            held.enter_context(FileLock(Path(outer, "lock")))
            (started := Path(outer, "started")).touch()
            held.callback(started.unlink, missing_ok=True)  # before the lock goes, or another process may sweep it
        (inner := Path(outer, "files")).mkdir()
        yield inner


def remove_abandoned(parent: Path, prefix: str = ".") -> None:
    """Remove the scratch folders whose process is gone: the system frees a lock when its holder dies."""
    from filelock import FileLock

    for folder in parent.glob(f"{glob.escape(prefix)}*{SCRATCH}"):
        with suppress(OSError):  # it is in use, or another user's
            if not folder.is_symlink() and (folder / "started").exists():
                with FileLock(folder / "lock", timeout=0):
                    pass
                shutil.rmtree(folder)


@contextmanager
def staged(path: Path) -> Iterator[Path]:
    """A name to write a file or folder under. It becomes `path` if the block ends well."""
    check_writable(path)
    target = path.resolve()
    with writing(path):
        target.parent.mkdir(parents=True, exist_ok=True)
        with scratch_folder(target.parent, target.name) as scratch:
            draft = scratch / "partial"
            yield draft
            if target.exists():
                shutil.copymode(target, draft)
            os.replace(draft, target)


@contextmanager
def staged_files(folder: Path) -> Iterator[Path]:
    """A place for files that then move into `folder`. config.json goes last, so a model that loads is a whole one."""
    with writing(folder), scratch_folder(folder) as draft:
        yield draft
        for path in sorted(draft.iterdir(), key=lambda path: path.name == "config.json"):
            os.replace(path, folder / path.name)


@contextmanager
def staged_folder(path: Path) -> Iterator[Path]:
    """An empty folder is filled, not replaced: it may be a mounted volume, or the one that the shell is in."""
    check_unused(path)
    with staged_files(path) if path.exists() else staged(path) as draft:
        draft.mkdir(exist_ok=True)
        yield draft


def write_text(path: Path, text: str) -> None:
    with staged(path) as draft:
        draft.write_text(text, encoding="utf-8")
