"""Keeps dev and test conversations out of training, and tells training data when it comes back to be scored."""

import hashlib
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from datasets import Dataset

from emoberta_cnn.data.table import Record, column, conversations, from_conversations, labelled_rows, without_copies
from tokenization_emoberta_cnn import PLAIN

MIN_WORDS = 6  # less shared text than this is chance: "Yes." or "Thank you so much."
COMMON = 5  # a line in more conversations than this is a stock phrase, such as an agent's greeting
Lines = frozenset[tuple[str, ...]]


def drop_leaks(train: Dataset, held_out: Iterable[Dataset]) -> tuple[Dataset, int]:
    """`train` without the conversations that also stand in `held_out`, or copy one that does; and their number."""
    groups = list(conversations(train))
    lines = [plain_lines(rows) for rows in groups]
    originals = {own for own, rows in zip(lines, groups, strict=True) if not rows[0].get("source_conversation")}
    held = {plain_lines(rows) for table in held_out for rows in conversations(table)}
    counts = Counter(line for own in originals | held for line in own)
    holders = defaultdict(list)
    for other in held:
        for line in other:
            if counts[line] <= COMMON:
                holders[line].append(other)

    def leaks(own: Lines) -> bool:
        if own in held and _words(own) >= MIN_WORDS:
            return True
        others = {other for line in own for other in holders.get(line, ())}
        return any(_same(own, other, {line for line in own & other if line in holders}) for other in others)

    leaked = {rows[0]["conversation"] for rows, own in zip(groups, lines, strict=True) if leaks(own)}
    kept = [rows for rows in groups if leaked.isdisjoint({rows[0]["conversation"], rows[0].get("source_conversation")})]
    return from_conversations(kept, train) if leaked else train, len(groups) - len(kept)


def plain_lines(rows: list[Record]) -> Lines:
    """Case, punctuation and spacing differ between copies of a corpus. An augmented turn counts as its source."""
    texts = (row.get("source_text") or row["text"] for row in rows)
    return frozenset(words for text in texts if (words := tuple(re.findall(r"\w+", text.translate(PLAIN).lower()))))


def digest(table: Dataset) -> str:
    """One hash of all the labelled texts, in any order. It gets published, and a hash for each could be guessed."""
    originals = without_copies(table)
    texts = column(originals, "text")
    return hashlib.sha256(json.dumps(sorted({texts[row] for row in labelled_rows(originals)})).encode()).hexdigest()


def _words(lines: Iterable[tuple[str, ...]]) -> int:
    return sum(map(len, lines))


def _same(one: Lines, other: Lines, shared: set[tuple[str, ...]]) -> bool:
    """One lies inside the other, or several shared lines make up much of the shorter one."""
    words, long_lines = _words(shared), sum(len(line) >= MIN_WORDS for line in shared)
    needed = 1 if len(shared) < 2 else 0.5 if long_lines < 2 else 0.25
    return words >= max(MIN_WORDS, needed * min(_words(one), _words(other)))
