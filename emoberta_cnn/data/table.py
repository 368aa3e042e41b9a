"""The one table shape: a row per turn, each conversation's rows adjacent and in order."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import groupby
from typing import Any

from datasets import Dataset, Features, Value

from emoberta_cnn.data.labels import normal_label
from tokenization_emoberta_cnn import Turn

COLUMNS = ("conversation", "speaker", "text", "label")
Record = dict[str, Any]
Splits = dict[str, Dataset]


def make_table(rows: Iterable[Mapping[str, Any]], extra: Collection[str] = ()) -> Dataset:
    """All columns are strings. An unlabelled turn, and any blank one, has the label None."""
    columns: dict[str, list[Any]] = {name: [] for name in (*COLUMNS, *extra)}
    for row in rows:
        for name, values in columns.items():
            values.append(row.get(name))
        if not row["text"].strip():
            columns["label"][-1] = None
    return Dataset.from_dict(columns, Features({name: Value("string") for name in columns}))


def extra_columns(table: Dataset) -> list[str]:
    return [name for name in table.column_names if name not in COLUMNS]


def column(table: Dataset, name: str) -> list[Any]:
    return table.select_columns([name]).to_dict()[name]


def conversations(table: Dataset) -> Iterator[list[Record]]:
    for _, rows in groupby(table.to_list(), key=lambda row: row["conversation"]):
        yield list(rows)


def from_conversations(groups: Iterable[list[Record]], like: Dataset) -> Dataset:
    return make_table((row for rows in groups for row in rows), extra_columns(like))


def turns(table: Dataset, labelled_only: bool = False) -> Iterator[Turn]:
    """With `labelled_only`, the other turns are just context."""
    for row, (conversation, speaker, text, label) in enumerate(zip(*(column(table, n) for n in COLUMNS), strict=True)):
        yield Turn(None if labelled_only and label is None else row, conversation, speaker, text)


def label_names(table: Dataset) -> list[str]:
    return sorted(set(column(table, "label")) - {None})


def map_labels(table: Dataset, mapping: Mapping[str, str | None]) -> Dataset:
    """Rename labels. One that maps to nothing leaves its turns as context."""
    if not mapping:
        return table
    names = {normal_label(old): normal_label(new) for old, new in mapping.items()}
    rows = (row | {"label": names.get(row["label"], row["label"])} for row in table.to_list())
    return make_table(rows, extra_columns(table))
