"""Groups rows into conversations and puts each in order."""

from array import array
from math import inf, isfinite, nan

import numpy as np

from emoberta_cnn.data.columns import Roles
from emoberta_cnn.data.times import CLOCK_TIME, ELAPSED_TIME, Moment, read_time
from emoberta_cnn.errors import InputError, log

DAYS, TIMES = 2, 3  # the readings of a date and of a time that a `Moment` has
SECOND_HOUR = 2 * 3600


class Ordering:
    """Takes each row's conversation and its turn number or time, in file order.

    A column is read in one way throughout, so each value rules out the readings that it does not fit.
    """

    def __init__(self, roles: Roles, date_order: str | None) -> None:
        self.roles = roles
        self.day_readings = {"dmy": [0], "mdy": [1], None: [0, 1]}[date_order]
        self.time_readings = list(range(TIMES))
        self.is_dated: bool | None = None
        self.last_date = ""
        self.numbers: dict[str | int, int] = {}
        self.codes, self.depths = array("q"), array("q")
        self.keys = array("d")  # a row's days, then its times
        self.last_keys: dict[int, tuple[float, ...]] = {}
        self.last_dates: dict[int, str] = {}
        self.strays = 0

    def add(self, conversation: str | None, place: str, date: str = "", depth: int = 0) -> None:
        """A row with no conversation stands alone. One with no place follows its conversation's previous row."""
        code = self.numbers.setdefault(conversation or len(self.codes), len(self.numbers))
        self.strays += conversation == ""
        self.codes.append(code)
        self.depths.append(depth)
        if self.roles.turn or self.roles.time:
            self.last_date = date or self.last_date  # a sheet may give it only on each day's first row
            if conversation and (place or (date and date != self.last_dates.get(code))):
                self.last_dates[code] = date
                self.last_keys[code] = self._key(place)
            self.keys.extend(self.last_keys.get(code, (-inf,) * (DAYS + TIMES)))

    def finish(self) -> tuple[np.ndarray, np.ndarray]:
        """Each row's conversation number, and the rows in reading order."""
        codes, depths, keys = np.array(self.codes), np.array(self.depths), np.array(self.keys).reshape(-1, DAYS + TIMES)
        if self.strays:
            log.warning("%d rows have no %r; each stands alone.", self.strays, self.roles.conversation)
        unsorted = np.lexsort((depths, codes))
        if not len(keys):
            return codes, unsorted

        def order(day: int, time: int) -> np.ndarray:
            return np.lexsort((depths, keys[:, day] + keys[:, DAYS + time], codes))

        time = self.time_readings[0]
        if {CLOCK_TIME, ELAPSED_TIME} <= set(self.time_readings) and _may_be_elapsed(keys):
            clock, elapsed = (order(self.day_readings[0], each) for each in (CLOCK_TIME, ELAPSED_TIME))
            if not np.array_equal(clock, elapsed) and not np.array_equal(clock, unsorted):
                time = ELAPSED_TIME
                if not np.array_equal(elapsed, unsorted):
                    raise InputError(
                        f"a time such as 10:30 in {self.roles.time!r} gives one order as hours and another as minutes; "
                        "write each with hours and seconds, or keep the file's order with --time-column none"
                    )
        orders = [order(day, time) for day in self.day_readings]
        if not np.array_equal(orders[0], orders[-1]):
            raise InputError(
                f"the dates in {self.roles.date or self.roles.time!r} give one order if the day comes first and "
                "another if the month does; choose with --date-order dmy or mdy"
            )
        if self.roles.turn and not self.roles.conversation and self.roles.speaker and _restarts(keys[:, DAYS]):
            raise InputError(
                f"the numbers in {self.roles.turn!r} start again, so this looks like several conversations; "
                "give --conversation-column, or --turn-column none"
            )
        return codes, orders[0]

    def _key(self, place: str) -> tuple[float, ...]:
        moment = (
            Moment((0, 0), (_number(place),) * TIMES, None) if self.roles.turn else read_time(place, self.last_date)
        )
        self.day_readings = [reading for reading in self.day_readings if isfinite(moment.days[reading])]
        self.time_readings = [reading for reading in self.time_readings if isfinite(moment.times[reading])]
        self.is_dated = moment.is_dated if self.is_dated is None else self.is_dated
        if not (self.day_readings and self.time_readings and moment.is_dated in (None, self.is_dated)):
            role, kind = ("turn", "number") if self.roles.turn else ("time", "time that fits the others")
            shown = f"{self.last_date} {place}".strip()[:60]
            raise InputError(
                f"{shown!r} in {getattr(self.roles, role)!r} is not a {kind}; "
                f"mend it, or keep the file's order with --{role}-column none"
            )
        return *moment.days, *moment.times


def _number(text: str) -> float:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return nan


def _may_be_elapsed(keys: np.ndarray) -> bool:
    """A recording's 59:30 is followed by 1:00:10. Beside 09:15:20, a 10:30 is the time of day."""
    clock, elapsed = keys[:, DAYS + CLOCK_TIME], keys[:, DAYS + ELAPSED_TIME]
    with_hours = clock[(clock == elapsed) & (clock > 0)]
    return bool(len(with_hours)) and with_hours.min() < SECOND_HOUR


def _restarts(keys: np.ndarray) -> bool:
    lowest = np.flatnonzero(keys == keys.min())
    return bool((np.diff(lowest) > 1).any())
