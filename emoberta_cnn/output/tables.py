"""Rows out, as CSV, Excel, JSON Lines or Parquet."""

import csv
import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import batched, chain
from math import isfinite
from pathlib import Path
from typing import Any, TextIO

from emoberta_cnn.errors import InputError, log
from emoberta_cnn.files import staged
from emoberta_cnn.output import workbook

SUFFIXES = (".csv", ".xlsx", ".jsonl", ".parquet")
FORMULA = re.compile(r"(?!-\d+(?:[.,]\d+)?\Z)(?:\s*[=+\-@]|[\t\r])")  # a negative number is no formula
GROUP_ROWS = 10_000


@dataclass
class Table:
    """`rows` gives the rows afresh each time, since Parquet needs two passes."""

    columns: Sequence[str]
    rows: Callable[[], Iterator[list[Any]]]
    types: Mapping[str, Any] = field(default_factory=dict)


def check_suffix(path: Path, allowed: Sequence[str] = SUFFIXES) -> None:
    if path.suffix.lower() not in allowed or path.is_dir():
        raise InputError(f"{path} must be a file whose name ends in {', '.join(allowed)}")


def check_rows(path: Path | None, count: int) -> None:
    if path and path.suffix.lower() == ".xlsx" and count > workbook.ROWS:
        raise InputError(f"a worksheet holds up to {workbook.ROWS:,} rows; write .csv or .parquet instead")


def write_table(table: Table, path: Path) -> None:
    suffix = path.suffix.lower()
    with staged(path) as draft:
        if suffix == ".parquet":
            _write_parquet(table, draft)
        elif suffix == ".xlsx":
            rows = chain([table.columns], table.rows())
            workbook.write(([_well_formed(_flat(cell)) for cell in row] for row in rows), draft)
        else:
            # Without a byte-order mark, Excel on Windows reads CSV in the system's old code page.
            encoding, write = ("utf-8-sig", write_csv) if suffix == ".csv" else ("utf-8", write_jsonl)
            with draft.open("w", encoding=encoding, errors="backslashreplace", newline="") as file:
                write(table, file)


def write_csv(table: Table, file: TextIO) -> None:
    writer = csv.writer(file)
    writer.writerow(map(_csv_cell, table.columns))
    writer.writerows(map(_csv_cell, row) for row in table.rows())


def write_jsonl(table: Table, file: TextIO) -> None:
    for row in table.rows():
        file.write(_as_json(dict(zip(table.columns, row, strict=True))) + "\n")


def _throughout(change: Callable[[Any], Any], cell: Any) -> Any:
    if isinstance(cell, dict):
        return {change(key): _throughout(change, each) for key, each in cell.items()}
    return [_throughout(change, each) for each in cell] if isinstance(cell, list | tuple) else change(cell)


def _finite(value: Any) -> Any:
    return None if isinstance(value, float) and not isfinite(value) else value


def _well_formed(value: Any) -> Any:
    """Half an emoji, which JSON can hold and UTF-8 cannot, is written as its escape."""
    return value.encode(errors="backslashreplace").decode() if isinstance(value, str) and not value.isascii() else value


def _as_json(cell: Any) -> str:
    try:
        return json.dumps(cell, ensure_ascii=False, allow_nan=False, default=_as_text)
    except ValueError:
        return json.dumps(_throughout(_finite, cell), ensure_ascii=False, default=_as_text)


def _flat(cell: Any) -> Any:
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    return _as_json(cell) if isinstance(cell, dict | list) else cell


def _as_text(cell: Any) -> str | None:
    return None if cell is None else str(_flat(cell))


def _csv_cell(cell: Any) -> Any:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    cell = _flat(cell)
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell


def _groups(table: Table) -> Iterator[dict[str, Sequence[Any]]]:
    for group in batched(table.rows(), GROUP_ROWS, strict=False):
        yield dict(zip(table.columns, zip(*group, strict=True), strict=True))


def _array(values: Sequence[Any], kind: Any = None) -> Any:
    import pyarrow as pa

    try:
        return pa.array(values, kind)
    except UnicodeError:
        return pa.array(_throughout(_well_formed, values), kind)


def _infer_types(table: Table) -> dict[str, Any]:
    """Each column's Arrow type, or None where its values have no one type."""
    import pyarrow as pa

    types = {name: table.types.get(name, pa.null()) for name in table.columns}
    long_numbers = set()
    for group in _groups(table):
        for name, values in group.items():
            if name not in table.types and types[name] is not None:
                try:
                    schemas = [pa.schema([("", kind)]) for kind in (types[name], _array(values).type)]
                    types[name] = pa.unify_schemas(schemas, promote_options="permissive").field(0).type
                except pa.ArrowException, OverflowError:
                    types[name] = None
            if name not in table.types and any(type(value) is int and abs(value) > 2**53 for value in values):
                long_numbers.add(name)
    types |= {name: None for name in long_numbers if types[name] == pa.float64()}  # it would round them
    return {name: None if "struct<>" in str(kind) else kind for name, kind in types.items()}


def _write_parquet(table: Table, path: Path) -> None:
    import pyarrow as pa
    from pyarrow import parquet

    types = _infer_types(table)
    mixed = [name for name, kind in types.items() if kind is None]
    if mixed:
        log.warning("Parquet needs one type a column, so these are written as text: %s.", ", ".join(mixed))
    schema = pa.schema([(_well_formed(name), pa.string() if kind is None else kind) for name, kind in types.items()])
    with parquet.ParquetWriter(path, schema) as writer:
        for group in _groups(table):
            columns = group | {name: list(map(_as_text, group[name])) for name in mixed}
            writer.write_table(pa.table(list(map(_array, columns.values(), schema.types, strict=True)), schema=schema))
