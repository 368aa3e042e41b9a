"""Rows of cells with a header somewhere near the top, as in a CSV file or a worksheet."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from emoberta_cnn.data.columns import KNOWN, check_columns, is_text_name, no_text_column, plain
from emoberta_cnn.data.options import ReadOptions
from emoberta_cnn.data.readers.file import Record
from emoberta_cnn.errors import InputError, log

HEADER_ROWS = 50
type Cells = Sequence[Any]


def filled(cells: Cells) -> list[Any]:
    return [cell for cell in cells if _has_value(cell)]


def known_names(cells: Cells) -> int:
    return sum(any(plain(cell) in names for names in KNOWN.values()) for cell in filled(cells))


def find_header(rows: Sequence[Cells], options: ReadOptions) -> int | None:
    """The first row that names a text column. A lone word such as "Transcript" above a full header is a title."""
    found = [index for index, cells in enumerate(rows) if any(is_text_name(cell, options) for cell in filled(cells))]
    if len(found) > 1 and len(filled(rows[found[0]])) == 1 and known_names(rows[found[1]]) > 1:
        return found[1]
    return found[0] if found and (options.text_column or not _is_data(rows[: found[0]], rows[found[0]])) else None


def _is_data(above: Sequence[Cells], cells: Cells) -> bool:
    """Whether a row that has a word such as "reply" in it lies under the real header. Titles are narrower."""
    count, known = len(filled(cells)), known_names(cells)
    wide = [row for row in above if _width(row) >= _width(cells) and len(filled(row)) >= count - 1]
    if not wide:
        return False
    if count == 1:
        return bool(filled(above[-1])) and (len(wide) > 2 or plain(filled(cells)[0]) not in ("text", "utterance"))
    return 2 * known <= count or known <= max(map(known_names, wide))


def _width(cells: Cells) -> int:
    return max((index + 1 for index, cell in enumerate(cells) if _has_value(cell)), default=0)


def records(rows: Iterable[Cells], options: ReadOptions, ragged: bool) -> Iterator[Record]:
    """With `ragged`, cells beyond the header are more columns; without, they are a stray separator."""
    rows = iter(rows)
    top = list(islice(rows, HEADER_ROWS))
    start = find_header(top, options)
    if start is None:
        if any(map(filled, top)):
            raise no_text_column(max(map(filled, top[:5] if any(map(filled, top[:5])) else top), key=len))
        return
    check_columns(len(filled(top[start])))
    header, names = top[start], _names(top[start])
    named = [(index, names[index]) for index, cell in enumerate(header) if _has_value(cell)]
    unnamed = [index for index, cell in enumerate(header) if not _has_value(cell)]
    skipped = start
    for number, cells in enumerate(chain(top[start + 1 :], rows), start + 2):
        # In a table of one column, a quoted blank is a turn.
        if cells == header or not (any(map(_has_value, cells)) or (len(header) == len(cells) == 1 and cells[0] == "")):
            skipped += 1
            continue
        if not ragged and filled(cells[len(header) :]):
            raise InputError(
                f"row {number} has more cells than the header; put quotes around text with a separator in it"
            )
        record = {name: cells[index] if index < len(cells) else None for index, name in named}
        for index in chain(unnamed, range(len(header), len(cells))):
            if index < len(cells) and _has_value(cells[index]):
                record[f"column {index + 1}"] = cells[index]
        yield record
    if skipped:
        log.info("Passed over %d rows that are empty, titles or the header again.", skipped)


def _has_value(cell: Any) -> bool:
    return cell is not None and (not isinstance(cell, str) or bool(cell.strip()))


def _names(header: Cells) -> list[str]:
    """A repeated name gains a full stop, so that both columns are kept and both still count as that name."""
    names: dict[str, None] = {}
    for index, cell in enumerate(header):
        name = str(cell).strip() if _has_value(cell) else f"column {index + 1}"
        while name in names:
            name += "."
        names[name] = None
    return list(names)
