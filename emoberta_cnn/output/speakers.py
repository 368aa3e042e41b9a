"""Whose turns count towards a conversation's summary."""

import re
from collections.abc import Collection

from emoberta_cnn.errors import InputError, log

SERVING_WORDS = {
    "admin", "adviser", "advisor", "agent", "assistant", "attendant", "bot", "chatbot", "chatgpt", "concierge", "gpt",
    "helpdesk", "moderator", "operator", "representative", "service", "staff", "support", "teammate",
}  # fmt: skip
SERVING_NAMES = frozenset({"ai", "csr", "customer care", "help desk", "model", "rep"})  # only as a whole name
WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+")
SHOWN = 10


def serves(name: str) -> bool:
    """Whether a name or role, such as `Agent 2`, `SupportBot` or `Sam (support)`, is that of the serving side."""
    words = [word.lower() for word in WORD.findall(name)]
    return " ".join(words) in SERVING_NAMES or not SERVING_WORDS.isdisjoint(words)


class CountedSpeakers:
    """Those that the user names, or else `everyone`, or else all but the serving side."""

    def __init__(self, present: Collection[str], named: Collection[str] = (), everyone: bool = False) -> None:
        known = {name.casefold() for name in present}
        self.named = {name.strip().casefold() for name in named}
        if unknown := self.named - known:
            raise InputError(f"nobody here is called {_listed(unknown)}; the speakers are: {_listed(known) or 'none'}")
        self.serving = set() if named or everyone else {name.casefold() for name in present if serves(name)}
        if self.serving == known:
            self.serving = set()
        if self.serving:
            log.info("Conversations are ranked %s; --all-speakers counts everyone.", self)

    def __str__(self) -> str:
        if self.serving:
            return f"without the turns of {_listed(self.serving)}"
        return f"by the turns of {_listed(self.named) or 'everyone'}"

    def count(self, aliases: Collection[str]) -> bool:
        """`aliases` are a turn's speaker and role."""
        own = {name.casefold() for name in aliases}
        return not own.isdisjoint(self.named) if self.named else own.isdisjoint(self.serving)


def _listed(names: Collection[str]) -> str:
    return ", ".join(sorted(names)[:SHOWN]) + (", ..." if len(names) > SHOWN else "")
