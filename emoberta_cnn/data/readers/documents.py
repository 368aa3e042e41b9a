"""Which of an input's files hold conversations."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

from emoberta_cnn.data import limits
from emoberta_cnn.data.readers import json_rows
from emoberta_cnn.data.readers.archives import ARCHIVES, OTHER_FILES, Unpacker, is_hidden, is_pipe
from emoberta_cnn.data.readers.exports import EXPORTS, Export
from emoberta_cnn.data.readers.file import File
from emoberta_cnn.errors import InputError, log

IOS_CHAT = "_chat.txt"
WHATSAPP_CHAT = re.compile(r"_chat\.txt|.*WhatsApp.*\.txt")
TRIED = 5  # files, of which some may be empty, tried to tell whether a folder is an app's export


@dataclass
class Document:
    """What is read as one table: a file, the files over which an `export` spreads a chat, or a Python `table`."""

    title: str
    files: list[File]
    export: Export | None = None
    place: str = ""  # the path as the user knows it
    table: Any = None


def find_documents(names: Iterable[str | Path], unpacker: Unpacker, passed_over: Counter[str]) -> list[Document]:
    def in_path(path: Path, place: Path) -> Iterator[Document]:
        path = path if path.is_dir() else unpacker.unpack(path, passed_over)
        if not path.is_dir():
            yield Document(path.stem, [File(path, "", unpacker.options, passed_over)], place=str(place))
            return
        files = [File(each, "", unpacker.options, passed_over) for each in _walk(path, unpacker, passed_over)]
        if not files:
            raise InputError(f"{place} holds no file that can be read, such as .csv, .json, .txt or .vtt")
        for document in _exported(files, place) or [Document("", [file]) for file in files]:
            first = document.files[0].path
            if document.title:
                yield replace(document, place=str(place / first.relative_to(path)))
            else:
                yield from in_path(first, place / first.relative_to(path))

    documents: list[Document] = []
    for name in dict.fromkeys(names):
        if not is_pipe(name) and not Path(name).exists():
            raise InputError(f"no such file or folder: {name}")
        documents += in_path(unpacker.copy_pipe(name) if is_pipe(name) else Path(name), Path(name))
    counts = Counter(document.title for document in documents)
    for document in documents:
        if counts[document.title] > 1:
            document.title = document.place
        for file in document.files:
            file.title = document.title
    return documents


def _walk(folder: Path, unpacker: Unpacker, passed_over: Counter[str]) -> list[Path]:
    paths = list(islice(folder.rglob("*"), limits.FILES + 1))
    if len(paths) > limits.FILES:
        raise InputError(f"{folder.name} holds over {limits.FILES:,} files")
    files = [path for path in paths if path.is_file() and not is_hidden(path.relative_to(folder))]
    wanted = [path for path in files if unpacker.is_readable(path) or path.suffix.lower()[1:] in ARCHIVES]
    passed_over[OTHER_FILES] += len(files) - len(wanted)
    return sorted(wanted)


def _exported(files: list[File], place: Path) -> list[Document]:
    """An app's export has settings and attachments beside its chats. They are no conversations."""
    chats = [file for file in files if WHATSAPP_CHAT.fullmatch(file.name)]
    documents = [Document(_folder_name(each) if each.name == IOS_CHAT else each.path.stem, [each]) for each in chats]
    for export in EXPORTS.values() if not files[0].options.mapping else ():
        named = [file for file in files if export.files and re.fullmatch(export.files, file.name)]
        if any(json_rows.is_export(export, file) for file in named[:TRIED]):
            folders = defaultdict(list)
            for file in named:
                folders[file.path.parent].append(file)
            documents += [Document(_folder_name(own[0]), own, export) for own in folders.values()]
    used = {file.path for document in documents for file in document.files}
    if documents and (others := [file.name for file in files if file.path not in used]):
        shown = ", ".join(others[:5]) + (f" and {len(others) - 5:,} more" if others[5:] else "")
        log.warning("%s holds an app's export, so only its chats are read, and not %s.", place, shown)
    return documents


def _folder_name(file: File) -> str:
    return file.path.absolute().parent.name or file.path.stem
