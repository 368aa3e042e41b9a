"""Tells a transcript of a shape that we do not know from a file of lone lines."""

import re
from collections.abc import Sequence

CLOCK = r"\d{1,2}(?::| ?h ?)\d\d"
DATE = r"\d{1,4}[./-]\d\d?[./-]\d{2,4}"
NAME = r"[^\W\d][\w.'-]{0,24}(?: [^\Wa-z][\w.'-]{0,24}){0,3}"
STAMP = re.compile(
    rf"\W{{0,3}}(?:{CLOCK}|\d{{10}}\b)"  # opens the line
    rf"|.{{0,50}}?(?:[\[(][^\[\]()]{{0,25}}{CLOCK}[^\[\]()]{{0,12}}[\])]|{DATE}\D{{1,8}}\d\d?[:.h]\d\d|\d:\d\d:\d\d)"
)
NAMED = re.compile(
    rf"[<\[(*_]{{1,2}}({NAME})[>\])*_]"
    rf"|({NAME})(?: ?[>|\t\uff1a\u00bb]|: | [-\u2013\u2014=]{{1,2}}>? |\W.{{0,20}}{CLOCK}.{{0,3}}$)"
)
LONE_NAME = re.compile(NAME)


def repeated_shape(lines: Sequence[str]) -> str | None:
    """One of the lines, if many of them repeat a stamp or a few names."""
    stamped = [line for line in lines if STAMP.match(line)]
    opening = sum(not line[0].isalpha() for line in stamped)
    if (len(stamped) > 1 and 3 * len(stamped) >= len(lines) + 1) or (opening > 2 and 10 * opening >= len(lines)):
        return stamped[0]
    named = [(match[1] or match[2], line) for line in lines if (match := NAMED.match(line[:200]))]
    names = [name for name, _ in named if not name.islower() or len(named) == len(lines)]
    if 2 * len(names) >= len(lines) and _take_turns(names):
        return named[0][1]
    heads, texts = lines[::2], lines[1::2]
    if all(LONE_NAME.fullmatch(line) and line[0].isupper() and line[-1].isalnum() for line in heads):
        return heads[0] if _take_turns(heads) and not all(map(LONE_NAME.fullmatch, texts)) else None
    return None


def _take_turns(names: Sequence[str]) -> bool:
    return 1 < len(set(names)) <= 0.7 * len(names)
