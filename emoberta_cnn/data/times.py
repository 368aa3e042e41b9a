"""Times as people spell them, as numbers to sort by."""

import re
from datetime import UTC, datetime
from functools import lru_cache
from math import nan

NUMERIC_DATE = re.compile(r"(\d{1,2})[/.-] ?(\d{1,2})[/.-] ?(\d{4}|\d{2})\.?")
CLOCK = re.compile(
    r"(?<![\d:+])\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]\.? ?m\b\.?)?(?: ?(?:Z|UTC|GMT|[+-]\d\d:?\d\d))?", re.I
)
ELAPSED = re.compile(r"(?:(\d+):)?(\d+):(\d\d(?:[.,]\d+)?)")
EPOCH = datetime(1970, 1, 1)


def seconds(value: str) -> tuple[float, float]:
    """The time if the day comes first, and if the month does. A reading that is impossible gives NaN."""
    value = " ".join(value.split())
    if match := ELAPSED.fullmatch(value):
        total = 3600 * int(match[1] or 0) + 60 * int(match[2]) + float(match[3].replace(",", "."))
        return total, total
    if re.fullmatch(r"\d+(?:[.,]\d+)?", value):
        return (float(value.replace(",", ".")),) * 2
    try:
        return (_stamp(datetime.fromisoformat(value)),) * 2
    except ValueError:
        clock = CLOCK.search(value[:100])
    date = value.replace(clock[0], " ") if clock else value
    day_first, month_first = _date(date.strip(" ,").removesuffix("T").removesuffix(" at"))
    hour = _parsed(re.sub(r"\.? ?m\b\.?", "m", clock[0].lower()).upper()) if clock else 0
    return day_first + hour, month_first + hour


@lru_cache(maxsize=4096)
def _date(text: str) -> tuple[float, float]:
    if match := NUMERIC_DATE.fullmatch(text):
        first, second, year = map(int, match.groups())
        return _day(year, second, first), _day(year, first, second)
    return (_parsed(text) if text else 0,) * 2


def _day(year: int, month: int, day: int) -> float:
    try:
        return _stamp(datetime(year + 2000 * (year < 100), month, day))
    except ValueError:
        return nan


@lru_cache(maxsize=200_000)
def _parsed(text: str) -> float:
    from dateutil.parser import parse

    try:
        return _stamp(parse(text[:100], default=EPOCH, tzinfos=lambda _, offset: offset))
    except (ValueError, OverflowError):
        return nan


def _stamp(moment: datetime) -> float:
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
