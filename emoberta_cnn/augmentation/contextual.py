"""Contextual substitution: mask whole words, and splice a masked language model's guesses into the original text."""

from collections.abc import Callable, Sequence
from itertools import groupby
from random import Random
from typing import Any

import torch
from nlpaug.model.lang_models import FmTransformers

from emoberta_cnn.augmentation.options import AugmentOptions
from emoberta_cnn.augmentation.words import Lexicon, Span, same_case, splice
from emoberta_cnn.devices import best_device, half_type
from emoberta_cnn.errors import InputError
from emoberta_cnn.models.encoders import quiet_loading
from tokenization_emoberta_cnn import PLAIN

GUESSES, CHOICES = 24, 8  # words asked of the model, and how many usable ones a copy draws from
BATCH_TOKENS = 1024
REACH = 1000  # characters of a turn that the model sees
type Ids = tuple[int, ...]


class MaskedModel(FmTransformers):
    """nlpaug's model, with all of a turn's masks filled in one pass, no padding, and a memory of past answers."""

    def __init__(self, options: AugmentOptions) -> None:
        with quiet_loading():  # nlpaug's own silencing makes this and every later load warn of layers "not sharded"
            super().__init__(options.mask_model, device="cpu", silence=False)
        self.tokenizer, self.network = self.get_tokenizer(), self.get_model().to(best_device())
        if self.tokenizer.mask_token_id is None:
            raise InputError(f"{options.mask_model} is not a masked language model")
        self.half = half_type(self.network.device, options.cpu_bf16)
        self.known: dict[Ids, list[list[int]]] = {}
        self.words = self._whole_words()

    def masked(self, text: str, spans: list[Span]) -> Ids:
        """The pieces between the masks are encoded as text, even if one of them spells a special token."""
        edges = [0, *(edge for span in spans for edge in span), REACH]
        plain = text.translate(PLAIN)
        pieces = [plain[start:stop].rstrip() for start, stop in zip(edges[::2], edges[1::2], strict=True)]
        first, *rest = self.tokenizer(pieces, add_special_tokens=False, split_special_tokens=True).input_ids
        ids = first + [each for piece in rest for each in (self.tokenizer.mask_token_id, *piece)]
        limit = self.network.config.max_position_embeddings - 4
        return self.tokenizer.cls_token_id, *ids[:limit], self.tokenizer.sep_token_id

    def guesses(self, inputs: Sequence[Ids], advance: Callable[[int], object]) -> list[list[list[str]]]:
        """For each input and each of its masks, whole words, likeliest first."""
        new = sorted(set(inputs) - self.known.keys(), key=lambda ids: (len(ids), ids))
        advance(len(inputs) - len(new))
        for length, group in groupby(new, key=len):
            alike, size = list(group), max(1, BATCH_TOKENS // length)
            for start in range(0, len(alike), size):
                advance(self._fill(alike[start : start + size]))
        return [[[self.words[i] for i in best if i in self.words] for best in self.known[ids]] for ids in inputs]

    @torch.inference_mode()
    def _fill(self, batch: list[Ids]) -> int:
        ids = torch.tensor(batch, device=self.network.device)
        masks = ids == self.tokenizer.mask_token_id
        # Only the masks need scores over the whole vocabulary.
        only_masks = self.network.get_output_embeddings().register_forward_pre_hook(lambda _, states: states[0][masks])
        with only_masks, torch.autocast(ids.device.type, self.half, enabled=self.half is not None):
            logits = self.network(input_ids=ids).logits
        best = logits.topk(min(GUESSES, logits.shape[-1])).indices.split(masks.sum(1).tolist())
        self.known.update(zip(batch, (each.tolist() for each in best), strict=True))
        return len(batch)

    def _whole_words(self) -> dict[int, str]:
        """WordPiece marks the tokens that go on with a word; BPE and SentencePiece mark those that begin one."""
        vocabulary = self.tokenizer.get_vocab()
        mark = next((each for each in "\u0120\u2581" if f"{each}the" in vocabulary), "")
        words = {index: token.removeprefix(mark) for token, index in vocabulary.items() if token.startswith(mark)}
        return {
            i: word for i, word in words.items() if word.isascii() and word.isalpha() and (word[1:] or word in "aI")
        }


class Contextual:
    def __init__(self, options: AugmentOptions, lexicon: Lexicon) -> None:
        self.model, self.lexicon = MaskedModel(options), lexicon

    def __call__(self, texts: list[str], rng: Random, advance: Callable[[int], Any]) -> list[str]:
        picks = [self.lexicon.pick([s for s in self.lexicon.changeable(text) if s[1] <= REACH], rng) for text in texts]
        guesses = self.model.guesses(list(map(self.model.masked, texts, picks, strict=True)), advance)
        return [self._choose(*each, rng) for each in zip(texts, picks, guesses, strict=True)]

    def _choose(self, text: str, spans: list[Span], guesses: list[list[str]], rng: Random) -> str:
        changes = {}
        for span, words in zip(spans, guesses, strict=False):  # masks past the model's limit have no guesses
            old = text[slice(*span)]
            usable = [
                w
                for w in words
                if w.lower() != old.lower() and self.lexicon.is_free(w) and (w.islower() or not old.islower())
            ]
            if usable:
                changes[span] = same_case(rng.choice(usable[:CHOICES]), old)
        return splice(text, changes)
