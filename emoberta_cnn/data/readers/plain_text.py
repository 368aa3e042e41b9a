"""Transcripts in plain text. A file that is no transcript is a text a line."""

import re
from collections.abc import Iterator

from emoberta_cnn.data import limits
from emoberta_cnn.data.readers.file import File, Record, Rows
from emoberta_cnn.data.readers.furniture import TOP_LINES, without_furniture
from emoberta_cnn.data.readers.shapes import NAMED, SHAPES, are_chat_roles, find_openings, split_turns
from emoberta_cnn.data.readers.unknown_shapes import repeated_shape
from emoberta_cnn.errors import InputError

TITLE_LINES = 3
SAMPLE_LINES = 2000  # looked at to tell the shape


def read(file: File) -> Rows:
    return read_text(file, file.read(limits.TRANSCRIPT_BYTES), "lines")


def read_lines(file: File) -> Rows:
    return Rows({"text": line} for line in _lines(file, file.read(limits.TRANSCRIPT_BYTES)))


def read_text(file: File, text: str, lone_format: str) -> Rows:
    """`lone_format` is the `--format` that reads this file as lone lines, if it is of no shape that we know."""
    lines = _lines(file, text)
    # Pandoc's Markdown has a backslash for each of Word's line breaks, and Teams puts one before a name.
    is_pandoc = "**\\\n" in text
    spoken = without_furniture(_lines(file, text.replace("**\\\n", "**").replace("\\\n", "\n")) if is_pandoc else lines)
    sample = "\n".join(spoken[:SAMPLE_LINES])
    counts = {shape: _count_turns(shape, sample) for shape in SHAPES.values()}
    shape = max(counts, key=counts.__getitem__)
    if counts[shape]:
        file.passed_over["lines that a meeting app added"] += len(lines) - len(spoken)
        return Rows(_turns(file, shape, "\n".join(spoken)))
    if lines and not file.options.format and (line := repeated_shape(lines[:SAMPLE_LINES])):
        raise InputError(
            f"{file.name} repeats a time or a name in an unknown shape, as in {line[:80]!r}; write the turns as "
            f"'Name: text', or give --format {lone_format} to label each line alone, as it stands"
        )
    return Rows({"text": line} for line in lines)


def _lines(file: File, text: str) -> list[str]:
    if "\0" in text:
        raise InputError(f"{file.name} is not plain text; give --format or --encoding")
    return [bare for line in text.split("\n") if (bare := line.lstrip("\ufeff").strip())]


def _count_turns(shape: re.Pattern[str], text: str) -> int:
    """Nought unless the text is a transcript of this shape. Prose has a few lines of most shapes by chance."""
    openings = find_openings(shape, text)
    if not openings:
        return 0
    count, lines, title = len(openings), text.count("\n") + 1, text.count("\n", 0, openings[0].start)
    names = {opening.speaker for opening in openings}
    is_chat = (1 < len(names) <= count / 2) or are_chat_roles(names)
    if shape is SHAPES["Name 0:01"]:  # as a timetable has, too
        fits = len(names) < count and not any(name and name.split()[-1].islower() for name in names)
    else:
        fits = count > 1 or lines == 1 or (lines == 2 and not title and text[openings[0].end :].startswith("\n"))
    if shape is NAMED:
        fits = (count > 1 or lines == 1) and title <= (TOP_LINES if is_chat and title <= count else TITLE_LINES)
    else:
        fits = fits and title <= TOP_LINES and 2 * sum(map(bool, split_turns(openings, text))) > count
    return count if fits and (50 if is_chat else 10) * count >= lines else 0


def _turns(file: File, shape: re.Pattern[str], text: str) -> Iterator[Record]:
    openings = find_openings(shape, text)
    file.passed_over["lines above the first speaker"] += text.count("\n", 0, openings[0].start)
    for number, (opening, said) in enumerate(zip(openings, split_turns(openings, text), strict=True), 1):
        if shape is NAMED:
            yield {"conversation": file.title, "speaker": opening.speaker, "text": said}
        elif said:
            place = {"conversation": file.title, "turn": number} | ({"time": opening.time} if opening.time else {})
            yield place | {"speaker": opening.speaker, "text": said}
