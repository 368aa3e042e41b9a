"""Groups rows into conversations and puts each in order."""

from array import array
from math import isfinite, nan

import numpy as np

from emoberta_cnn.data.columns import Roles
from emoberta_cnn.data.times import seconds
from emoberta_cnn.errors import InputError, log


class Ordering:
    """Takes each row's conversation and its turn number or time, in file order."""

    def __init__(self, roles: Roles, date_order: str | None) -> None:
        self.roles = roles
        self.readings = {"dmy": [0], "mdy": [1], None: [0, 1]}[date_order]
        self.numbers: dict[str | int, int] = {}
        self.codes = array("q")
        self.keys = array("d")  # two a row: day first, month first
        self.last_keys: dict[int, tuple[float, float]] = {}
        self.strays = 0

    def add(self, conversation: str | None, place: str) -> None:
        """A row with no conversation stands alone. One with no place follows its conversation's previous row."""
        code = self.numbers.setdefault(conversation or len(self.codes), len(self.numbers))
        self.strays += conversation == ""
        self.codes.append(code)
        if self.roles.turn or self.roles.time:
            if place and conversation:
                self.last_keys[code] = self._key(place)
            self.keys.extend(self.last_keys.get(code, (-np.inf, -np.inf)))

    def finish(self) -> tuple[np.ndarray, np.ndarray]:
        """Each row's conversation number, and the rows in reading order."""
        codes, keys = np.array(self.codes), np.array(self.keys).reshape(-1, 2)
        if self.strays:
            log.warning("%d rows have no %r; each stands alone.", self.strays, self.roles.conversation)
        if not len(keys):
            return codes, np.argsort(codes, kind="stable")
        orders = [np.lexsort((keys[:, reading], codes)) for reading in self.readings]
        if not np.array_equal(orders[0], orders[-1]):
            raise InputError(
                f"the dates in {self.roles.date or self.roles.time!r} give one order if the day comes first and "
                "another if the month does; choose with --date-order dmy or mdy"
            )
        if self.roles.turn and not self.roles.conversation and self.roles.speaker and _restarts(keys[:, 0]):
            raise InputError(
                f"the numbers in {self.roles.turn!r} start again, so this looks like several conversations; "
                "give --conversation-column, or --turn-column none"
            )
        return codes, orders[0]

    def _key(self, place: str) -> tuple[float, float]:
        key = (_number(place),) * 2 if self.roles.turn else seconds(place)
        self.readings = [reading for reading in self.readings if isfinite(key[reading])]
        if not self.readings:
            role, kind = ("turn", "number") if self.roles.turn else ("time", "time that fits the others")
            raise InputError(
                f"row {len(self.codes)}: {place[:40]!r} in {getattr(self.roles, role)!r} is not a {kind}; "
                f"mend it, or keep the file's order with --{role}-column none"
            )
        return key


def _number(text: str) -> float:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return nan


def _restarts(keys: np.ndarray) -> bool:
    lowest = np.flatnonzero(keys == keys.min())
    return bool((np.diff(lowest) > 1).any())
