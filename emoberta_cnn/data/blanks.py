"""Turns that come out blank. When most do, the text is probably somewhere else."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from emoberta_cnn.data.columns import Roles, quoted
from emoberta_cnn.errors import InputError

CALLS = ("tool_calls", "function_call")


class Blanks:
    def __init__(self, roles: Roles) -> None:
        self.roles = roles
        self.turns = self.blank = 0
        self.places: Counter[str] = Counter()  # the characters that blank turns have elsewhere
        self.taken = {roles.conversation, roles.speaker, roles.role, roles.time, roles.date, roles.label}

    def add(self, record: dict[str, Any], text: str) -> None:
        if text.strip():
            self.turns += 1
        elif not self._is_wordless(record):
            self.turns += 1
            self.blank += 1
            for column, value in record.items():
                is_own = column == self.roles.text and isinstance(value, str)
                if not (is_own or column in self.taken or column.startswith("conversation.")):
                    for place, words in _strings(quoted(column), value):
                        self.places[place] += len(words) if any(map(str.isalpha, words)) else 0

    def check(self, is_named: bool) -> None:
        """A user who names the column may know that it is mostly blank, as a survey's comments are."""
        places = [place for place, _ in (+self.places).most_common(3)]
        is_all = self.blank == self.turns
        if 2 * self.blank <= self.turns or not (is_all or (places and not is_named)):
            return
        message = f"{self.blank:,} of {self.turns:,} turns have no text in {self.roles.text!r}"
        if places:
            flag = f"--mapping 'text={places[0]}'" if "." in places[0] or "[" in places[0] else "--text-column"
            message += f"; it may be in {' or '.join(places)}. Say where with {flag}"
        raise InputError(message + ("" if is_all else f", or keep the blanks with --text-column {self.roles.text!r}"))

    def _is_wordless(self, record: dict[str, Any]) -> bool:
        """A call to a tool, its result and a picture have no text, and lack none."""
        parts = record.get(self.roles.text)
        kinds = (
            [part.get("type", "text") for part in parts if isinstance(part, dict)] if isinstance(parts, list) else []
        )
        return any(map(record.get, CALLS)) or (bool(kinds) and not any("text" in str(kind) for kind in kinds))


def _strings(place: str, value: Any, depth: int = 4) -> Iterator[tuple[str, str]]:
    """Each string within a value, with the JMESPath that leads to it."""
    if isinstance(value, str):
        yield place, value
    elif depth and isinstance(value, list):
        for item in value:
            yield from _strings(f"{place}[]", item, depth - 1)
    elif depth and isinstance(value, dict):
        for key, item in value.items():
            if key != "type":
                yield from _strings(f"{place}.{quoted(str(key))}", item, depth - 1)
