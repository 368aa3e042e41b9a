"""Transcripts of `Name: text` lines. A file without names is a text a line."""

import re
from collections.abc import Iterator
from pathlib import Path

from emoberta_cnn.data import limits
from emoberta_cnn.data.options import ReadOptions
from emoberta_cnn.data.readers.text import Record, read_whole
from emoberta_cnn.errors import InputError, log

NAMED = re.compile(r"(?:\[[\d:., /-]{4,30}\]\s*)?([^\s:,!?\"][^:!?\"]{0,49}?) ?:(?:\s+|$)")
TITLE_LINES = 3


def split_name(line: str) -> tuple[str | None, str]:
    """A name is a few words before a colon. "So here's the thing: ..." has none."""
    match = NAMED.match(line)
    words = match[1].split() if match else []
    if match and (len(words) <= 2 or (len(words) <= 5 and not words[-1].islower())):
        return match[1], line[match.end() :]
    return None, line


def read(path: Path, options: ReadOptions) -> Iterator[Record]:
    text = read_whole(path, options, limits.TRANSCRIPT_BYTES)
    if "\0" in text:
        raise InputError(f"{path.name} is not plain text; give --format or --encoding")
    lines = [line.strip() for line in text.split("\n") if line.strip()]
    parts = [split_name(line) for line in lines]
    starts = [index for index, (speaker, _) in enumerate(parts) if speaker]
    if not starts or starts[0] > TITLE_LINES or (len(starts) < 2 and len(lines) > 1) or 10 * len(starts) < len(lines):
        yield from ({"text": line} for line in lines)
        return
    if starts[0]:
        log.info("Passed over %d lines above the first speaker.", starts[0])
    for start, stop in zip(starts, [*starts[1:], len(lines)], strict=True):
        speaker, first = parts[start]
        yield {
            "conversation": path.stem,
            "speaker": speaker,
            "text": "\n".join([first, *lines[start + 1 : stop]]).strip(),
        }
