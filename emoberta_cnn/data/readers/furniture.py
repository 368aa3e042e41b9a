"""The lines that meeting apps add to a transcript, which nobody said."""

import re

from emoberta_cnn.data.readers.shapes import CLOCK, NAMED

TOP_LINES = 20
END_LINES = 4
MEET_START = "00:00:00"
MEET_TITLE = re.compile(r"(?:.* \\\\?- )?Transcript|This editable transcript was .*")
MEET_END = re.compile(r"[^:]{5,60} \d\d:\d\d:\d\d\W{0,3}")  # "Transcription ended after 00:01:30", in any language
MARK = re.compile(r"\d\d:\d\d:\d\d")
ANY_MARK = re.compile(CLOCK)
NOTICE = re.compile(
    r"[^:]{1,80} (?:started|stopped) transcription|Transcribed by https?://\S+"
    r"|(?:Reacted to|Replying to|Removed a \S+ reaction from) [\"\u201c].{0,200}"
)


def without_furniture(lines: list[str]) -> list[str]:
    bare = [line.partition(" {#")[0].strip("#*_ ") for line in lines]  # each may be a heading in Markdown
    start, stop = _meet_span(bare)
    mark = None
    if len(lines) > 1 and ANY_MARK.fullmatch(bare[0]) and NAMED.match(lines[1]):
        mark = ANY_MARK
    elif start or sum(1 for line in bare if MARK.fullmatch(line)) > 1:
        mark = MARK
    pairs = zip(lines[start:stop], bare[start:stop], strict=True)
    return [line for line, own in pairs if not (NOTICE.fullmatch(own) or (mark and mark.fullmatch(own)))]


def _meet_span(lines: list[str]) -> tuple[int, int]:
    """Where the speech lies, if this is from Google Meet. Above it is a title, and perhaps pages of notes."""
    last = range(max(len(lines) - END_LINES, 0), len(lines))
    stop = next((index for index in last if MEET_END.fullmatch(lines[index])), len(lines))
    top = lines[: stop if stop < len(lines) else TOP_LINES]
    titles = [index for index, line in enumerate(top) if MEET_TITLE.fullmatch(line)]
    if MEET_START in top[: titles[-1] + 4 if titles else 4]:
        return top.index(MEET_START) + 1, stop
    return (titles[-1] + 1, stop) if titles else (0, len(lines))
