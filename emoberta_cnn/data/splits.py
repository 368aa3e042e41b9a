"""The splits of a data set, and holding out a dev split where there is none."""

import random
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter
from typing import Any

from datasets import Dataset

from emoberta_cnn.data.corpora.credits import Corpus
from emoberta_cnn.data.labels import WEIGHTS, label_weights
from emoberta_cnn.data.leaks import plain_lines
from emoberta_cnn.data.table import Record, Splits, conversations, from_conversations
from emoberta_cnn.errors import InputError, log

WHOLE = "all"  # the one split of data that has none
ALIASES = {"validation": "dev", "valid": "dev", "val": "dev", "training": "train"}
type Loaders = Mapping[str, Callable[[], Dataset]]


@dataclass
class Data:
    """Splits, each read when first asked for. `corpus` is the public corpus that they come from, if any."""

    loaders: Loaders
    corpus: Corpus | None = None
    hub_id: str | None = None
    info: dict[str, Any] = field(default_factory=dict)
    _tables: Splits = field(default_factory=dict, init=False, repr=False)

    @property
    def name(self) -> str:
        """A name that is safe to publish."""
        return self.corpus.name if self.corpus else self.hub_id or "private data"

    def choose(self, split: str | None, default: str) -> str:
        if split is None:
            split = next(iter(self.loaders)) if len(self.loaders) == 1 else default
        split = ALIASES.get(split, split)
        if list(self.loaders) == [WHOLE]:
            return WHOLE
        if split not in self.loaders:
            raise InputError(f"there is no {split} split; choose with --split from: {', '.join(self.loaders)}")
        return split

    def table(self, split: str) -> Dataset:
        if split not in self._tables:
            self._tables[split] = self.loaders[split]()
        return self._tables[split]

    def tables(self) -> Splits:
        """Every split. Data that has none counts as train."""
        return {"train" if name == WHOLE else name: self.table(name) for name in self.loaders}


def hold_out(table: Dataset, share: float, seed: int) -> tuple[Dataset, Dataset]:
    """Split by conversation into train and dev. Train keeps every label. Copies of what is held out go in neither."""
    groups = list(conversations(table))
    originals = [rows for rows in groups if not rows[0].get("source_conversation")]
    labelled = [rows for rows in originals if any(row["label"] for row in rows)]
    if len(labelled) < 2:
        return _hold_out_end(table, labelled, share, "There is one labelled conversation")
    rng, wanted = random.Random(seed), _count(share, len(labelled))
    drawn, reserves = (rng.sample(range(len(labelled)), size) for size in (wanted, len(labelled)))
    candidates = [labelled[index] for index in dict.fromkeys([*drawn, *reserves])]
    held = {rows[0]["conversation"] for rows in _spare(candidates, wanted)}
    if not held:
        return _hold_out_end(table, labelled, share, "Each conversation has a label that no other has")
    train = [rows for rows in groups if held.isdisjoint({rows[0]["conversation"], rows[0].get("source_conversation")})]
    log.info("Held out %d of %d labelled conversations as dev.", len(held), len(labelled))
    dev = (rows for rows in labelled if rows[0]["conversation"] in held)
    return from_conversations(train, table), from_conversations(dev, table)


def _hold_out_end(table: Dataset, labelled: list[list[Record]], share: float, reason: str) -> tuple[Dataset, Dataset]:
    """Split by turn: dev is the last turns that train can spare, with the unlabelled ones among them as context."""
    rows = [row | {"place": place} for place, row in enumerate(table.to_list())]
    originals = {own[0]["conversation"] for own in labelled}
    own = [row for row in rows if row["conversation"] in originals]
    candidates = [[row] for row in reversed(own) if row["label"]]
    held = {row["place"] for (row,) in _spare(candidates, _count(share, len(candidates)))}
    if not held:
        raise InputError("no label has two different turns, so none can be held out as dev; see --label-column")
    cut = min(held)
    held |= {row["place"] for row in own if row["place"] > cut and not row["label"]}
    log.info("%s, so %d turns at the end are held out as dev.", reason, len(held))
    numbered = (pair for _, same in groupby(own, itemgetter("conversation")) for pair in enumerate(same, 1))
    sources = {(row["conversation"], str(number)) for number, row in numbered if row["place"] in held}
    copies = {
        row["conversation"] for row in rows if (row.get("source_conversation"), row.get("source_turn")) in sources
    }
    train = [row["place"] for row in rows if row["place"] not in held and row["conversation"] not in copies]
    return table.select(train), table.select(sorted(held))


def _spare(candidates: list[list[Record]], wanted: int) -> list[list[Record]]:
    """The first `wanted` groups of turns that can go without taking a label's last example along.

    Groups with the same text count as one, since the twin of a held-out one is later dropped as a leak.
    """
    examples = [
        {(label, lines) for row in rows for label in label_weights(row["label"], row.get(WEIGHTS))}
        for rows, lines in zip(candidates, map(plain_lines, candidates), strict=True)
    ]
    left = set().union(*examples)
    counts = Counter(label for label, _ in left)
    spared: list[list[Record]] = []
    for rows, own in zip(candidates, examples, strict=True):
        labels = [label for label, _ in own & left]
        if len(spared) < wanted and all(counts[label] > 1 for label in labels):
            spared.append(rows)
            counts.subtract(labels)
            left -= own
    return spared


def _count(share: float, total: int) -> int:
    return min(max(1, round(share * total)), total - 1)
