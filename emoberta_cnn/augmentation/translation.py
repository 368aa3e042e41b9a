"""Back-translation through German."""

from collections.abc import Callable
from random import Random
from typing import Any

import torch
from nlpaug.model.lang_models import MtTransformers

from emoberta_cnn.augmentation.options import MARIAN, AugmentOptions
from emoberta_cnn.augmentation.words import Lexicon, negations
from emoberta_cnn.devices import best_device
from tokenization_emoberta_cnn import EMOJI, PLAIN

BATCH = 32
LONGEST = 600  # characters; a longer turn would come back cut short
PROMPTS = ("translate English to German: ", "translate German to English: ")  # T5 must be told its task


class BackTranslation:
    def __init__(self, options: AugmentOptions, lexicon: Lexicon) -> None:
        names = options.translators or MARIAN
        self.model, self.lexicon = MtTransformers(names[0], names[-1], str(best_device())), lexicon
        # The way out is sampled, so that copies of one turn differ; the way back is the likeliest.
        self.model.src_model.generation_config.update(do_sample=True, top_k=10, temperature=0.8, num_beams=1)
        self.model.tgt_model.generation_config.update(num_beams=1)

    def __call__(self, texts: list[str], rng: Random, advance: Callable[[int], Any]) -> list[str]:
        results = list(texts)
        order = sorted((index for index, text in enumerate(texts) if len(text) <= LONGEST), key=lambda i: len(texts[i]))
        with torch.random.fork_rng():
            torch.manual_seed(rng.getrandbits(32))
            for start in range(0, len(order), BATCH):
                batch = order[start : start + BATCH]
                for index, new in zip(batch, self._round_trip([texts[index] for index in batch]), strict=True):
                    if self._faithful(texts[index], new):
                        results[index] = " ".join([new.strip(), *(each[0] for each in EMOJI.finditer(texts[index]))])
                advance(len(batch))
        return results

    def _round_trip(self, texts: list[str]) -> list[str]:
        """Translators have no emoji, so those travel around them."""
        model, texts = self.model, [EMOJI.sub("", text.translate(PLAIN)) for text in texts]
        longest = max(map(len, texts)) // 2 + 16
        legs = ((model.src_tokenizer, model.src_model), (model.tgt_tokenizer, model.tgt_model))
        for prompt, (tokenizer, network) in zip(PROMPTS, legs, strict=True):
            prefix = prompt if "t5" in network.config.model_type else ""
            # nlpaug's own method would start a process for each batch.
            inputs = tokenizer([prefix + text for text in texts], padding=True, truncation=True, return_tensors="pt")
            ids = network.generate(**inputs.to(network.device), max_length=longest)
            texts = tokenizer.batch_decode(ids, skip_special_tokens=True)
        return texts

    def _faithful(self, old: str, new: str) -> bool:
        return (
            any(map(str.isalpha, old))
            and len(old) / 3 < len(new.strip()) < 2 * len(old) + 10
            and negations(old) == negations(new)
            and all(name in new for name in self.lexicon.names_in(old))
        )
