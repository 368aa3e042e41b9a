"""Rows out, as CSV, JSON Lines or Parquet."""

import csv
import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from math import isfinite
from pathlib import Path
from typing import Any, TextIO

from emoberta_cnn.errors import InputError, log
from emoberta_cnn.files import staged

SUFFIXES = (".csv", ".jsonl", ".parquet")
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


def write_table(table: Table, path: Path) -> None:
    with staged(path) as draft:
        if path.suffix.lower() == ".parquet":
            _write_parquet(table, draft)
            return
        with draft.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
            (write_csv if path.suffix.lower() == ".csv" else write_jsonl)(table, file)


def write_csv(table: Table, file: TextIO) -> None:
    writer = csv.writer(file)
    writer.writerow(map(_csv_cell, table.columns))
    writer.writerows(map(_csv_cell, row) for row in table.rows())


def write_jsonl(table: Table, file: TextIO) -> None:
    encode = json.JSONEncoder(ensure_ascii=False, default=str).encode
    for row in table.rows():
        cells = (None if type(cell) is float and not isfinite(cell) else cell for cell in row)
        file.write(encode(dict(zip(table.columns, cells, strict=True))) + "\n")


def _as_text(cell: Any) -> str | None:
    if isinstance(cell, dict | list):
        return json.dumps(cell, ensure_ascii=False, default=str)
    return None if cell is None else str(cell)


def _csv_cell(cell: Any) -> Any:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    if isinstance(cell, str):
        return f"'{cell}" if FORMULA.match(cell) else cell
    return _as_text(cell) if isinstance(cell, dict | list) else cell


def _groups(table: Table) -> Iterator[dict[str, Sequence[Any]]]:
    rows = table.rows()
    while group := list(islice(rows, GROUP_ROWS)):
        yield dict(zip(table.columns, zip(*group, strict=True), strict=True))


def _infer_types(table: Table) -> dict[str, Any]:
    """Each column's Arrow type, or None where its values have no one type."""
    import pyarrow as pa

    types = {name: table.types.get(name, pa.null()) for name in table.columns}
    for group in _groups(table):
        for name, values in group.items():
            if name not in table.types and types[name] is not None:
                try:
                    schemas = [pa.schema([(name, kind)]) for kind in (types[name], pa.array(values).type)]
                    types[name] = pa.unify_schemas(schemas, promote_options="permissive").field(0).type
                except (pa.ArrowException, OverflowError):
                    types[name] = None
    return {name: None if "struct<>" in str(kind) else kind for name, kind in types.items()}


def _write_parquet(table: Table, path: Path) -> None:
    import pyarrow as pa
    from pyarrow import parquet

    types = _infer_types(table)
    mixed = [name for name, kind in types.items() if kind is None]
    if mixed:
        log.warning("Parquet needs one type a column, so these are written as text: %s.", ", ".join(mixed))
    schema = pa.schema({name: pa.string() if kind is None else kind for name, kind in types.items()})
    with parquet.ParquetWriter(path, schema) as writer:
        for group in _groups(table):
            writer.write_table(pa.table(group | {name: list(map(_as_text, group[name])) for name in mixed}, schema))
