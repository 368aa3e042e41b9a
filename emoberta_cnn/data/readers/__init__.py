"""Readers turn a file into rows. They leave it to `Source` to work out what the columns mean."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

from emoberta_cnn.data.options import SUFFIXES, Files, ReadOptions
from emoberta_cnn.data.readers import (
    arrow,
    delimited,
    excel,
    json_rows,
    mail,
    mapping,
    plain_text,
    subtitles,
    whatsapp,
    word,
)
from emoberta_cnn.data.readers.archives import Unpacker, packed_kind
from emoberta_cnn.data.readers.documents import Document, find_documents
from emoberta_cnn.data.readers.file import File, Rows
from emoberta_cnn.errors import InputError, log
from emoberta_cnn.files import scratch_folder

TABLES = {
    "csv": delimited.read,
    "tsv": delimited.read,
    "xlsx": excel.read,
    "parquet": arrow.read_parquet,
}
OTHERS = {
    "json": json_rows.read,
    "jsonl": json_rows.read_lines,
    "whatsapp": whatsapp.read,
    "vtt": subtitles.read,
    "srt": subtitles.read,
    "eml": mail.read,
    "docx": word.read,
    "text": plain_text.read,
    "lines": plain_text.read_lines,
}
UNREAD = {
    "xls ods numbers": "save it as .xlsx",
    "doc odt rtf pdf": "save it as .docx or .txt",
    "html htm xml": "export the chat as JSON, CSV or text",
    "msg mbox pst": "save the messages as .eml",
    "zip gz tar tgz 7z rar bz2 xz zst": "unpack it",
}
HEAD = 65_536  # characters looked at to tell a format


@contextmanager
def open_documents(data: Any, options: ReadOptions) -> Iterator[list[Document]]:
    """Copies of pipes and unpacked archives last until the block ends."""
    if not isinstance(data, str | Path | Files):
        yield [Document("data", [], table=data)]
        return
    passed_over: Counter[str] = Counter()
    with scratch_folder() as scratch:
        names = data if isinstance(data, Files) else [data]
        yield find_documents(names, Unpacker(scratch, options), passed_over)
    for what, count in (+passed_over).items():
        log.info("Passed over %s %s.", f"{count:,}", what)


def read_rows(document: Document, options: ReadOptions) -> Rows:
    if not document.files:
        return _from_table(arrow.read_object(document.table), File(Path(), document.title, options))
    if export := document.export:
        pages = (mapping.records(export, json_rows.values(file), file) for file in document.files)
        return Rows(chain.from_iterable(pages), text_column="text")
    file = document.files[0]
    kind = options.format or _format(file)
    return _from_table(TABLES[kind](file), file) if kind in TABLES else OTHERS[kind](file)


def _from_table(rows: Rows, file: File) -> Rows:
    if export := mapping.user_export(file.options):
        return mapping.export_rows(export, rows.records, file)
    return mapping.user_rows(rows, file.options)


def _format(file: File) -> str:
    """By the file's name or, for a name like chat.txt, by how it begins."""
    suffix = file.path.suffix.lower().lstrip(".")
    for suffixes, advice in UNREAD.items():
        if suffix in suffixes.split():
            raise InputError(f"cannot read {file.name}; {advice} first")
    if kind := SUFFIXES.get(suffix) or packed_kind(file.path):
        if kind not in TABLES | OTHERS:
            raise InputError(f"{file.name} is an archive within an archive; unpack it first")
        return kind
    with file.open() as stream:
        head = stream.read(HEAD).lstrip()
    if re.match(r'\{\s*"|\[\s*[\[{"]', head):
        return "json"
    if subtitles.START.match(head):
        return "vtt"
    if whatsapp.is_chat(head):
        return "whatsapp"
    if mail.is_mail(head):
        return "eml"
    return "csv" if delimited.is_table(head, file.options) else "text"
