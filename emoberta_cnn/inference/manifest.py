"""A list of a cached folder's files, by which damage to them is found."""

import json
import zlib
from pathlib import Path

MANIFEST = "manifest.json"


def write_manifest(folder: Path) -> None:
    files = {path.name: [_stamp(path), _checksum(path)] for path in folder.iterdir() if path.is_file()}
    (folder / MANIFEST).write_text(json.dumps(files), encoding="utf-8")


def is_intact(folder: Path) -> bool:
    """A file is read only if its size or time has changed, as when the cache is copied."""
    try:
        files = json.loads((folder / MANIFEST).read_text(encoding="utf-8"))
        return all(
            _stamp(folder / name) == stamp or _checksum(folder / name) == checksum
            for name, (stamp, checksum) in files.items()
        )
    except OSError, ValueError:
        return False


def _stamp(path: Path) -> list[int]:
    stat = path.stat()
    return [stat.st_size, stat.st_mtime_ns]


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(2**20):
            checksum = zlib.crc32(block, checksum)
    return checksum
