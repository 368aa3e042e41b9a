"""Readers turn a file into rows. They leave it to `Source` to work out what the columns mean."""

import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from emoberta_cnn.data.options import FORMATS, ReadOptions
from emoberta_cnn.data.readers import arrow, delimited, excel, json_rows, messages, plain_text, subtitles, whatsapp
from emoberta_cnn.data.readers.text import Record, open_text
from emoberta_cnn.errors import InputError

READERS = {
    "csv": delimited.read,
    "tsv": delimited.read,
    "xlsx": excel.read,
    "json": json_rows.read,
    "jsonl": json_rows.read_lines,
    "whatsapp": whatsapp.read,
    "vtt": subtitles.read,
    "srt": subtitles.read,
    "text": plain_text.read,
}
SUFFIXES = {name: name for name in FORMATS} | {"ndjson": "jsonl", "xlsm": "xlsx", "pq": "parquet"}
UNREAD = {"xls": "save it as .xlsx", "ods": "save it as .xlsx", "zip": "unpack it", "gz": "unpack it"}
HEAD = 65_536  # characters looked at to tell a format


@dataclass
class Rows:
    records: Iterator[Record]
    types: dict[str, Any] = field(default_factory=dict)  # Arrow types of the columns, where the input has them


@contextmanager
def open_rows(data: Any, options: ReadOptions) -> Iterator[Rows]:
    with ExitStack() as stack:
        if isinstance(data, str) and data == "-":
            data = Path(stack.enter_context(tempfile.TemporaryDirectory()), "standard input")
            with data.open("wb") as copy:
                shutil.copyfileobj(sys.stdin.buffer, copy)
        if not isinstance(data, str | Path):
            records, types = arrow.read_object(data)
        elif (kind := options.format or _format(Path(data), options)) == "parquet":
            records, types = arrow.read_parquet(Path(data))
        else:
            records, types = READERS[kind](Path(data), options), {}
        yield Rows(messages.flatten(records), types)


def _format(path: Path, options: ReadOptions) -> str:
    """By the file's name or, for a name like chat.txt, by how it begins."""
    suffix = path.suffix.lower().lstrip(".")
    if suffix in UNREAD:
        raise InputError(f"cannot read {path.name}; {UNREAD[suffix]} first")
    if suffix in SUFFIXES:
        return SUFFIXES[suffix]
    with open_text(path, options) as file:
        head = file.read(HEAD).lstrip()
    if re.match(r'\{\s*"|\[\s*[\[{"]', head):
        return "json"
    if subtitles.START.match(head):
        return "vtt"
    if any(whatsapp.STAMP.match(line) for line in head.splitlines()[:5]):
        return "whatsapp"
    return "csv" if delimited.is_table(head, options) else "text"
