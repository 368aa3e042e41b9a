"""When each turn was said, for the page."""

from math import isfinite

from emoberta_cnn.data.columns import DATES, called, key_of, plain
from emoberta_cnn.data.options import ReadOptions
from emoberta_cnn.data.source import Source
from emoberta_cnn.data.times import CLOCK_TIME, Moment, read_time
from emoberta_cnn.errors import log


def turn_times(source: Source, options: ReadOptions) -> list[int | str | None]:
    """For each row, Unix time if its day is known, or else its time as the input has it."""
    cells = _cells(source, options)
    moments = {cell: read_time(*cell) for cell in set(cells) if any(cell)}
    dated = {cell: own for cell, own in moments.items() if own.is_dated is not False and any(map(isfinite, own.days))}
    reading = _day_reading(list(dated.values()), options.date_order)

    def time(cell: tuple[str, str]) -> int | str | None:
        own = dated.get(cell)
        if own and reading is not None and isfinite(instant := own.days[reading] + own.times[CLOCK_TIME]):
            return int(instant)
        return " ".join(reversed(cell)).strip()[:40] or None

    return list(map(time, cells))


def _cells(source: Source, options: ReadOptions) -> list[tuple[str, str]]:
    """Each row's time and date. Where turn numbers give the order, the reader has not looked for these columns."""
    columns, named = source.columns, options.time_column
    time = source.roles.time or (called(columns, [plain(named)]) if named else key_of(columns, "time"))
    if not time:
        return [("", "")] * len(source)
    date = None if plain(time) in DATES else called(columns, DATES)
    cells, day = [], ""
    for record in source.records:
        clock, own_day = ("" if cell is None else str(cell).strip() for cell in map(record.get, (time, date)))
        day = own_day or day  # a sheet may give it only on each day's first row
        cells.append((clock, day if clock else own_day))
    return cells


def _day_reading(moments: list[Moment], date_order: str | None) -> int | None:
    """Which of a `Moment`'s days to take. None if the dates leave it open."""
    if date_order:
        return ("dmy", "mdy").index(date_order)
    fitting = [reading for reading in (0, 1) if all(isfinite(own.days[reading]) for own in moments)]
    if len(fitting) == 1 or all(own.days[0] == own.days[1] for own in moments):
        return fitting[0]
    log.info("The dates may have the day or the month first; with --date-order, the page shows trouble over time.")
    return None
