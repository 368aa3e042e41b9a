"""Pipes, gzip and zip become ordinary files in a temporary folder."""

import gzip
import shutil
import sys
import zipfile
import zlib
from collections import Counter
from contextlib import nullcontext
from pathlib import Path, PurePosixPath
from tempfile import mkdtemp

from emoberta_cnn.data import limits
from emoberta_cnn.data.options import SUFFIXES, ReadOptions
from emoberta_cnn.errors import InputError

ARCHIVES = ("zip", "gz")
READABLE = {*SUFFIXES, "txt", "md", "log"}
OFFICE_PARTS = {"xl/workbook.xml": "xlsx", "word/document.xml": "docx"}
OTHER_FILES = "files of other kinds"
# A member that is encrypted, or packed by a method that Python lacks, gives a RuntimeError.
DAMAGED = (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, RuntimeError)


def packed_kind(path: Path) -> str | None:
    """What a binary file is by its first bytes, for one whose name does not tell."""
    with path.open("rb") as stream:
        start = stream.read(4)
    if start == b"PK\3\4":
        try:
            with zipfile.ZipFile(path) as archive:
                return next((OFFICE_PARTS[name] for name in archive.namelist() if name in OFFICE_PARTS), "zip")
        except zipfile.BadZipFile:
            return "zip"
    return "gz" if start.startswith(b"\x1f\x8b") else "parquet" if start == b"PAR1" else None


def check_office_size(archive: zipfile.ZipFile, name: str, advice: str) -> None:
    if sum(each.file_size for each in archive.infolist()) > limits.WORKBOOK_BYTES:
        raise InputError(f"{name} unpacks to over {limits.WORKBOOK_BYTES // 2**20} MB; {advice}")


def is_hidden(name: PurePosixPath | Path) -> bool:
    return any(part.startswith((".", "__MACOSX", "~$")) and part != ".." for part in name.parts)


def is_pipe(name: str | Path) -> bool:
    """Whether it can be read only once."""
    path = Path(name)
    return name == "-" or str(path) == "/dev/stdin" or (path.exists() and not path.is_file() and not path.is_dir())


class Unpacker:
    """The limit on unpacked bytes holds for all of an input's archives together."""

    def __init__(self, scratch: Path, options: ReadOptions) -> None:
        self.scratch, self.options, self.room = scratch, options, limits.UNPACKED_BYTES

    def is_readable(self, name: PurePosixPath | Path) -> bool:
        known = name.suffix.lower()[1:] in READABLE or (self.options.format and not name.suffix)
        return bool(known) and name.stem.lower() != "readme"

    def copy_pipe(self, name: str | Path) -> Path:
        nameless = name == "-" or str(name).startswith(("/dev/", "/proc/"))
        copy = self._new("standard input" if nameless else Path(name).name)
        with nullcontext(sys.stdin.buffer) if name == "-" else open(name, "rb") as pipe, copy.open("wb") as stream:
            shutil.copyfileobj(pipe, stream)
        return copy

    def unpack(self, path: Path, passed_over: Counter[str]) -> Path:
        """A zip's folder, a gzip's file, or else `path` itself."""
        suffix = path.suffix.lower()[1:]
        kind = suffix if suffix in (*ARCHIVES, *SUFFIXES) else packed_kind(path)
        try:
            return self._unzip(path, passed_over) if kind == "zip" else self._gunzip(path) if kind == "gz" else path
        except DAMAGED as error:
            raise InputError(f"{path.name} is damaged, encrypted or not a {kind} file; unpack it yourself") from error

    def _gunzip(self, path: Path) -> Path:
        copy = self._new(f"{path.stem}.tar" if path.suffix == ".tgz" else path.stem)
        with gzip.open(path) as packed, copy.open("wb") as stream:
            while block := packed.read(2**20):
                self._spend(len(block), path)
                stream.write(block)
        return copy

    def _unzip(self, path: Path, passed_over: Counter[str]) -> Path:
        folder = self._new(path.stem.strip(".") or "archive")
        folder.mkdir()
        with zipfile.ZipFile(path) as archive:
            if len(archive.infolist()) > limits.FILES:
                raise InputError(f"{path.name} holds over {limits.FILES:,} files")
            names = {each: PurePosixPath(each.filename) for each in archive.infolist() if not each.is_dir()}
            files = [each for each, name in names.items() if not is_hidden(name)]
            wanted = [each for each in files if self.is_readable(names[each])]
            passed_over[OTHER_FILES] += len(files) - len(wanted)
            # `extract` writes no more than the declared size, makes no links, and drops any root or ".." from a name.
            self._spend(sum(each.file_size for each in wanted), path)
            if len({archive.extract(each, folder) for each in wanted}) < len(wanted):
                raise InputError(f"{path.name} holds two files of the same name; unpack it yourself")
        return folder

    def _new(self, name: str) -> Path:
        return Path(mkdtemp(dir=self.scratch), name)

    def _spend(self, size: int, path: Path) -> None:
        self.room -= size
        if self.room < 0:
            raise InputError(f"{path.name} takes what is unpacked over {limits.UNPACKED_BYTES // 2**20:,} MB")
