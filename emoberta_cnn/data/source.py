"""A user's conversations, from any reader: the rows as they came, and the turns in order."""

from collections.abc import Collection, Hashable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import groupby
from tempfile import gettempdir
from typing import Any

import numpy as np

from emoberta_cnn.data.cells import cell_text
from emoberta_cnn.data.columns import Roles, check_columns
from emoberta_cnn.data.label_reader import LabelReader
from emoberta_cnn.data.options import ReadOptions
from emoberta_cnn.data.part import Part, Row, spool_records
from emoberta_cnn.data.readers import open_documents, read_rows
from emoberta_cnn.data.readers.documents import Document
from emoberta_cnn.data.readers.file import Record
from emoberta_cnn.data.spool import Spool
from emoberta_cnn.errors import InputError, log, writing
from emoberta_cnn.files import TEMP_REMEDY
from tokenization_emoberta_cnn import Turn, speaker_key

FILE = "source_file"  # a column that the rows gain when there are several files
USED = ("conversation", "speaker", "text")


class Source:
    """One input: its records as they came, which column holds what, and the order in which to read them.

    Each of several files is read as it would be alone, and its conversations stay apart from the others'.
    """

    def __init__(self, documents: Sequence[Document], spool: Spool, options: ReadOptions, labels: bool) -> None:
        self.records, self.is_several = spool, len(documents) > 1
        self.columns = [FILE] if self.is_several else []
        self.types: dict[str, Any] = {}
        self.speakers: set[str] = set()
        self.restated: set[str] = set()  # those of `USED` for which the input has no column with the values used
        self._parts: list[tuple[Roles, np.ndarray, np.ndarray]] = []
        for document in documents:
            try:
                self._add(document, options, labels)
            except InputError as error:
                if not self.is_several:
                    raise
                raise InputError(f"{document.place}: {error}") from error
        if not len(spool):
            raise InputError("the data holds no turns")
        roles, codes, orders = zip(*self._parts, strict=True)
        firsts = np.cumsum([0, *(own.max() + 1 for own in codes)])
        self.codes = np.concatenate([own + first for own, first in zip(codes, firsts, strict=False)])
        self.order = np.concatenate(orders)
        self.roles = _common_roles(roles) if self.is_several else roles[0]
        self.labels = LabelReader(self.roles, spool)

    def __len__(self) -> int:
        return len(self.records)

    def text(self, record: Row) -> str:
        return record.text

    def speaker(self, record: Row) -> str | None:
        return record.speaker or record.role or None

    def aliases(self, record: Row) -> set[str]:
        """What a user may call this row's speaker."""
        return {record.speaker, record.role} - {""}

    def conversation(self, row: int, record: Row) -> str:
        return record.conversation

    def turns(self) -> Iterator[Turn]:
        for row, record, speaker in self._with_speakers():
            yield Turn(row, int(self.codes[row]), speaker, "" if record.is_silent else record.text)

    def table_rows(self, extra: Collection[str] = ()) -> Iterator[Record]:
        for row, record, speaker in self._with_speakers():
            yield {
                "conversation": record.conversation,
                "speaker": speaker,
                "text": "" if record.is_silent else record.text,
                **self.labels.read(row, record),
            } | {name: cell_text(record.get(name), name) or None for name in extra}

    def by_conversation(self) -> Iterator[Iterator[tuple[int, Row, str | None]]]:
        return (group for _, group in groupby(self._with_speakers(), key=lambda each: self.codes[each[0]]))

    def _with_speakers(self) -> Iterator[tuple[int, Row, str | None]]:
        """Rows in reading order. Within a conversation `Agent` and `agent` are one speaker, spelled as at first."""
        for _, rows in groupby(map(int, self.order), key=self.codes.__getitem__):
            spellings: dict[Hashable, str] = {}
            for row in rows:
                record = self.records[row]
                speaker = self.speaker(record)
                yield row, record, speaker and spellings.setdefault(speaker_key(speaker), speaker)

    def _add(self, document: Document, options: ReadOptions, labels: bool) -> None:
        rows, raw, start = read_rows(document, options), Spool(), len(self.records)
        with closing(raw):
            columns = spool_records(rows, raw)
            if not len(raw):
                if self.is_several:
                    document.files[0].passed_over["files without turns"] += len(document.files)
                return
            part = Part(rows, raw, columns, options, labels)
            for row in part.rows():
                if self.is_several:
                    row.setdefault(FILE, document.place)
                    row.conversation = _within(document.title, row.conversation, part.roles)
                self.speakers.update(self.aliases(row))
                self.restated.update(name for name in USED if _is_restated(name, row, part.roles))
                self.records.append(row)
        codes, order = part.ordering.finish()
        self._parts.append((part.roles, codes, order + start))
        self.columns = list(dict.fromkeys(self.columns + columns))
        self.types = {} if self.is_several else rows.types
        check_columns(len(self.columns))


def _within(title: str, conversation: str, roles: Roles) -> str:
    if roles.speaker and not roles.conversation:
        return title
    return conversation if f"{conversation}/".startswith(f"{title}/") else f"{title}/{conversation}"


def _is_restated(name: str, row: Row, roles: Roles) -> bool:
    cell = row.get(name)
    if getattr(roles, name) != name or isinstance(cell, list | dict | bytes):
        return True
    given = cell_text(cell, name).strip()
    return given != getattr(row, name).strip() and (name == "text" or bool(given))


def _common_roles(roles: Sequence[Roles]) -> Roles:
    labelled = [own for own in roles if own.label or own.label_columns]
    if len(names := {own.label or ", ".join(own.label_columns) for own in labelled}) > 1:
        raise InputError(f"the files have their labels in different columns: {' and '.join(map(repr, sorted(names)))}")
    return replace((labelled or roles)[0], conversation=FILE)


@contextmanager
def read(
    data: Any, options: ReadOptions | None = None, labels: bool = False, announce: bool = True
) -> Iterator[Source]:
    """`data` is a file, a folder, several `Files`, `-` for standard input, a DataFrame or a Dataset."""
    options, spool = options or ReadOptions(), Spool()
    with closing(spool):
        with writing(gettempdir(), TEMP_REMEDY), open_documents(data, options) as documents:
            source = Source(documents, spool, options, labels)
            spool.file.flush()
        if announce:
            count = source.codes.max() + 1
            log.info(
                "Read %s turns in %s conversation%s%s.",
                f"{len(source):,}",
                f"{count:,}",
                "" if count == 1 else "s",
                f", from {sum(len(each.files) for each in documents):,} files"
                if source.is_several
                else f". Columns: {source.roles}",
            )
        yield source
