"""From a DATA name to tables of turns."""

from functools import partial
from pathlib import Path
from typing import Any

from datasets import Dataset, DatasetDict

from emoberta_cnn.data import stored
from emoberta_cnn.data.corpora.credits import CORPORA
from emoberta_cnn.data.corpora.files import FILES, corpus_file
from emoberta_cnn.data.corpora.voted import VOTED
from emoberta_cnn.data.hub_data import load_from_hub
from emoberta_cnn.data.labels import WEIGHTS
from emoberta_cnn.data.options import FORMATS, ReadOptions
from emoberta_cnn.data.source import read
from emoberta_cnn.data.splits import ALIASES, WHOLE, Data
from emoberta_cnn.data.table import PROVENANCE, make_table
from emoberta_cnn.errors import InputError, log
from emoberta_cnn.files import is_hub_id, split_files


def load_data(data: Any, options: ReadOptions | None = None) -> Data:
    """`data` is a file, a folder, a corpus name, a Hub id, a DataFrame, a Dataset or a DatasetDict."""
    options = options or ReadOptions()
    if isinstance(data, DatasetDict):
        return Data({ALIASES.get(str(k), str(k)): partial(_read, table, options) for k, table in data.items()})
    if not isinstance(data, str | Path) or data == "-":
        return Data({WHOLE: partial(_read, data, options)})
    path = Path(data)
    if path.exists() and not path.is_dir():
        return _file(path, options)
    if str(data) in CORPORA:
        return _corpus(str(data), options)
    if path.is_dir():
        return _folder(path, options)
    return _from_hub(str(data), options)


def _read(data: Any, options: ReadOptions) -> Dataset:
    with read(data, options, labels=True) as source:
        extra = PROVENANCE if set(PROVENANCE) <= set(source.columns) else ()
        return make_table(source.table_rows(extra), (*extra, *source.labels.extra_columns))


def _corpus_split(name: str, split: str, options: ReadOptions, paths: list[Path] | None = None) -> Dataset:
    files = FILES[name]
    paths = paths or files.download(split)
    return make_table(files.read(split, paths), files.extra_columns) if files.read else _read(paths[0], options)


def _corpus_in(name: str, folder: Path, options: ReadOptions) -> Data:
    found = {split: paths for split in FILES[name].splits if (paths := FILES[name].find(split, folder))}
    return Data({split: partial(_corpus_split, name, split, options, found[split]) for split in found}, CORPORA[name])


def _corpus(name: str, options: ReadOptions) -> Data:
    root = Path(options.corpora) if options.corpora else None
    if name in VOTED:
        return Data({WHOLE: lambda: make_table(VOTED[name](root), [WEIGHTS])}, CORPORA[name])
    for folder in (root / name, root / name.partition("-")[0], root) if root else (Path(name),):
        if (data := _corpus_in(name, folder, options)).loaders:
            return data
    if root:
        raise InputError(f"{root} does not hold the files of {name}")
    return Data({split: partial(_corpus_split, name, split, options) for split in FILES[name].splits}, CORPORA[name])


def _file(path: Path, options: ReadOptions) -> Data:
    if found := corpus_file(path):
        name, split = found
        return Data({split: partial(_corpus_split, name, split, options, [path])}, CORPORA[name])
    return Data({WHOLE: partial(_read, path, options)})


def _folder(folder: Path, options: ReadOptions) -> Data:
    for name in FILES:
        if (data := _corpus_in(name, folder, options)).loaders:
            return data
    files: dict[str, Path] = {}
    for path, name in split_files(folder).items():
        kind, mark, variant = name.partition("_")
        split = ALIASES.get(kind, kind) + mark + variant
        if files.setdefault(split, path) != path:
            raise InputError(f"{folder} has two {split} files: {files[split].name} and {path.name}")
    if not files:
        return Data({WHOLE: partial(_read, folder, options)})
    if others := [path for path in folder.glob(f"*{next(iter(files.values())).suffix}") if path not in files.values()]:
        log.info("%s has files named for splits, so others, such as %s, are not read.", folder, others[0].name)
    info = stored.read_info(folder / stored.INFO_FILE)
    loaders = {split: partial(_read, path, options) for split, path in files.items()}
    return Data(loaders, CORPORA.get(info.get("corpus", "")), info=info)


def _from_hub(name: str, options: ReadOptions) -> Data:
    if not is_hub_id(name) or Path(name).suffix.lower()[1:] in (*FORMATS, "txt", "md", "zip", "gz"):
        raise InputError(f"no such file or folder: {name} (the corpora are {', '.join(CORPORA)})")
    splits, info = load_from_hub(name, options.subset)
    return Data(load_data(splits, options).loaders, CORPORA.get(info.get("corpus", "")), name, info)
