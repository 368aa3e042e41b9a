"""Opening a text file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from emoberta_cnn.data.options import ReadOptions
from emoberta_cnn.errors import InputError

Record = dict[str, Any]


@contextmanager
def open_text(path: Path, options: ReadOptions, newline: str | None = None) -> Iterator[TextIO]:
    try:
        file = path.open(encoding=options.encoding, newline=newline)
    except LookupError as error:
        raise InputError(f"--encoding {options.encoding} is not a known encoding") from error
    try:
        with file:
            yield file
    except UnicodeError as error:
        expected = options.encoding.removesuffix("-sig").upper()
        raise InputError(f"{path.name} is not {expected} text; name its encoding, as in --encoding cp1252") from error


def read_whole(path: Path, options: ReadOptions, limit: int, advice: str = "split it") -> str:
    if path.stat().st_size > limit:
        raise InputError(f"{path.name} is over {limit // 2**20} MB; {advice}")
    with open_text(path, options) as file:
        return file.read()
