"""The words that drove a label.

A turn's logits are the sum of its tokens' parts, so this costs no second pass. A word's pull is how much more its
tokens gave the chosen label than they gave the average label.
"""

import re

import numpy as np

from tokenization_emoberta_cnn import PLAIN, EmoBertaCnnTokenizer

TOP_WORDS = 3
Span = tuple[int, int]


class WordFinder:
    def __init__(self, tokenizer: EmoBertaCnnTokenizer) -> None:
        self.tokenizer = tokenizer
        self.sizes: dict[str, int] = {}  # tokens in each word seen so far; no token spans two words

    def pulls(self, text: str, token_pulls: np.ndarray) -> dict[Span, float]:
        """By each word's place in `text`. The words of a cut turn's end are left out."""
        words = list(re.finditer(r"\S+", text.translate(PLAIN)))
        if new := list({word[0] for word in words if word[0] not in self.sizes}):
            self.sizes.update(zip(new, map(len, self.tokenizer.encode_texts(new)), strict=True))
        values, found, start = token_pulls.tolist(), {}, 0
        for word in words:
            stop = start + self.sizes[word[0]]
            if start < len(values):
                found[word.span()] = sum(values[start:stop])
            start = stop
        return found

    def strongest(self, text: str, token_pulls: np.ndarray) -> list[Span]:
        """Up to three words, in text order, each with at least a quarter of the strongest one's pull."""
        pulls = self.pulls(text, token_pulls)
        top = sorted(pulls, key=lambda span: -pulls[span])[:TOP_WORDS]
        return sorted(span for span in top if pulls[span] > max(0, pulls[top[0]] / 4))
