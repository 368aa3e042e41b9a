"""Rows out, as an Excel workbook in which text is never a formula, a number or a date."""

import re
from collections.abc import Iterable
from datetime import date, time, timedelta
from math import isfinite
from pathlib import Path
from typing import Any

from emoberta_cnn.errors import log

ROWS = 1_048_575  # under the header
CELL_UNITS = 32_767  # of UTF-16
DIGITS = 15  # Excel rounds a longer number
# Characters that XML lacks are written as codes, and so is the underscore of text that looks like such a code.
CODED = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def write(rows: Iterable[list[Any]], path: Path) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book = Workbook(write_only=True)
    sheet = book.create_sheet("Emotions")
    sheet.freeze_panes = "A2"
    cut = 0

    def cell(value: Any) -> Any:
        nonlocal cut
        if _is_native(value):
            return value
        if isinstance(value, float):
            return None
        units = CODED.sub(lambda match: f"_x{ord(match[0]):04X}_", str(value)).encode("utf-16-le")
        cut += len(units) > 2 * CELL_UNITS
        text = WriteOnlyCell(sheet, units[: 2 * CELL_UNITS].decode("utf-16-le", "ignore"))
        text.data_type = "s"
        return text

    for row in rows:
        sheet.append(list(map(cell, row)))
    book.save(path)
    if cut:
        log.warning(
            "%d cells were cut to Excel's %s characters; the other formats keep them whole.", cut, f"{CELL_UNITS:,}"
        )


def _is_native(value: Any) -> bool:
    if isinstance(value, date | time):
        return getattr(value, "tzinfo", None) is None and getattr(value, "year", 1900) >= 1900
    if isinstance(value, int):
        return abs(value) < 10**DIGITS
    return isfinite(value) if isinstance(value, float) else value is None or isinstance(value, timedelta)
