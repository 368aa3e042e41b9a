"""Users' text on a terminal."""

import re

# Control characters could drive the terminal, and the overrides could reorder a line.
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    return UNPRINTABLE.sub(" ", text)
