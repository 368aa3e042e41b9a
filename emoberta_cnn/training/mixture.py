"""The train and dev tables of a recipe, from one source or several."""

import random
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from itertools import count
from typing import Any

from datasets import Dataset

from emoberta_cnn.data.corpora.voted import pastes
from emoberta_cnn.data.labels import normal_label
from emoberta_cnn.data.leaks import drop_leaks
from emoberta_cnn.data.loading import load_data
from emoberta_cnn.data.splits import WHOLE, Data, hold_out
from emoberta_cnn.data.table import (
    Record,
    conversations,
    label_counts,
    label_names,
    make_table,
    map_labels,
    shared_votes,
    table_languages,
    without_copies,
)
from emoberta_cnn.errors import InputError, log
from emoberta_cnn.hub.errors import hub_errors
from emoberta_cnn.training.recipe import Recipe

DEV_SHARE = 0.15
CHAIN_TURNS = (2, 12)
PASTE_CHARACTERS = (100, 1000)


@dataclass
class Entry:
    """One item of a recipe's `data`."""

    source: Any
    labels: dict[str, str | None] = field(default_factory=dict)
    repeat: float = 1  # passes in an epoch; a fraction is a sample
    chain: float = 0  # share of lone texts to string into conversations, so that context does not give the source away
    paste: float = 0  # share of turns to set amid logs, code and the like, so that a feeling is found beside them
    one_label: bool = False  # whether a turn's several labels share one vote, for a model that gives one label
    distil: bool = True  # whether the teacher, if there is one, labels it
    dev: bool = True  # whether its dev split counts in choosing the model


@dataclass
class Part:
    entry: Entry
    data: Data
    train: Dataset
    dev: Dataset | None
    leaks: int = 0
    true_counts: dict[str, int] = field(default_factory=dict)  # of each label in train, before any balancing


def read_parts(recipe: Recipe) -> list[Part]:
    """Each source, with the splits that it came in."""
    entries = recipe.data if type(recipe.data) is list else [recipe.data]
    parts = [_part(_entry(each), recipe) for each in entries]
    if not any(part.entry.dev and label_names(part.train) for part in parts):
        raise InputError("no turn has a label to choose the model by; name the column with --label-column")
    return parts


def prepare_parts(
    parts: list[Part], recipe: Recipe, seed: int, upset_data: Data | None = None, need_dev: bool = True
) -> list[Part]:
    """Each source split, cleared of leaks and then balanced, in that order."""
    for part in parts:
        if part.entry.dev and part.dev is None and label_names(part.train) and (need_dev or recipe.dev_share):
            part.train, part.dev = hold_out(part.train, recipe.dev_share or DEV_SHARE, seed)
    held_out = [part.dev for part in parts if part.dev is not None]
    sources = [*(part.data for part in parts), *([upset_data] if upset_data else [])]
    held_out += [data.table(name) for data in sources for name in data.loaders if name in ("dev", "test")]
    for part in parts:
        part.train, part.leaks = drop_leaks(part.train, held_out)
        if held_out:
            log.info(
                "%s: dropped %d training conversations that also stand in dev or test.", part.data.name, part.leaks
            )
        if part.leaks and not len(part.train):
            raise InputError("every training conversation also stands in dev or test; give splits that differ")
        part.true_counts = _true_counts(part)
        if recipe.balance:
            part.train = _balanced(part.train, recipe.balance, recipe, seed)
        if recipe.dev_balance and part.dev is not None:
            part.dev = _balanced(part.dev, recipe.dev_balance, recipe, seed)
    learnt = {label for part in parts for label in label_names(part.train)}
    if unseen := {label for part in parts if part.dev is not None for label in label_names(part.dev)} - learnt:
        log.warning("The model will not have these labels, which only dev has: %s.", ", ".join(sorted(unseen)))
    return parts


def job_languages(parts: list[Part]) -> list[str]:
    """Each source counts by itself, so that a small one in another language is not lost beside a large one."""
    return [language for part in parts for language in table_languages(part.train)]


