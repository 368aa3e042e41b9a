"""The four EDA operations, and typing noise. Each takes a text and gives it back unchanged if it can do nothing."""

from functools import cache, lru_cache
from random import Random
from typing import Any

from emoberta_cnn.augmentation.words import OPENERS, Lexicon, Span, same_case, splice
from emoberta_cnn.errors import InputError


def synonym(text: str, lexicon: Lexicon, rng: Random) -> str:
    found = _with_synonyms(text, lexicon)
    return splice(text, {s: same_case(rng.choice(found[s]), text[slice(*s)]) for s in lexicon.pick(list(found), rng)})


def insert(text: str, lexicon: Lexicon, rng: Random) -> str:
    """A synonym of one word goes in after another."""
    found, spans = _with_synonyms(text, lexicon), lexicon.changeable(text)
    words = [rng.choice(found[span]) for span in lexicon.pick(list(found), rng)]
    hosts = rng.sample(spans, len(words))
    return splice(text, {(stop, stop): f" {word}" for (_, stop), word in zip(hosts, words, strict=True)})


def swap(text: str, lexicon: Lexicon, rng: Random) -> str:
    spans = lexicon.changeable(text)
    count = min(max(1, len(lexicon.pick(spans, rng)) // 2), len(spans) // 2)
    chosen = rng.sample(spans, 2 * count)
    changes: dict[Span, str] = {}
    for one, other in zip(chosen[:count], chosen[count:], strict=True):
        first, second = text[slice(*one)], text[slice(*other)]
        changes |= {one: same_case(second, first), other: same_case(first, second)}
    return splice(text, changes)


def delete(text: str, lexicon: Lexicon, rng: Random) -> str:
    """A word goes with the space before it, so the first word always stays."""
    spans = [(start - 1, stop) for start, stop in lexicon.changeable(text) if text[start - 1 : start] == " "]
    first = next((index for index, character in enumerate(text) if character.isalnum()), 0)
    return splice(text, dict.fromkeys(lexicon.pick([span for span in spans if span[0] > first], rng), ""))


def typo(text: str, lexicon: Lexicon, rng: Random) -> str:
    """A neighbouring key in place of a letter."""
    changes = {}
    for start, stop in lexicon.pick([span for span in lexicon.changeable(text) if span[1] - span[0] > 2], rng):
        place = rng.randrange(start + 1, stop)
        key = rng.choice(sorted(_keyboard().predict(text[place].lower())))
        word = text[start:place] + (key.upper() if text[place].isupper() else key) + text[place + 1 : stop]
        if lexicon.is_free(word):
            changes[start, stop] = word
    return splice(text, changes)


def _with_synonyms(text: str, lexicon: Lexicon) -> dict[Span, list[str]]:
    found = {
        span: list(filter(lexicon.is_free, _synonyms(text[slice(*span)].lower()))) for span in lexicon.changeable(text)
    }
    return {span: words for span, words in found.items() if words}


@lru_cache(maxsize=100_000)
def _synonyms(word: str) -> list[str]:
    """WordNet lists the commonest senses first. It reads short function words as abbreviations, so they have none."""
    if len(word) < 4 or word in OPENERS:
        return []
    return [each for each in dict.fromkeys(_wordnet().predict(word)) if each.islower() and each[:4] != word[:4]][:5]


@cache
def _wordnet() -> Any:
    from nlpaug.model.word_dict import WordNet
    from nltk.corpus import wordnet

    try:
        wordnet.ensure_loaded()
    except LookupError:
        raise InputError(
            "synonym and insert need WordNet; get it with: python -m nltk.downloader wordnet omw-1.4"
        ) from None
    return WordNet(lang="eng")


@cache
def _keyboard() -> Any:
    from nlpaug.augmenter.char import KeyboardAug

    return KeyboardAug(include_special_char=False, include_numeric=False, include_upper_case=False).model


EDITS = {"synonym": synonym, "insert": insert, "swap": swap, "delete": delete, "typo": typo}
