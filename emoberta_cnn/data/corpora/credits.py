"""What is said of each named corpus: who made it, its terms, and how it is scored."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

EKMAN = ("anger", "disgust", "fear", "joy", "neutral", "sadness", "surprise")


@dataclass(frozen=True)
class Corpus:
    """`label_map` renames the corpus's labels and a model's alike, where the model has Ekman's and not the corpus's."""

    name: str
    credit: str
    terms: str
    official: str = "weighted_f1"
    background: str | None = None  # the label that the official micro F1 leaves out
    label_map: Mapping[str, str] = field(default_factory=dict)


MELD = Corpus("meld", "MELD (Poria et al. 2019)", "GPL-3.0")
EMOCONTEXT = Corpus(
    "emocontext",
    "SemEval-2019 Task 3, EmoContext (Chatterjee et al. 2019)",
    "no licence stated",
    official="micro_f1",
    background="others",
    label_map=dict.fromkeys(EKMAN, "others") | {"joy": "happy", "sadness": "sad", "anger": "angry"},
)
EMOCONTEXT_3 = replace(EMOCONTEXT, name="emocontext-3", official="weighted_f1", background=None)
GOEMOTIONS = Corpus("goemotions", "GoEmotions, Ekman grouping (Demszky et al. 2020)", "Apache-2.0", "macro_f1")
GOEMOTIONS_28 = replace(GOEMOTIONS, name="goemotions-28", credit="GoEmotions (Demszky et al. 2020)")
DAILYDIALOG = Corpus(
    "dailydialog",
    "DailyDialog (Li et al. 2017)",
    "CC BY-NC-SA 4.0",
    official="micro_f1",
    background="none",
    label_map={"neutral": "none", "joy": "happiness"},
)
MAIA = Corpus(
    "maia",
    "MAIA (Mendonça et al. 2023)",
    "CC BY-ND 4.0",
    official="trouble_auc",
    label_map={
        "confusion": "surprise",
        "disappointment": "sadness",
        "empathy": "neutral",
        "frustration": "anger",
        "happiness": "joy",
    },
)
MAIA_ORIGINAL = replace(MAIA, name="maia-original")
BRIGHTER = Corpus("brighter", "BRIGHTER (Muhammad et al. 2025)", "CC BY 4.0", "macro_f1")
BRIGHTER_UNSEEN = replace(BRIGHTER, name="brighter-unseen")
XED = Corpus("xed", "XED (Öhman et al. 2020)", "CC BY 4.0")
HELP_CHATS = Corpus(
    "help-chats",
    "Ubuntu IRC (Kummerfeld et al. 2019), STAR (Mosig et al. 2020), BANKING77 (Casanueva et al. 2020), ConvAbuse "
    "(Cercas Curry et al. 2021) and MultiDoGO (Peskov et al. 2019), with this project's model-labelled votes",
    "CC BY 4.0, MIT and CDLA-Permissive-1.0",
)
WRITTEN_CHATS = Corpus("written-chats", "This project's chats, model-written and model-labelled", "Apache-2.0")
TRANSLATED_CHATS = replace(WRITTEN_CHATS, name="translated-chats", credit=f"{WRITTEN_CHATS.credit}, model-translated")
CORPORA = {
    corpus.name: corpus
    for corpus in (
        MELD,
        EMOCONTEXT,
        EMOCONTEXT_3,
        GOEMOTIONS,
        GOEMOTIONS_28,
        DAILYDIALOG,
        MAIA,
        MAIA_ORIGINAL,
        BRIGHTER,
        BRIGHTER_UNSEEN,
        XED,
        HELP_CHATS,
        WRITTEN_CHATS,
        TRANSLATED_CHATS,
    )
}
