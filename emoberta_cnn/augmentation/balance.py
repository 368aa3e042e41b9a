"""Brings each label to its target number of turns."""

from collections.abc import Iterator, Mapping

from datasets import Dataset

from emoberta_cnn.augmentation.judge import Judge
from emoberta_cnn.augmentation.options import NO_JUDGE, RARE, AugmentOptions
from emoberta_cnn.augmentation.variants import Augmenter, Variant
from emoberta_cnn.augmentation.words import Lexicon
from emoberta_cnn.data.labels import normal_label
from emoberta_cnn.data.languages import ENGLISH, UNSPACED_SCRIPT
from emoberta_cnn.data.table import (
    PROVENANCE,
    SAMPLED_AWAY,
    Record,
    column,
    conversations,
    extra_columns,
    is_multi_label,
    make_table,
    table_languages,
)
from emoberta_cnn.errors import InputError, log
from emoberta_cnn.models.store import MULTILINGUAL

BEFORE, AFTER = 32, 4  # turns of context that a copy keeps; all of a long chat would make the output quadratic
MAX_TURNS = 2_000_000
GROWTH = 3  # the most that `RARE` multiplies a label by


def target_sizes(counts: Mapping[str, int], target: str) -> dict[str, int]:
    """`RARE` only adds, and only to labels below the mean. Any other target gives all labels one size."""
    name, mean = normal_label(target) or "", round(sum(counts.values()) / len(counts))
    if name == RARE:
        return {label: max(count, min(mean, GROWTH * count)) for label, count in counts.items()}
    size = {**counts, "majority": max(counts.values()), "mean": mean}.get(name) or (name.isdecimal() and int(name))
    if not size:
        known = ", ".join(counts)
        raise InputError(f"cannot balance to {target!r}; give {RARE}, majority, mean, a number or one of: {known}")
    if size * len(counts) > MAX_TURNS:
        raise InputError(f"{len(counts):,} labels of {size:,} turns each is over the limit of {MAX_TURNS:,} turns")
    return dict.fromkeys(counts, size)


def balance(table: Dataset, options: AugmentOptions) -> Dataset:
    """A turn that is sampled away loses its label and stays as context. Each copy is a conversation of its own."""
    if "source_conversation" in extra_columns(table):
        raise InputError("this data is already augmented; balance the original instead")
    if is_multi_label(table):
        raise InputError("balancing needs one label a turn, and this data has several")
    places = [(rows, index) for rows in conversations(table) for index in range(len(rows))]
    records = [rows[index] for rows, index in places]
    by_label: dict[str, list[int]] = {}
    for row, record in enumerate(records):
        if record["label"]:
            by_label.setdefault(record["label"], []).append(row)
    if not by_label:
        raise InputError("no turn has a label; name the column with --label-column")
    language = _checked_language(table, options)
    sizes = target_sizes({label: len(rows) for label, rows in by_label.items()}, str(options.balance))
    if all(len(rows) == sizes[label] for label, rows in by_label.items()):
        log.warning("Each label already has its target number of turns, so there is nothing to add.")
    lexicon = Lexicon((each["text"] for each in records), (each["speaker"] for each in records), options.word_share)
    judge = options.judge or ("fast" if language == ENGLISH else MULTILINGUAL)
    augmenter = Augmenter(options, lexicon, None if judge == NO_JUDGE else Judge(judge))
    variants: list[Variant] = []
    for label, rows in sorted(by_label.items()):
        size = sizes[label]
        if len(rows) < size:
            variants += augmenter.vary({row: records[row]["text"] for row in rows}, size - len(rows), label)
        for row in augmenter.rng.sample(rows, max(0, len(rows) - size)):
            records[row] |= {"label": None, "method": SAMPLED_AWAY}
    copies = (row for number, each in enumerate(variants, 1) for row in _copy(*places[each.source], each, number))
    return make_table([*records, *copies], [*PROVENANCE, *extra_columns(table)])


def _checked_language(table: Dataset, options: AugmentOptions) -> str:
    """The edits need spaces between words, and know only English names and negations."""
    texts = column(table, "text")
    if 2 * sum(bool(UNSPACED_SCRIPT.search(text)) for text in texts) > len(texts):
        raise InputError("augmentation cannot edit a script without spaces; train with --class-weights instead")
    language = table_languages(table)[0]
    if language != ENGLISH and options.mask_model == AugmentOptions.mask_model:
        raise InputError(
            f"augmentation is made for English, and this text is in '{language}'; give a --mask-model for it"
        )
    return language


def _copy(rows: list[Record], index: int, variant: Variant, number: int) -> Iterator[Record]:
    source = rows[index]
    own = {"conversation": f"{source['conversation']}/copy-{number}", "source_conversation": source["conversation"]}
    changed = {
        "text": variant.text,
        "method": variant.method,
        "source_turn": str(index + 1),
        "source_text": source["text"],
    }
    for row in rows[max(0, index - BEFORE) : index + 1 + AFTER]:
        yield row | own | (changed if row is source else {"label": None, "method": None})
