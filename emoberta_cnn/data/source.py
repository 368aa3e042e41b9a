"""A user's conversations, from any reader: the rows as they came, and the turns in order."""

from collections.abc import Collection, Hashable, Iterator
from contextlib import contextmanager
from itertools import groupby
from typing import Any

from emoberta_cnn.data import limits
from emoberta_cnn.data.cells import cell_text
from emoberta_cnn.data.columns import find_roles
from emoberta_cnn.data.label_reader import LabelReader
from emoberta_cnn.data.options import ReadOptions
from emoberta_cnn.data.order import Ordering
from emoberta_cnn.data.readers import Record, Rows, open_rows
from emoberta_cnn.data.spool import Spool
from emoberta_cnn.errors import InputError, log
from tokenization_emoberta_cnn import Turn, content_text, is_silent, speaker_key


class Source:
    """One input: its records as they came, which column holds what, and the order in which to read them."""

    def __init__(self, rows: Rows, spool: Spool, options: ReadOptions, labels: bool) -> None:
        self.records, self.types = spool, rows.types
        seen: dict[str, Any] = {}
        for record in rows.records:
            seen.update(record)
            spool.append(record)
            if len(seen) > limits.COLUMNS:
                raise InputError(f"the data has more than {limits.COLUMNS:,} columns")
        if not len(spool):
            raise InputError("the data holds no turns")
        self.columns = list(seen)
        self.roles = find_roles(self.columns, options, labels, self._equal)
        self.labels = LabelReader(self.roles, spool)
        ordering = Ordering(self.roles, options.date_order)
        self.speakers: set[str] = set()
        for row, record in enumerate(spool):
            self._check(row, record)
            self.speakers.update(self.aliases(record))
            ordering.add(self._group(record), self._place(record))
        self.codes, self.order = ordering.finish()

    def __len__(self) -> int:
        return len(self.records)

    def text(self, record: Record) -> str:
        value = record.get(self.roles.text)
        return cell_text(content_text(value) if isinstance(value, list | dict) else value)

    def speaker(self, record: Record) -> str | None:
        return self._cell(record, self.roles.speaker) or self._cell(record, self.roles.role) or None

    def aliases(self, record: Record) -> set[str]:
        """What a user may call this row's speaker."""
        return {self._cell(record, name) for name in (self.roles.speaker, self.roles.role)} - {""}

    def conversation(self, row: int, record: Record) -> str:
        if self.roles.conversation:
            return self._cell(record, self.roles.conversation) or f"row {row + 1}"
        return "1" if self.roles.speaker else str(row + 1)

    def turns(self) -> Iterator[Turn]:
        for row, record, speaker in self._with_speakers():
            yield Turn(row, int(self.codes[row]), speaker, self._spoken(record))

    def table_rows(self, extra: Collection[str] = ()) -> Iterator[Record]:
        for row, record, speaker in self._with_speakers():
            yield {
                "conversation": self.conversation(row, record),
                "speaker": speaker,
                "text": self._spoken(record),
                **self.labels.read(row, record),
            } | {name: cell_text(record.get(name)) or None for name in extra}

    def by_conversation(self) -> Iterator[Iterator[tuple[int, Record, str | None]]]:
        return (group for _, group in groupby(self._with_speakers(), key=lambda each: self.codes[each[0]]))

    def _with_speakers(self) -> Iterator[tuple[int, Record, str | None]]:
        """Rows in reading order. Within a conversation `Agent` and `agent` are one speaker, spelled as at first."""
        for _, rows in groupby(map(int, self.order), key=self.codes.__getitem__):
            spellings: dict[Hashable, str] = {}
            for row in rows:
                record = self.records[row]
                speaker = self.speaker(record)
                yield row, record, speaker and spellings.setdefault(speaker_key(speaker), speaker)

    def _cell(self, record: Record, column: str | None) -> str:
        return "" if column is None else cell_text(record.get(column)).strip()

    def _spoken(self, record: Record) -> str:
        return "" if is_silent(self._cell(record, self.roles.role), self.roles.text == "content") else self.text(record)

    def _group(self, record: Record) -> str | None:
        if self.roles.conversation:
            return self._cell(record, self.roles.conversation)
        return "1" if self.roles.speaker else None

    def _place(self, record: Record) -> str:
        place = self._cell(record, self.roles.turn or self.roles.time)
        if self.roles.date and place and not set(place) & set("/-"):
            return f"{self._cell(record, self.roles.date).removesuffix(' 00:00:00')} {place}"
        return place

    def _equal(self, one: str, other: str) -> bool:
        return all(self._cell(record, one) == self._cell(record, other) for record in self.records)

    def _check(self, row: int, record: Record) -> None:
        try:
            size = len(self.text(record))
        except TypeError as error:
            raise InputError(f"row {row + 1}: {error}") from error
        if size > limits.MESSAGE_CHARACTERS:
            raise InputError(f"row {row + 1}: the message is over {limits.MESSAGE_CHARACTERS:,} characters")


@contextmanager
def read(
    data: Any, options: ReadOptions | None = None, labels: bool = False, announce: bool = True
) -> Iterator[Source]:
    """`data` is a file, `-` for standard input, a DataFrame or a Dataset."""
    options, spool = options or ReadOptions(), Spool()
    with spool.file:
        with open_rows(data, options) as rows:
            source = Source(rows, spool, options, labels)
        if announce:
            count = source.codes.max() + 1
            log.info(
                "Read %s turns in %s conversation%s. Columns: %s.",
                f"{len(source):,}",
                f"{count:,}",
                "" if count == 1 else "s",
                source.roles,
            )
        yield source
