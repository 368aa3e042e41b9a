"""A turn's labels as users give them: a name, a list of names, or a column for each label."""

import json
from collections.abc import Iterable
from contextlib import suppress
from math import inf
from typing import Any

from emoberta_cnn.data.cells import cell_text
from emoberta_cnn.data.columns import Roles
from emoberta_cnn.data.labels import WEIGHTS, normal_label, several_labels, weighted_label
from emoberta_cnn.errors import InputError

type Record = dict[str, Any]
TRUTHS = {"true": "1", "false": "0"}


class LabelReader:
    """The data is multi-label if a list holds other than one name, or if 0/1 columns mark several on some turn.

    Any other numbers in a column for each label are votes or probabilities.
    """

    def __init__(self, roles: Roles, records: Iterable[Record]) -> None:
        self.roles, self.several = roles, False
        if roles.label_columns:
            lines = {tuple(self._weights(row, record).values()) for row, record in enumerate(records)}
            self.several = all(set(line) <= {0, 1} for line in lines) and any(sum(line) > 1 for line in lines)
        elif roles.label and not roles.weights:
            lists = (_as_list(record.get(roles.label)) for record in records)
            self.several = any(names is not None and len(names) != 1 for names in lists)

    @property
    def extra_columns(self) -> tuple[str, ...]:
        return (WEIGHTS,) if self.several or self.roles.label_columns or self.roles.weights else ()

    def read(self, row: int, record: Record) -> Record:
        """The label columns of the turn table."""
        roles = self.roles
        if roles.label_columns:
            weights = self._weights(row, record)
            if self.several and any(cell_text(record.get(name), name).strip() for name in roles.label_columns):
                return several_labels(label for label, weight in weights.items() if weight)
            return weighted_label(weights)
        value = record.get(roles.label) if roles.label else None
        listed = _as_list(value)
        cells = [value] if listed is None else listed
        if any(isinstance(cell, list | dict) for cell in cells):
            raise InputError(f"row {row + 1}: {roles.label!r} must hold a label or a list of labels")
        names = [name for cell in cells if (name := normal_label(cell_text(cell, roles.label)))]
        if self.several and (names or listed is not None):
            return several_labels(names)
        return {"label": names[0] if names else None, WEIGHTS: record.get(roles.weights or "") or None}

    def _weights(self, row: int, record: Record) -> dict[str, float]:
        return {label: _weight(row, name, record.get(name)) for name, label in self.roles.label_columns.items()}


def _as_list(value: Any) -> list[Any] | None:
    """A CSV cell holds a list as JSON, or as Python prints it."""
    if isinstance(value, str) and value.startswith("[") and value.endswith("]"):
        with suppress(ValueError, RecursionError):
            return json.loads(value if '"' in value else value.replace("'", '"'))
    return value if isinstance(value, list) else None


def _weight(row: int, column: str, value: Any) -> float:
    cell = cell_text(value, column).strip()
    with suppress(ValueError):
        number = TRUTHS.get(cell.lower(), cell).removesuffix("%").replace(",", ".")
        weight = float(number or 0) / (100 if cell.endswith("%") else 1)
        if 0 <= weight < inf:
            return weight
    raise InputError(f"row {row + 1}: {cell[:40]!r} in {column!r} is not a number of votes or a probability")
