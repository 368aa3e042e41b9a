"""Makes changed copies of texts, with a mix of methods."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from random import Random
from typing import Any, NamedTuple

from emoberta_cnn.augmentation.edits import EDITS
from emoberta_cnn.augmentation.judge import Judge
from emoberta_cnn.augmentation.options import AugmentOptions
from emoberta_cnn.augmentation.words import Lexicon
from emoberta_cnn.errors import log
from emoberta_cnn.progress import progress_bar

type Method = Callable[[list[str], Random, Callable[[int], Any]], list[str]]
TRIES = 4  # failures in a row, for each method, after which a source is taken to have no more variants


class Variant(NamedTuple):
    source: int
    text: str
    method: str


class Augmenter:
    def __init__(self, options: AugmentOptions, lexicon: Lexicon, judge: Judge | None) -> None:
        self.options, self.lexicon, self.judge, self.rng = options, lexicon, judge, Random(options.seed)
        self.loaded: dict[str, Method] = {}

    def vary(self, texts: Mapping[int, str], count: int, label: str) -> list[Variant]:
        """`count` variants, spread evenly over the sources. Repeats, then bare copies, are the last resort."""
        methods = self.options.methods
        order = self.rng.sample(sorted(texts), len(texts))
        made: list[Variant] = []
        seen = set(texts.values())
        attempts, failures = {source: place for place, source in enumerate(order)}, dict.fromkeys(order, 0)
        with progress_bar(count, f"{label} turns") as advance:
            while order and len(made) < count:
                batch, order = order[: count - len(made)], order[count - len(made) :]
                variants = self._attempt({s: methods[attempts[s] % len(methods)] for s in batch}, texts, advance)
                for variant, faithful in zip(variants, self._faithful(variants, texts), strict=True):
                    fresh = faithful and variant.text.strip() and variant.text not in seen
                    attempts[variant.source] += 1
                    failures[variant.source] = 0 if fresh else failures[variant.source] + 1
                    if fresh:
                        seen.add(variant.text)
                        made.append(variant)
                    else:
                        advance(-1)
                order += [source for source in batch if failures[source] < TRIES * len(methods)]
        if len(made) < count:
            log.warning(
                "%s: found only %d different copies; the other %d are repeats.", label, len(made), count - len(made)
            )
        pool = made or [Variant(source, text, "copy") for source, text in texts.items()]
        return made + [pool[index % len(pool)] for index in range(count - len(made))]

    def _attempt(self, plan: dict[int, str], texts: Mapping[int, str], advance: Callable[[int], Any]) -> list[Variant]:
        variants = []
        for name in dict.fromkeys(plan.values()):
            sources = [source for source, method in plan.items() if method == name]
            results = self._method(name)([texts[source] for source in sources], self.rng, advance)
            variants += [Variant(source, text, name) for source, text in zip(sources, results, strict=True)]
        return variants

    def _faithful(self, variants: list[Variant], texts: Mapping[int, str]) -> list[bool]:
        if not self.judge:
            return [True] * len(variants)
        return self.judge.agrees([texts[each.source] for each in variants], [each.text for each in variants])

    def _method(self, name: str) -> Method:
        if name in EDITS:
            return partial(self._edit, name)
        if name not in self.loaded:
            from emoberta_cnn.augmentation.contextual import Contextual
            from emoberta_cnn.augmentation.translation import BackTranslation

            self.loaded[name] = (Contextual if name == "contextual" else BackTranslation)(self.options, self.lexicon)
        return self.loaded[name]

    def _edit(self, name: str, texts: Sequence[str], rng: Random, advance: Callable[[int], Any]) -> list[str]:
        advance(len(texts))
        return [EDITS[name](text, self.lexicon, rng) for text in texts]
