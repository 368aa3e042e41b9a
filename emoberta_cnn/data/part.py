"""One table of an input: which of its columns holds what, and what each of its rows says."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from emoberta_cnn.data import limits
from emoberta_cnn.data.blanks import Blanks
from emoberta_cnn.data.bodies import own_words
from emoberta_cnn.data.cells import cell_text, message_text
from emoberta_cnn.data.columns import check_columns, find_reply_columns, find_roles, plain
from emoberta_cnn.data.options import ReadOptions
from emoberta_cnn.data.order import Ordering
from emoberta_cnn.data.people import speaker_and_role
from emoberta_cnn.data.readers.file import Record, Rows
from emoberta_cnn.data.replies import Threads
from emoberta_cnn.data.spool import Spool
from emoberta_cnn.errors import InputError
from tokenization_emoberta_cnn import is_silent

MESSAGE_TEXTS = ("text", "content", "value")  # messages of one file may differ in which of these they have


class Row(Record):
    """A record as it came, with what was made of it."""

    conversation: str
    speaker: str
    role: str
    text: str
    is_silent: bool


def spool_records(rows: Rows, spool: Spool) -> list[str]:
    """Gives the names of the columns."""
    seen: Record = {}
    for record in rows.records:
        seen.update(record)
        spool.append(record)
        check_columns(len(seen))
    return list(seen)


class Part:
    def __init__(self, rows: Rows, records: Spool, columns: list[str], options: ReadOptions, labels: bool) -> None:
        self.records, self.markup = records, rows.markup and not options.keep_markup
        if rows.text_column and plain(options.text_column) not in map(plain, columns):
            options = replace(options, text_column=rows.text_column)
        self.is_named = bool(options.text_column)
        self.roles = find_roles(columns, options, labels, self._equal)
        self.threads = None
        if linked := find_reply_columns(columns, self.roles, options):
            threads = Threads(records, *linked)
            if threads.are_usual or options.conversation_column:
                self.threads, self.roles = threads, replace(self.roles, conversation=linked[1])
        self.ordering = Ordering(self.roles, options.date_order)

    def rows(self) -> Iterator[Row]:
        """In the file's order. Once all are read, `ordering` can give the conversations' order."""
        blanks = Blanks(self.roles)
        for number, record in enumerate(self.records):
            try:
                row = self._row(number, record)
            except InputError as error:
                raise InputError(f"row {number + 1}: {error}") from error
            if not row.is_silent:
                blanks.add(record, row.text)
            yield row
        blanks.check(self.is_named)

    def _row(self, number: int, record: Record) -> Row:
        roles, row = self.roles, Row(record)
        column = roles.text
        if column not in record and column in MESSAGE_TEXTS and not self.is_named:
            column = next((name for name in MESSAGE_TEXTS if name in record), column)
        row.text = self._text(record, column)
        row.speaker, row.role = speaker_and_role(record, roles)
        row.is_silent = is_silent(row.role, column == "content")
        group: str | None
        if self.threads:
            group, depth = self.threads.place(number)
        else:
            group, depth = (
                _cell(record, roles.conversation) if roles.conversation else "1" if roles.speaker else None,
                0,
            )
        row.conversation = group or (f"row {number + 1}" if roles.conversation else str(number + 1))
        self.ordering.add(group, _cell(record, roles.turn or roles.time), _cell(record, roles.date), depth)
        return row

    def _text(self, record: Record, column: str) -> str:
        text = message_text(record.get(column), column)
        if len(text) > limits.MESSAGE_CHARACTERS:
            raise InputError(f"the message is over {limits.MESSAGE_CHARACTERS:,} characters")
        return own_words(text) if self.markup else text

    def _equal(self, one: str, other: str) -> bool:
        """Whether either column will do. In our own output, `text` is another column's words."""

        def agree(record: Record) -> bool:
            if one in MESSAGE_TEXTS and other in MESSAGE_TEXTS and not (one in record and other in record):
                return True
            is_same = record.get(one) == record.get(other)
            return is_same or self._text(record, one).strip() == self._text(record, other).strip()

        with suppress(InputError):
            return all(map(agree, self.records))
        return False


def _cell(record: Record, column: str | None) -> str:
    return "" if column is None else cell_text(record.get(column), column).strip()
