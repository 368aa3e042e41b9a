"""Conversations made of rows that name the row which they answer."""

import re
from collections.abc import Iterable
from typing import Any

from emoberta_cnn.data.cells import cell_text

# Reddit writes a kind before a parent's id, and pandas writes whole numbers beside blanks as 7.0.
DECORATION = re.compile(r"^t\d_|\.0$")


class Threads:
    def __init__(self, records: Iterable[dict[str, Any]], id_column: str, reply_column: str) -> None:
        self.ids: list[str] = []
        self.parents: dict[str, str] = {}
        for row, record in enumerate(records, 1):
            own, parent = (
                DECORATION.sub("", cell_text(record.get(each), each).strip()) for each in (id_column, reply_column)
            )
            self.ids.append(own or f"row {row}")
            self.parents[self.ids[-1]] = parent
        nobody = {"0", "-1", "NA", "NULL", "None", "nan", "null"} - self.parents.keys()
        self.parents = {own: "" if parent in nobody else parent for own, parent in self.parents.items()}
        self.places: dict[str, tuple[str, int]] = {}

    @property
    def are_usual(self) -> bool:
        """In a chat, a few messages quote another and the rest name none. Those are not a conversation each."""
        return 3 * sum(parent in self.parents for parent in self.parents.values()) >= len(self.ids)

    def place(self, row: int) -> tuple[str, int]:
        """The id that opens the row's thread, and how many replies lie between."""
        key = self.ids[row]
        path: dict[str, None] = {}
        while key not in self.places and key not in path and self.parents.get(key):
            path[key] = None
            key = self.parents[key]
        root, depth = self.places.get(key, (key, 0))
        for steps, each in enumerate(reversed(path), 1):
            self.places[each] = root, depth + steps
        return root, depth + len(path)
