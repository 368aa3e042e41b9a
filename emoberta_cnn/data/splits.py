"""From a DATA name to tables of turns."""

import random
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from datasets import Dataset, DatasetDict

from emoberta_cnn.data.corpora import CORPORA, MELD, Corpus, corpus_file
from emoberta_cnn.data.options import ReadOptions
from emoberta_cnn.data.table import Splits, column, conversations, from_conversations, make_table
from emoberta_cnn.errors import InputError, log

WHOLE = "all"  # the one split of data that has none
ALIASES = {"validation": "dev", "valid": "dev", "val": "dev", "training": "train"}
SPLIT_FILE = re.compile(r"(train|training|dev|validation|valid|val|test)(_balanced)?(?:[-_.].*)?", re.IGNORECASE)
PROVENANCE = ("method", "source_conversation", "source_turn", "source_text")  # columns of an augmented table
Loaders = Mapping[str, Callable[[], Dataset]]


@dataclass
class Data:
    """Splits, each read when first asked for. `corpus` is the public corpus that they come from, if any."""

    loaders: Loaders
    corpus: Corpus | None = None
    hub_id: str | None = None
    facts: dict[str, Any] = field(default_factory=dict)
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


def load_data(data: Any, options: ReadOptions | None = None) -> Data:
    """`data` is a file, a folder, a corpus name, a Hub id, a DataFrame, a Dataset or a DatasetDict."""
    options = options or ReadOptions()
    if isinstance(data, DatasetDict):
        return Data({ALIASES.get(str(k), str(k)): partial(_read, table, options) for k, table in data.items()})
    if not isinstance(data, str | Path) or data == "-":
        return Data({WHOLE: partial(_read, data, options)})
    path = Path(data)
    if path.is_file():
        return _file(path, options)
    if str(data) in CORPORA:
        return _corpus(CORPORA[str(data)], options, path)
    if path.is_dir():
        return _folder(path, options)
    from emoberta_cnn.data.stored import from_hub

    return from_hub(str(data), options)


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


def _read(data: Any, options: ReadOptions) -> Dataset:
    from emoberta_cnn.data.source import read

    with read(data, options, labels=True) as source:
        extra = PROVENANCE if set(PROVENANCE) <= set(source.columns) else ()
        return make_table(source.table_rows(extra), extra)


def _corpus_in(corpus: Corpus, folder: Path, options: ReadOptions) -> Data:
    paths = {split: folder / name for split, (name, _) in corpus.files.items() if corpus.holds(folder, split)}
    return Data({split: _loader(corpus, path, options) for split, path in paths.items()}, corpus)


def _downloaded(corpus: Corpus, split: str) -> Dataset:
    return make_table(corpus.read(corpus.download(split)))


def _corpus(corpus: Corpus, options: ReadOptions, here: Path) -> Data:
    root = Path(options.corpora) if options.corpora else None
    for folder in (root / corpus.name.removesuffix("-3"), root) if root else (here,):
        if (data := _corpus_in(corpus, folder, options)).loaders:
            return data
    if root:
        raise InputError(f"{root} does not hold the files of {corpus.name}")
    return Data({split: partial(_downloaded, corpus, split) for split in corpus.files}, corpus)


def _file(path: Path, options: ReadOptions) -> Data:
    corpus, split = corpus_file(path) or (None, WHOLE)
    return Data({split: _loader(corpus, path, options)}, corpus)


def _loader(corpus: Corpus | None, path: Path, options: ReadOptions) -> Callable[[], Dataset]:
    """MELD's files are ordinary tables, so the reading flags apply to them."""
    if corpus is None or corpus is MELD:
        return partial(_read, path, options)
    return lambda: make_table(corpus.read(path))


def _folder(folder: Path, options: ReadOptions) -> Data:
    for corpus in CORPORA.values():
        if (data := _corpus_in(corpus, folder, options)).loaders:
            return data
    files: dict[str, Path] = {}
    for path in sorted(folder.iterdir()):
        if path.is_file() and (match := SPLIT_FILE.fullmatch(path.stem)):
            split = ALIASES.get(match[1].lower(), match[1].lower()) + (match[2] or "")
            if files.setdefault(split, path) != path:
                raise InputError(f"{folder} has two {split} files: {files[split].name} and {path.name}")
    if not files:
        raise InputError(f"{folder} holds no corpus, and no files named train, dev or test")
    from emoberta_cnn.data.stored import FACTS, read_facts

    facts = read_facts(folder / FACTS)
    loaders = {split: partial(_read, path, options) for split, path in files.items()}
    return Data(loaders, CORPORA.get(facts.get("corpus", "")), facts=facts)
