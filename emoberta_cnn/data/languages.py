"""The language of each turn, told from that turn and the ones before it."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from itertools import groupby

import pycld2
from cachetools import LRUCache

from emoberta_cnn.errors import InputError
from tokenization_emoberta_cnn import Turn, speaker_key

ENGLISH, UNDETERMINED = "en", "und"
SAMPLE_CHARACTERS = 2000
RECENT_CHARACTERS = 200
SPEAKERS = 32  # whose last words are kept
GUESS_CHARACTERS = 9
HINT_WORDS = 5
OTHER_SCRIPT_LETTERS = 8  # more than a face made of characters has
CLEAR_CHARACTERS = 30  # a turn of this length is judged alone
ANY_LANGUAGE_CHARACTERS = 80
MIN_SHARE = 0.02  # of the turns, for a language to count as one of a data set's
# Of the languages in Latin script, those that a short text is believed to be in. Names and slang pass for the others.
COMMON = frozenset("ca cs da de en es fi fr gl hr hu id it nl nn no pl pt ro sk sv tr vi".split())  # noqa: SIM905
COMMONEST = frozenset({"de", "es", "fr", "it", "pt"})
OFTEN_MISSED = ("es", "pt", "de", "sv")  # in casual writing, unless the library is told to expect them
USUAL_CODES = {"iw": "he", "jw": "jv", "zh-Hant": "zh"}  # in place of the library's
ADDRESS = re.compile(r"(?<![!-~])[!-~]*[@/\\_][!-~]*")  # or a link, a path or an identifier
OTHER_SCRIPT = re.compile(r"[^\W\d\x00-\u02ff\u1e00-\u1eff\U0001d400-\U0001d7ff]")
LATIN = re.compile("[A-Za-z]+")
IDEOGRAPH = re.compile(r"[\u4e00-\u9fff]")
UNSPACED_SCRIPT = re.compile(r"[\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")  # Thai to Chinese


def language_code(name: str) -> str:
    """`de`, for any of `de`, `de-AT` and `German`."""
    codes = {title.lower(): USUAL_CODES.get(code, code) for title, code in pycld2.LANGUAGES}
    wanted = re.split("[-_]", name.strip().lower())[0]
    if wanted not in codes and wanted not in codes.values():
        raise InputError(f"{name!r} is not a known language; give a code such as en, de or zh")
    return codes.get(wanted, wanted)


class LanguageTracker:
    """Follows one conversation. A short turn is judged with its speaker's last words, or takes the last language.

    A language that is `given` holds for every turn.
    """

    def __init__(self, given: str | None = None) -> None:
        self.given, self.last = given, ENGLISH
        self.found_english = False  # as against taking it for want of evidence
        self.recent: LRUCache[Hashable, str] = LRUCache(SPEAKERS)

    def add(self, speaker: Hashable, text: str) -> str:
        if self.given:
            return self.given
        text, key = _words(text), speaker_key(speaker)
        if _in_other_script(text):
            # Without a hint, a few ideographs alone are taken for Japanese.
            hint = "zh" if self.last != "ja" and IDEOGRAPH.search(text) else None
            language = _detect(LATIN.sub("", text), guess=True, hint=hint)
            if not language and self.last == ENGLISH and len(OTHER_SCRIPT.findall(text)) >= OTHER_SCRIPT_LETTERS:
                language = UNDETERMINED
        else:
            language = self._in_latin_script(text) if len(text) >= CLEAR_CHARACTERS else None
        if not language:
            text = f"{self.recent.get(key, '')} {text}"
            language = None if _in_other_script(text) else self._in_latin_script(text)
        self.recent[key] = text[-RECENT_CHARACTERS:]
        self.last = language or self.last
        self.found_english = language == ENGLISH if language else self.found_english
        return self.last

    def _in_latin_script(self, text: str) -> str | None:
        """A wrong guess costs a second model, so a doubtful one must hold when the library expects English."""
        language = _in_latin_script(text)
        if language in (None, ENGLISH):
            return language
        doubtful = self.found_english or (text.isascii() and len(set(text.split())) < HINT_WORDS)
        return None if doubtful and _detect(text, guess=True, hint=ENGLISH) in (None, ENGLISH) else language


def turn_languages(turns: Iterable[Turn], given: str | None = None) -> Iterator[tuple[Turn, str]]:
    """Each turn that is not blank, with its language."""
    for _, conversation in groupby(turns, key=lambda turn: turn.conversation):
        tracker = LanguageTracker(given)
        yield from ((turn, tracker.add(turn.speaker, turn.text)) for turn in conversation if turn.text.strip())


def main_languages(languages: Iterable[str]) -> list[str]:
    """Those that more than a stray turn is in, the commonest first."""
    counts = Counter(languages)
    return [language for language, count in counts.most_common() if count >= MIN_SHARE * counts.total()]


def _words(text: str) -> str:
    """The library refuses control characters."""
    text = " ".join(ADDRESS.sub(" ", text[:SAMPLE_CHARACTERS]).split())
    return text if text.isprintable() else "".join(filter(str.isprintable, text))


def _in_other_script(text: str) -> bool:
    """One borrowed letter, as in a face made of characters, does not count."""
    if text.isascii():
        return False
    letters = OTHER_SCRIPT.findall(text)
    size = len("".join(letters).encode())  # in bytes, since a character of Chinese says more than a Latin one
    return size > sum(map(str.isalpha, text)) - len(letters) and (len(set(letters)) > 1 or bool(IDEOGRAPH.search(text)))


def _in_latin_script(text: str) -> str | None:
    """Where the library will not commit itself, its guess counts if there are accents, or a few words."""
    language = _detect(text, guess=False)
    if language in COMMON or (language and len(text) >= ANY_LANGUAGE_CHARACTERS):
        return language
    accented = not text.isascii() and any(each.isalpha() and not each.isascii() for each in text)
    believed = COMMON if accented else COMMONEST if len(text) >= GUESS_CHARACTERS else frozenset()
    guess = _detect(text, guess=True) if believed else None
    if guess in believed and guess != ENGLISH:
        return guess
    if not language and text.count(" ") >= HINT_WORDS - 1:
        hinted = _detect(text, guess=False, hint=",".join(OFTEN_MISSED))
        if hinted in OFTEN_MISSED:
            return hinted
    return guess if guess in believed else None


def _detect(text: str, guess: bool, hint: str | None = None) -> str | None:
    hints = {"hintLanguageHTTPHeaders": hint} if hint else {}
    reliable, _, ((_, code, *_), *_) = pycld2.detect(text, isPlainText=True, bestEffort=guess, **hints)
    known = code != "un" and not code.startswith("xx")  # those name only a script
    return USUAL_CODES.get(code, code) if known and (reliable or guess) else None
