"""CSV and TSV, with whichever separator the header shows."""

import csv
import io
from collections.abc import Iterator
from itertools import islice
from typing import TextIO

from emoberta_cnn.data import limits
from emoberta_cnn.data.options import ReadOptions
from emoberta_cnn.data.readers import grid
from emoberta_cnn.data.readers.file import File, Record, Rows
from emoberta_cnn.errors import InputError

SEPARATORS = ",;\t|"
SAMPLE = 100_000
NAME_WORDS = 5  # in a column's name


def read(file: File) -> Rows:
    return Rows(_records(file), markup=True)


def _records(file: File) -> Iterator[Record]:
    options = file.options
    csv.field_size_limit(max(csv.field_size_limit(), limits.MESSAGE_CHARACTERS))
    with file.open(newline="") as stream:
        sample = stream.read(SAMPLE)
        if "\0" in sample[:4]:
            raise UnicodeError
        separator, _ = _layout(sample, options)
        # Many programs write TSV with no quoting at all, so that a quote is just a character.
        quoted = separator != "\t" or _well_quoted(stream)
        stream.seek(0)
        reader = csv.reader(
            stream, delimiter=separator, strict=True, quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
        )
        try:
            yield from grid.records(reader, options, ragged=False)
        except csv.Error as error:
            cause = (
                f"a cell is over {limits.MESSAGE_CHARACTERS:,} characters"
                if "limit" in str(error)
                else "a quote is out of place"
            )
            raise InputError(f"{file.name}, at or before line {reader.line_num}: {cause}") from error


def is_table(sample: str, options: ReadOptions) -> bool:
    """Whether text of no stated format is a table rather than a transcript."""
    _, header = _layout(sample, options)
    first_line = sample.partition("\n")[0].strip()
    is_prose = any(len(cell.split()) > NAME_WORDS for cell in header) and not first_line.startswith(header[0])
    return (grid.known_names(header) > 1 and not is_prose) or (
        bool(header)
        and (len(header) > 1 or "text" in header[0].lower())
        and first_line.startswith(header[0])
        and ":" not in first_line
    )


def _layout(sample: str, options: ReadOptions) -> tuple[str, list[str]]:
    """The separator that gives the widest header, and that header."""

    def attempt(separator: str) -> tuple[tuple[int, int], str, list[str]]:
        rows = list(islice(csv.reader(io.StringIO(sample, newline=""), delimiter=separator), grid.HEADER_ROWS))
        start = grid.find_header(rows, options)
        if start is None:
            return (0, max(map(len, rows[:5]), default=0)), separator, []
        return (len(rows[start]), -sum(len(row) > len(rows[start]) for row in rows)), separator, rows[start]

    return max(map(attempt, SEPARATORS), key=lambda each: each[0])[1:]


def _well_quoted(stream: TextIO) -> bool:
    stream.seek(0)
    try:
        return not any(
            "\n" in cell and "\t" in cell for row in csv.reader(stream, delimiter="\t", strict=True) for cell in row
        )
    except csv.Error:
        return False
