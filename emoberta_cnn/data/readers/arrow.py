"""Parquet files, and the Datasets and DataFrames of Python users."""

import json
from collections.abc import Iterable
from typing import Any

from emoberta_cnn.data.readers.file import File, Rows
from emoberta_cnn.errors import InputError

BATCH = 2048


def read_parquet(file: File) -> Rows:
    import pyarrow
    from pyarrow import parquet

    try:
        table = parquet.ParquetFile(file.path, buffer_size=2**20, pre_buffer=False)
    except pyarrow.ArrowInvalid as error:
        raise InputError(f"{file.name} is not a Parquet file") from error
    return _typed(table.schema_arrow, table.iter_batches(BATCH))


def read_object(data: Any) -> Rows:
    if hasattr(data, "itertuples"):  # a DataFrame
        names = list(map(str, data.columns))
        if len(set(names)) < len(names):
            raise InputError("the DataFrame has two columns of the same name")
        rows = data.astype(object).where(data.notna(), None).itertuples(index=False, name=None)
        return Rows((dict(zip(names, map(_native, row), strict=True)) for row in rows), markup=True)
    if hasattr(data, "features") and hasattr(data, "with_format"):  # a Dataset
        return _typed(data.features.arrow_schema, data.with_format("arrow").iter(BATCH))
    raise InputError(f"data must be a path, a corpus name, a DataFrame or a Dataset, not {type(data).__name__}")


def _native(cell: Any) -> Any:
    return cell.tolist() if hasattr(cell, "tolist") else cell


def _named(value: Any, names: dict[int, str]) -> Any:
    return list(map(names.get, value)) if isinstance(value, list) else names.get(value)


def _typed(schema: Any, batches: Iterable[Any]) -> Rows:
    """A `ClassLabel` column, or a list of them, gives its names, not its numbers."""
    features = json.loads((schema.metadata or {}).get(b"huggingface", "{}")).get("info", {}).get("features", {})
    inner = {name: each.get("feature", each) for name, each in features.items() if isinstance(each, dict)}
    classes = {name: dict(enumerate(each["names"])) for name, each in inner.items() if "names" in each}
    records = (
        record | {name: _named(record[name], names) for name, names in classes.items() if name in record}
        for batch in batches
        for record in batch.to_pylist()
    )
    return Rows(records, {column.name: column.type for column in schema if column.name not in classes}, markup=True)
