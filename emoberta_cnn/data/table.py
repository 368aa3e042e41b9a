"""The one table shape: a row per turn, each conversation's rows adjacent and in order."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import groupby
from typing import Any

from datasets import Dataset, Features, Value

from emoberta_cnn.data import limits
from emoberta_cnn.data.labels import WEIGHTS, is_several, label_weights, normal_label, several_labels, weighted_label
from emoberta_cnn.data.languages import main_languages, turn_languages
from emoberta_cnn.errors import InputError
from tokenization_emoberta_cnn import Turn

COLUMNS = ("conversation", "speaker", "text", "label")
PROVENANCE = ("method", "source_conversation", "source_turn", "source_text")  # columns of an augmented table
SAMPLED_AWAY = "sampled away"  # the `method` of a turn that balancing left as context
type Record = dict[str, Any]
type Splits = dict[str, Dataset]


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


def table_languages(table: Dataset) -> list[str]:
    return main_languages(language for _, language in turn_languages(turns(table)))


def _stored_weights(table: Dataset) -> list[str | None]:
    return column(table, WEIGHTS) if WEIGHTS in table.column_names else [None] * len(table)


def turn_weights(table: Dataset) -> Iterator[dict[str, float]]:
    """Each turn's labels with their weights: one label of weight 1, unless the table says more."""
    return map(label_weights, column(table, "label"), _stored_weights(table), strict=True)


def is_multi_label(table: Dataset) -> bool:
    return any(map(is_several, _stored_weights(table)))


def label_names(table: Dataset) -> list[str]:
    return sorted({label for weights in turn_weights(table) for label in weights})


def labelled_rows(table: Dataset) -> list[int]:
    return [row for row, label in enumerate(column(table, "label")) if label is not None]


def label_counts(table: Dataset) -> dict[str, int]:
    return dict(sorted(Counter(filter(None, column(table, "label"))).items()))


def is_copy(table: Dataset) -> list[bool]:
    """Which rows augmentation added."""
    augmented = "source_conversation" in table.column_names
    return list(map(bool, column(table, "source_conversation"))) if augmented else [False] * len(table)


def is_spare(table: Dataset) -> list[bool]:
    """Which rows balancing left as mere context: those around a copy, and those that it sampled away."""
    methods = column(table, "method") if "method" in table.column_names else [None] * len(table)
    rows = zip(column(table, "label"), is_copy(table), methods, strict=True)
    return [label is None and (copy or method == SAMPLED_AWAY) for label, copy, method in rows]


def without_copies(table: Dataset) -> Dataset:
    copies = is_copy(table)
    return table.select([row for row, copy in enumerate(copies) if not copy]) if any(copies) else table


def shared_votes(table: Dataset) -> Dataset:
    """Multi-label data as one label a turn. Its labels weigh the same, and a turn with none becomes context."""
    rows = zip(table.to_list(), turn_weights(table), strict=True)
    return make_table((row | weighted_label(weights) for row, weights in rows), {*extra_columns(table), WEIGHTS})


def map_labels(table: Dataset, mapping: Mapping[str, str | None]) -> Dataset:
    """The table with the labels to train or score on. One that maps to nothing leaves its turns as context."""
    mapped = _rename_labels(table, mapping) if mapping else table
    if len(names := label_names(mapped)) > limits.LABELS:
        raise InputError(
            f"the data has {len(names):,} different labels, such as {names[0][:40]!r}, and the limit is "
            f"{limits.LABELS:,}; name the right column with --label-column, or merge labels"
        )
    return mapped


def _rename_labels(table: Dataset, mapping: Mapping[str, str | None]) -> Dataset:
    names = {normal_label(old): normal_label(new) for old, new in mapping.items()}

    def renamed(record: Record) -> Record:
        totals: Any = Counter()
        for label, weight in label_weights(record["label"], record.get(WEIGHTS)).items():
            if name := names.get(label, label):
                totals[name] += weight
        several = record["label"] and is_several(record.get(WEIGHTS))
        return record | (several_labels(totals) if several else weighted_label(totals))

    return make_table(map(renamed, table.to_list()), extra_columns(table))
