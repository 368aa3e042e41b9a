"""How to augment. Light, so that the command line can list these as flags."""

from dataclasses import dataclass

from emoberta_cnn.errors import InputError
from emoberta_cnn.options import option

METHODS = ("contextual", "synonym", "insert", "swap", "delete", "back_translation", "typo")
NO_JUDGE, RARE = "none", "rare"
MARIAN = ("Helsinki-NLP/opus-mt-en-de", "Helsinki-NLP/opus-mt-de-en")


@dataclass
class AugmentOptions:
    balance: str = option(RARE, "rare (the default) adds to rare labels; majority, mean, a label or a number level all")
    method: list[str] | None = option(None, "one method, or several to mix (default contextual)", choices=METHODS)
    word_share: float = option(0.3, "share of a turn's changeable words to change")
    mask_model: str = option("google-bert/bert-base-uncased", "masked language model (default bert-base-uncased)")
    judge: str | None = option(
        None, "MODEL that rejects copies which read differently, or none (default: a bundled one)"
    )
    translators: list[str] | None = option(None, "models into German and back (default Marian), or one T5 for both")
    dev_balance: str | None = option(None, "also write dev_balanced, with this target")
    test_balance: str | None = option(None, "also write test_balanced, with this target")
    cpu_bf16: bool = option(False, "use bf16 on a CPU that has instructions for it")
    seed: int = option(42, "the same seed gives the same output")

    def __post_init__(self) -> None:
        if unknown := set(self.methods) - set(METHODS):
            raise InputError(f"unknown method {', '.join(sorted(unknown))}; choose from: {', '.join(METHODS)}")
        if not 0 < self.word_share <= 1:
            raise InputError("word_share must be above 0 and at most 1")
        if len(self.translators or ()) > 2:
            raise InputError("translators takes one model or two")

    @property
    def methods(self) -> list[str]:
        return [self.method] if isinstance(self.method, str) else list(self.method or ["contextual"])
