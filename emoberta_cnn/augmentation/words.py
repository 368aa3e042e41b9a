"""Which words of a turn may change, and putting changes back with every other byte as it was."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from math import ceil
from random import Random

from tokenization_emoberta_cnn import PLAIN

type Span = tuple[int, int]
# Links, addresses and tags come first in the pattern, so that they are passed over whole.
TOKEN = re.compile(r"(?<!\S)\S*?(?:://|www\.|[@#])\S*|[\w\u0300-\u036f]+(?:['-][\w\u0300-\u036f]+)*")
NEGATIONS = frozenset(
    "no not never none nobody nothing nowhere neither nor nope nah cannot without hardly barely scarcely aint arent "  # noqa: SIM905
    "cant couldnt didnt doesnt dont hadnt hasnt havent isnt mustnt neednt shouldnt wasnt werent wont wouldnt".split()
)
OPENERS = frozenset(
    "a ah all an and are because but can come could did do for get go good great he hello here hey hi how if in is it "  # noqa: SIM905
    "just let look maybe my now oh ok okay our please really she so sorry sure thank thanks that the then there these "
    "they this those ugh uh um wait was we well what when where who why would wow yeah yes you your".split()
)
MAX_WORDS = 10


def is_negation(word: str) -> bool:
    return word.lower() in NEGATIONS or word.lower().endswith("n't")


class Lexicon:
    """Tells names from ordinary words by how the data writes them."""

    def __init__(self, texts: Iterable[str], speakers: Iterable[str | None], share: float) -> None:
        self.share = share
        lower, inside = Counter[str](), Counter[str]()
        for text in texts:
            for word, _, opens in _tokens(text):
                lower[word] += word.islower()
                inside[word.lower()] += word.istitle() and not opens
        spoken = {part for speaker in set(speakers) for part in TOKEN.findall((speaker or "").lower())}
        self.names = (spoken | {word for word, count in inside.items() if count > lower[word]}) - OPENERS
        self.ordinary = {word for word, count in lower.items() if count} | OPENERS

    def is_name(self, word: str, opens: bool) -> bool:
        if word.lower() in self.names:
            return True
        return not word.islower() and (word.lower() not in self.ordinary or not (opens or word.isupper()))

    def is_free(self, word: str) -> bool:
        """Whether a new word may be brought in."""
        return word.isalpha() and not is_negation(word) and word.lower() not in self.names

    def changeable(self, text: str) -> list[Span]:
        return [
            span
            for word, span, opens in _tokens(text)
            if word.isalpha() and word.isascii() and not is_negation(word) and not self.is_name(word, opens)
        ]

    def names_in(self, text: str) -> set[str]:
        return {
            word for word, _, opens in _tokens(text) if len(word) > 1 and word.isalpha() and self.is_name(word, opens)
        }

    def pick(self, spans: list[Span], rng: Random) -> list[Span]:
        return sorted(rng.sample(spans, min(ceil(self.share * len(spans)), MAX_WORDS)))


def negations(text: str) -> int:
    return sum(is_negation(word) for word, _, _ in _tokens(text))


def splice(text: str, changes: Mapping[Span, str]) -> str:
    pieces, done = [], 0
    for (start, stop), new in sorted(changes.items()):
        pieces += [text[done:start], new]
        done = stop
    return "".join([*pieces, text[done:]])


def same_case(new: str, old: str) -> str:
    if old.isupper() and len(old) > 1:
        return new.upper()
    return new.capitalize() if old[0].isupper() or new.lower() == "i" else new.lower()


def _tokens(text: str) -> Iterable[tuple[str, Span, bool]]:
    """Each word, its place, and whether it opens a sentence."""
    text, done = text.translate(PLAIN), 0
    for match in TOKEN.finditer(text):
        yield match[0], match.span(), not done or any(mark in text[done : match.start()] for mark in '.!?"\n\u2026')
        done = match.end()
