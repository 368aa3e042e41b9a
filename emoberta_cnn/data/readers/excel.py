"""Excel workbooks."""

import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import islice
from typing import Any

from emoberta_cnn.data.options import ReadOptions
from emoberta_cnn.data.readers import grid
from emoberta_cnn.data.readers.archives import check_office_size
from emoberta_cnn.data.readers.file import File, Record, Rows
from emoberta_cnn.errors import InputError

MERGED = re.compile(rb"<(?:\w{1,10}:)?mergeCell ref=[\"']([A-Z]{1,3})(\d{1,7}):[A-Z]{1,3}(\d{1,7})[\"']")
type Merges = dict[int, dict[int, int]]  # by first row, then by column: the last row


def read(file: File) -> Rows:
    return Rows(_records(file), markup=True)


def _records(file: File) -> Iterator[Record]:
    from openpyxl import load_workbook

    try:
        with zipfile.ZipFile(file.path) as archive:
            check_office_size(archive, file.name, "save it as CSV")
        with file.path.open("rb") as stream, closing(load_workbook(stream, read_only=True)) as book:
            sheet = _sheet(book, file.options)
            yield from grid.records(_unmerged(_rows(file, sheet), _merges(sheet)), file.options, ragged=True)
    except (zipfile.BadZipFile, zlib.error, KeyError, SyntaxError) as error:  # both XML parsers raise a SyntaxError
        raise InputError(f"{file.name} is not a readable .xlsx workbook") from error


def _sheet(book: Any, options: ReadOptions) -> Any:
    sheets = book.worksheets
    if options.sheet:
        found = [sheet for sheet in sheets if sheet.title.casefold() == options.sheet.casefold()]
    else:
        tops = ([list(map(_value, row)) for row in islice(_cells(sheet), grid.HEADER_ROWS)] for sheet in sheets)
        found = [sheet for sheet, top in zip(sheets, tops, strict=True) if grid.find_header(top, options) is not None]
        found = found or sheets[:1]
    if len(found) != 1:
        raise InputError(f"choose a sheet with --sheet: {', '.join(repr(sheet.title) for sheet in found or sheets)}")
    return found[0]


def _cells(sheet: Any) -> Iterator[tuple[Any, ...]]:
    sheet.reset_dimensions()  # some programs record the wrong size
    return sheet.iter_rows()


def _value(cell: Any) -> Any:
    """An error such as #N/A is a blank. Excel writes a character that XML lacks as a code, such as _x000D_."""
    value = cell.value
    if cell.data_type == "f" and not isinstance(value, str):
        return getattr(value, "text", None)
    if isinstance(value, str) and "_x" in value:
        from openpyxl.utils.escape import unescape

        return unescape(value)
    return None if cell.data_type == "e" else value


def _rows(file: File, sheet: Any) -> Iterator[list[Any]]:
    results = None
    for number, cells in enumerate(_cells(sheet)):
        if results is None and any(cell.data_type == "f" for cell in cells):
            results = islice(_results(file, sheet.title), number, None)
        yield list(map(_value, cells) if results is None else map(_result, cells, next(results), strict=True))


def _result(cell: Any, saved: Any) -> Any:
    """A formula gives its saved result. With none, or with #NAME?, it is a message that began with "="."""
    is_message = saved.value == "#NAME?" or (saved.value is None and saved.data_type != "str")
    return _value(cell if is_message else saved)


def _results(file: File, title: str) -> Iterator[tuple[Any, ...]]:
    from openpyxl import load_workbook

    with file.path.open("rb") as stream, closing(load_workbook(stream, read_only=True, data_only=True)) as book:
        yield from _cells(book[title])


def _merges(sheet: Any) -> Merges:
    """openpyxl gives these only for a sheet that it holds whole in memory, so they are taken from the sheet's XML."""
    from openpyxl.utils import column_index_from_string

    merges: Merges = defaultdict(dict)
    with sheet._get_source() as stream:
        tail = b""
        while block := stream.read(2**20):
            for column, first, last in MERGED.findall(tail + block):
                merges[int(first)][column_index_from_string(column.decode()) - 1] = int(last)
            tail = block[-100:]
    return merges


def _unmerged(rows: Iterable[list[Any]], merges: Merges) -> Iterator[list[Any]]:
    """A cell that is merged downwards holds for each of its rows that has anything of its own."""
    held: dict[int, tuple[int, Any]] = {}
    for number, cells in enumerate(rows, 1):
        held = {column: own for column, own in held.items() if own[0] >= number}
        if held and grid.filled(cells):
            cells += [None] * (max(held) + 1 - len(cells))
            for column, (_, value) in held.items():
                cells[column] = value
        held |= {
            column: (last, cells[column]) for column, last in merges.get(number, {}).items() if column < len(cells)
        }
        yield cells
