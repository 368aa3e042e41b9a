"""The lines that meeting apps add to a transcript, which nobody said."""

import re

TOP_LINES = 20
MEET_TOP = re.compile(r"00:00:00|Transcript|This editable transcript was .*")
MEET_TITLE = re.compile(r"(?:.* - )?Transcript")
MARK = re.compile(r"\d\d:\d\d:\d\d")
MEET_END = re.compile(r"[^:]{5,60} \d\d:\d\d:\d\d\W{0,3}")  # "Transcription ended after 00:01:30", in any language
NOTICE = re.compile(
    r"[^:]{1,80} (?:started|stopped) transcription|Transcribed by https?://\S+"
    r"|(?:Reacted to|Replying to|Removed a \S+ reaction from) [\"\u201c].{0,200}"
)


def without_furniture(lines: list[str]) -> list[str]:
    top = lines[:TOP_LINES]
    ends = [index for index, line in enumerate(top) if MEET_TOP.fullmatch(line)]
    is_meet = bool(ends) and ("00:00:00" in top[:4] or any(map(MEET_TITLE.fullmatch, top[: ends[-1] + 1])))
    if is_meet:
        lines = lines[ends[-1] + 1 :]
        last = range(max(len(lines) - 3, 0), len(lines))
        lines = lines[: next((index for index in last if MEET_END.fullmatch(lines[index])), None)]
    has_marks = is_meet or sum(1 for line in lines if MARK.fullmatch(line)) > 1
    return [line for line in lines if not (NOTICE.fullmatch(line) or (has_marks and MARK.fullmatch(line)))]