def mix(parts: list[Part], roughen: float, seed: int) -> tuple[Dataset, list[int]]:
    """One epoch's turns, and where each stands in the parts' train tables laid end to end."""
    rng, places = random.Random(seed), count()
    groups: list[list[Record]] = []
    for part in parts:
        own = [[row | {"place": next(places)} for row in rows] for rows in conversations(part.train)]
        groups += _with_pastes(_passes(own, part.entry, rng), part.entry.paste, rng)
    rough = [rng.random() < roughen for _ in groups]
    table = make_table(
        row | {"conversation": str(number), "text": _rough(row["text"]) if rough[number] else row["text"]}
        for number, rows in enumerate(groups)
        for row in rows
    )
    return table, [row["place"] for rows in groups for row in rows]


def _entry(value: Any) -> Entry:
    if type(value) is not dict:
        return Entry(value)
    keys = [each.name for each in fields(Entry)]
    if "source" not in value or not value.keys() <= set(keys):
        raise InputError(f"an item of data needs a source, and takes only: {', '.join(keys)}")
    return Entry(**value)


def _part(entry: Entry, recipe: Recipe) -> Part:
    data = load_data(entry.source, recipe.read)
    if data.loaders.keys().isdisjoint({"train", WHOLE}):
        raise InputError(f"{entry.source} has no train split, only: {', '.join(data.loaders)}")

    def table(split: str) -> Dataset:
        mapped = map_labels(data.table(split), entry.labels)
        return shared_votes(mapped) if entry.one_label else mapped

    train = table(data.choose("train", "train"))
    has_dev = entry.dev and label_names(train) and "dev" in data.loaders and recipe.dev_share is None
    return Part(entry, data, train, table("dev") if has_dev else None)


def _true_counts(part: Part) -> dict[str, int]:
    """As `augment` recorded them. Without that, the turns that are not copies are all that is known."""
    recorded = (part.data.info.get("augmentation") or {}).get("true_counts")
    if not recorded:
        return label_counts(without_copies(part.train))
    names, counts = {normal_label(old): normal_label(new) for old, new in part.entry.labels.items()}, Counter[str]()
    for label, turns in recorded.items():
        if name := names.get(label, label):
            counts[name] += turns
    return counts


def _balanced(table: Dataset, target: str, recipe: Recipe, seed: int) -> Dataset:
    from emoberta_cnn.augmentation.balance import balance
    from emoberta_cnn.augmentation.options import AugmentOptions

    chosen: dict[str, Any] = {
        name: getattr(recipe, name) for name in ("method", "mask_model", "judge") if getattr(recipe, name)
    }
    with hub_errors():
        return balance(table, AugmentOptions(balance=target, seed=seed, cpu_bf16=recipe.cpu_bf16, **chosen))


def _passes(groups: list[list[Record]], entry: Entry, rng: random.Random) -> Iterator[list[Record]]:
    whole, fraction = divmod(entry.repeat, 1)
    lone = []
    for rows in groups * int(whole) + rng.sample(groups, round(fraction * len(groups))):
        if len(rows) == 1 and rng.random() < entry.chain:
            lone += rows
        else:
            yield rows
    rng.shuffle(lone)
    while lone:
        size = min(rng.randint(*CHAIN_TURNS), len(lone))
        yield [lone.pop() | {"speaker": "AB"[index % 2]} for index in range(size)]


def _with_pastes(groups: Iterator[list[Record]], share: float, rng: random.Random) -> Iterator[list[Record]]:
    if not share:
        return groups
    choices = pastes()

    def pasted(text: str) -> str:
        blocks, size = [text], rng.randint(*PASTE_CHARACTERS)
        while sum(map(len, blocks)) < size:
            blocks.insert(rng.randint(0, len(blocks)), rng.choice(choices))
        return "\n".join(blocks)

    return ([row | {"text": pasted(row["text"])} if rng.random() < share else row for row in rows] for rows in groups)


def _rough(text: str) -> str:
    """As people type in a chat."""
    plain = re.sub(r"[.,!?;:\"\u201c\u201d\u2026]+", " ", re.sub(r"['\u2019]", "", text.lower()))
    return plain if plain.strip() else text
