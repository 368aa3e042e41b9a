"""The words that drove a label.

A turn's logits are the sum of its tokens' parts, so this costs no second pass. A word's pull is how much more its
tokens gave the chosen label than they gave the average label.
"""

import re

import numpy as np

from emoberta_cnn.data.languages import UNSPACED_SCRIPT
from emoberta_cnn.inference.scoring import Scorer, Scores
from tokenization_emoberta_cnn import BLOCK_CHARACTERS, PLAIN, EmoBertaCnnTokenizer

TOP_WORDS = 3
type Span = tuple[int, int]


class WordFinder:
    def __init__(self, tokenizer: EmoBertaCnnTokenizer) -> None:
        self.tokenizer = tokenizer
        self.sizes: dict[str, int] = {}  # tokens in each word seen so far; no token spans two words

    def attributions(self, text: str, token_attributions: np.ndarray) -> dict[Span, float]:
        """By each word's place in `text`. The words of a cut turn's end are left out."""
        words = list(re.finditer(r"\S+", text[:BLOCK_CHARACTERS].translate(PLAIN)))
        if new := list({word[0] for word in words if word[0] not in self.sizes}):
            self.sizes.update(zip(new, map(len, self.tokenizer.encode_texts(new)), strict=True))
        found: dict[Span, float] = {}
        values, start = token_attributions.tolist(), 0
        for word in words:
            stop = start + self.sizes[word[0]]
            if UNSPACED_SCRIPT.search(word[0]):
                found |= self._by_token(word, values[start:stop])
            elif start < len(values):
                found[word.span()] = sum(values[start:stop])
            start = stop
        return found

    def _by_token(self, run: re.Match[str], values: list[float]) -> dict[Span, float]:
        """In a script without spaces, tokens stand in for words. Those that share a character are joined."""
        found: dict[Span, float] = {}
        for token, value in zip(self.tokenizer.placed_ids(run[0]), values, strict=False):
            start, stop = (run.start() + edge for edge in token.span)
            if found and start < next(reversed(found))[1]:
                (start, _), earlier = found.popitem()
                value += earlier
            if start < stop:
                found[start, stop] = value
        return found

    def strongest(self, text: str, token_attributions: np.ndarray) -> list[Span]:
        """Up to three words, in text order, each with at least a quarter of the strongest one's pull."""
        attributions = self.attributions(text, token_attributions)
        top = sorted(attributions, key=lambda span: -attributions[span])[:TOP_WORDS]
        return sorted(span for span in top if attributions[span] > max(0, attributions[top[0]] / 4))


class MarkedWords:
    """The strongest words of each row of some scores, by the tokens of the model that scored it."""

    def __init__(self, scorer: Scorer, scores: Scores) -> None:
        self.scores = scores
        scorers = {language: scorer.for_language(language) for language in set(scores.languages[scores.scored])}
        self.finders = {language: WordFinder(own.tokenizer) for language, own in scorers.items() if own}

    def spans(self, row: int, text: str) -> list[Span]:
        if row not in self.scores.attributions:
            return []
        return self.finders[self.scores.languages[row]].strongest(text, self.scores.attributions[row])
