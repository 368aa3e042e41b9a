"""What a reader is given, and what it gives back."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

from emoberta_cnn.data.options import ReadOptions
from emoberta_cnn.errors import InputError

Record = dict[str, Any]
PEEK = 20


@dataclass
class File:
    path: Path
    title: str  # names a conversation that has no name of its own
    options: ReadOptions
    passed_over: Counter[str] = field(default_factory=Counter)  # shared by an input's files, and reported once

    @property
    def name(self) -> str:
        return self.path.name

    @contextmanager
    def open(self, newline: str | None = None) -> Iterator[TextIO]:
        encoding = self.options.encoding
        try:
            stream = self.path.open(encoding=encoding, newline=newline)
        except LookupError as error:
            raise InputError(f"--encoding {encoding} is not a known encoding") from error
        try:
            with stream:
                yield stream
        except UnicodeError as error:
            expected = encoding.removesuffix("-sig").upper()
            raise InputError(
                f"{self.name} is not {expected} text; name its encoding, as in --encoding cp1252 or --encoding utf-16"
            ) from error

    def check_size(self, limit: int, advice: str = "split it") -> None:
        if self.path.stat().st_size > limit:
            raise InputError(f"{self.name} is over {limit // 2**20} MB; {advice}")

    def read(self, limit: int, advice: str = "split it") -> str:
        self.check_size(limit, advice)
        with self.open() as stream:
            return stream.read()


@dataclass
class Rows:
    records: Iterator[Record]
    types: dict[str, Any] = field(default_factory=dict)  # Arrow types of the columns, where the input has them
    text_column: str | None = None  # where the reader knows it
    markup: bool = False  # whether the texts may be ticket or e-mail bodies, and not just what someone typed


def peek[Item](items: Iterable[Item]) -> tuple[list[Item], Iterator[Item]]:
    """The first few items, and all of them."""
    rest = iter(items)
    head = list(islice(rest, PEEK))
    return head, chain(head, rest)
