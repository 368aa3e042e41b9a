"""What the writer of a ticket or an e-mail said: their words, without markup and without the mail that they answer."""

import re
from itertools import pairwise

import quotequail

from emoberta_cnn.data.markup import QUOTE_LINE, html_text, is_html

# The library's patterns take more than linear time, so it sees only the start of a body and of each line.
SEARCHED_LINES = 200
SEARCHED_CHARACTERS = 200
MAIL_DETAIL = re.compile(r"\w@\w|\d[:.]\d\d")
SIGNATURE = re.compile(
    r"\n(?:-- \r?\n.*|(?:Sent from my (?:iP|Android|Galaxy|Samsung)[\w ]{0,30}|Get Outlook for \w+)\s*\Z)", re.DOTALL
)


def own_words(text: str) -> str:
    """A mail that is only forwarded keeps its quotation, having nothing else."""
    if "<" in text and is_html(text):
        lines = _without_quotes(html_text(text, quotes=False)).split("\n")
        return "\n".join(line for line in lines if line != QUOTE_LINE) or html_text(text, quotes=True)
    return _without_quotes(text) or text


def _without_quotes(text: str) -> str:
    if "\n" not in text:
        return text
    lines = text.strip().split("\n")
    start = _quote_start(lines) if ":" in text else None
    if start is not None:
        # An answer may also stand between the quoted lines, or under them.
        marked = [index for index, line in enumerate(lines[start : start + 5], start) if line.startswith(">")]
        answers = [line for line in lines[marked[0] :] if not line.startswith(">")] if marked else []
        text = "\n".join([*lines[:start], *answers]).strip()
    signature = SIGNATURE.search(text)
    return text[: signature.start()].rstrip() if signature else text


def _quote_start(lines: list[str]) -> int | None:
    """Prose, too, may say "On Monday she wrote:" or "From: Leeds". A quotation has marks, or a mail's details."""
    top = [line[:SEARCHED_CHARACTERS].rstrip() for line in lines[:SEARCHED_LINES]]
    found = quotequail.unwrap("\n".join(top)) or {}
    if found.get("type") in ("reply", "forward"):
        start = found["text_top"].count("\n") + 1 if "text_top" in found else 0
        after = list(filter(None, top[start:]))
        is_marked = found["type"] == "reply" and any(line.startswith(">") for line in after[1:3])
        if is_marked or "@" in found.get("from", "") or {"from", "date", "subject"} <= found.keys():
            return start
    # The library knows the introductions of some languages only.
    filled = [index for index, line in enumerate(top) if line]
    for index, following in pairwise(filled):
        if top[following].startswith(">"):
            line = top[index]
            return index if line.endswith(":") and MAIL_DETAIL.search(line) and re.search(r"\d{4}|@", line) else None
    return None
