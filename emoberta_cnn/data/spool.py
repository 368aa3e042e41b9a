"""Rows kept in a private temporary file, so that a large input takes little memory."""

import pickle
import tempfile
from array import array
from collections.abc import Iterator
from contextlib import suppress
from typing import Any


class Spool:
    def __init__(self) -> None:
        self.file = tempfile.TemporaryFile()  # noqa: SIM115
        self.offsets = array("q", [0])

    def close(self) -> None:
        with suppress(OSError):  # on a full disk, closing tries once more to write rows that nobody will read
            self.file.close()

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def append(self, record: Any) -> None:
        self.offsets.append(self.offsets[-1] + self.file.write(pickle.dumps(record)))

    def __getitem__(self, row: int) -> Any:
        self.file.seek(self.offsets[row])
        return pickle.loads(self.file.read(self.offsets[row + 1] - self.offsets[row]))

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(len(self)))
