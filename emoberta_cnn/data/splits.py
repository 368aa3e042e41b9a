"""The splits of a data set, and holding out a dev split where there is none."""

import random
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from datasets import Dataset

from emoberta_cnn.data.corpora.credits import Corpus
from emoberta_cnn.data.table import Splits, column, conversations, from_conversations
from emoberta_cnn.errors import InputError, log

WHOLE = "all"  # the one split of data that has none
ALIASES = {"validation": "dev", "valid": "dev", "val": "dev", "training": "train"}
Loaders = Mapping[str, Callable[[], Dataset]]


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
    """Split by conversation into train and dev. Copies of a held-out conversation go in neither."""
    groups = list(conversations(table))
    originals = [rows for rows in groups if not rows[0].get("source_conversation")]
    labelled = [rows for rows in originals if any(row["label"] for row in rows)]
    if len(groups) == len(labelled) == 1:
        return _hold_out_end(table, share)
    if len(labelled) < 2:
        raise InputError("need two or more labelled conversations, to hold one out; see --conversation-column")
    held = {rows[0]["conversation"] for rows in random.Random(seed).sample(labelled, _count(share, len(labelled)))}
    train = [rows for rows in groups if held.isdisjoint({rows[0]["conversation"], rows[0].get("source_conversation")})]
    log.info("Held out %d of %d labelled conversations as dev.", len(held), len(labelled))
    dev = (rows for rows in labelled if rows[0]["conversation"] in held)
    return from_conversations(train, table), from_conversations(dev, table)


def _hold_out_end(table: Dataset, share: float) -> tuple[Dataset, Dataset]:
    rows = [row for row, label in enumerate(column(table, "label")) if label]
    cut = rows[-max(1, _count(share, len(rows)))]
    log.info("There is one conversation, so its last %d turns are held out as dev.", len(table) - cut)
    return table.select(range(cut)), table.select(range(cut, len(table)))


def _count(share: float, total: int) -> int:
    return min(max(1, round(share * total)), total - 1)
