"""Times as people spell them, as numbers to sort by."""

import re
from datetime import UTC, datetime
from functools import lru_cache
from math import isnan, nan
from typing import NamedTuple

NUMERIC_DATE = re.compile(r"(\d{1,2})[/.-] ?(\d{1,2})[/.-] ?(\d{4}|\d{2})\.?")
CLOCK = re.compile(
    r"(?<![\d:+])\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]\.? ?m\b\.?)?(?: ?(?:Z|UTC|GMT|[+-]\d\d:?\d\d))?", re.I
)
ELAPSED = re.compile(r"(?:(\d+):)?(\d+):(\d\d(?:[.,]\d+)?)")
NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
EPOCH = datetime(1970, 1, 1)
DAY = 86_400
CLOCK_TIME, ELAPSED_TIME = 0, 1


class Moment(NamedTuple):
    """Each reading of a value, in seconds. One that is impossible is NaN."""

    days: tuple[float, ...]  # if the day comes first, and if the month does
    times: tuple[float, ...]  # as a time of day (10:30 has hours), as time elapsed (it has minutes), and as a number
    is_dated: bool | None  # None where it may stand beside values of either kind

    @property
    def instant(self) -> float:
        """NaN unless the value says its day beyond doubt."""
        days = {day for day in self.days if not isnan(day)}
        return days.pop() + self.times[CLOCK_TIME] if len(days) == 1 and self.is_dated is not False else nan


def read_time(value: str, date: str = "") -> Moment:
    """`date` is from a column of its own, and serves a value that has no date."""
    moment = _moment(" ".join(value[:100].split())) if value else Moment((0, 0), (0, 0, 0), False)
    if not date or moment.is_dated is not False:
        return moment
    day = _moment(" ".join(date[:100].split()))
    if day.is_dated:
        return Moment(day.days, moment.times, True)
    # A day's number, as a spreadsheet keeps it, or its Unix time
    start = day.instant // DAY * DAY if day.is_dated is None else day.times[-1] * DAY
    return Moment((start, start), moment.times, True)


def _moment(value: str) -> Moment:
    if match := ELAPSED.fullmatch(value):
        elapsed = 3600 * int(match[1] or 0) + 60 * int(match[2]) + float(match[3].replace(",", "."))
        clock = elapsed if match[1] else 60 * elapsed if int(match[2]) <= 24 and match[3].isdigit() else nan
        return Moment((0, 0), (clock, elapsed, nan), False)
    if NUMBER.fullmatch(value):
        number = float(value.replace(",", "."))
        # Unix time of this century, in any unit from seconds to nanoseconds
        unix = next((number / unit for unit in (1, 1e3, 1e6, 1e9) if 1e9 <= number / unit < 4e9), nan)
        return Moment((0, 0), (unix, unix, number), False if isnan(unix) else None)
    try:
        day, hour = divmod(_stamp(datetime.fromisoformat(value)), DAY)
        return Moment((day * DAY,) * 2, (hour, hour, hour), True)
    except ValueError:
        found = CLOCK.search(value)
    date = (value.replace(found[0], " ") if found else value).strip(" ,").removesuffix("T").removesuffix(" at")
    hour = _parsed(re.sub(r"\.? ?m\b\.?", "m", found[0].lower()).upper()) if found else 0
    return Moment(_date(date), (hour, hour, hour), True) if date else Moment((0, 0), (hour, nan, nan), False)


@lru_cache(maxsize=4096)
def _date(text: str) -> tuple[float, float]:
    if match := NUMERIC_DATE.fullmatch(text):
        first, second, year = map(int, match.groups())
        return _day(year, second, first), _day(year, first, second)
    return (_parsed(text),) * 2


def _day(year: int, month: int, day: int) -> float:
    try:
        return _stamp(datetime(year + 2000 * (year < 100), month, day))
    except ValueError:
        return nan


@lru_cache(maxsize=200_000)
def _parsed(text: str) -> float:
    from dateutil.parser import parse

    try:
        return _stamp(parse(text, default=EPOCH, tzinfos=lambda _, offset: offset))
    except ValueError, OverflowError:
        return nan


def _stamp(moment: datetime) -> float:
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
