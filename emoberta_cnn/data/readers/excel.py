"""Excel workbooks."""

import zipfile
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

from emoberta_cnn.data import limits
from emoberta_cnn.data.options import ReadOptions
from emoberta_cnn.data.readers import grid
from emoberta_cnn.data.readers.text import Record
from emoberta_cnn.errors import InputError


def read(path: Path, options: ReadOptions) -> Iterator[Record]:
    from openpyxl import load_workbook

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(each.file_size for each in archive.infolist()) > limits.WORKBOOK_BYTES:
                raise InputError(f"{path.name} unpacks to over {limits.WORKBOOK_BYTES // 2**20} MB; save it as CSV")
        with path.open("rb") as file, closing(load_workbook(file, read_only=True)) as book:
            yield from grid.records(_rows(path, _sheet(book, options)), options, ragged=True)
    except (zipfile.BadZipFile, KeyError, ParseError) as error:
        raise InputError(f"{path.name} is not a readable .xlsx workbook") from error


def _sheet(book: Any, options: ReadOptions) -> Any:
    sheets = book.worksheets
    if options.sheet:
        found = [sheet for sheet in sheets if sheet.title.casefold() == options.sheet.casefold()]
    else:
        tops = (list(islice(_values(sheet), grid.HEADER_ROWS)) for sheet in sheets)
        found = [sheet for sheet, top in zip(sheets, tops, strict=True) if grid.find_header(top, options) is not None]
        found = found or sheets[:1]
    if len(found) != 1:
        raise InputError(f"choose a sheet with --sheet: {', '.join(repr(sheet.title) for sheet in found or sheets)}")
    return found[0]


def _values(sheet: Any) -> Iterator[tuple[Any, ...]]:
    sheet.reset_dimensions()  # some programs record the wrong size
    return sheet.iter_rows(values_only=True)


def _rows(path: Path, sheet: Any) -> Iterator[grid.Cells]:
    """A formula gives its saved result. With none saved, it is a message that began with "="."""
    results = None
    for number, cells in enumerate(_values(sheet)):
        if results is None and any(isinstance(cell, str) and cell.startswith("=") for cell in cells):
            results = islice(_results(path, sheet.title), number, None)
        if results is None:
            yield cells
        else:
            yield tuple(cell if saved is None else saved for cell, saved in zip(cells, next(results), strict=True))


def _results(path: Path, title: str) -> Iterator[tuple[Any, ...]]:
    from openpyxl import load_workbook

    with path.open("rb") as file, closing(load_workbook(file, read_only=True, data_only=True)) as book:
        yield from _values(book[title])
