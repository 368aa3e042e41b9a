"""What the readers' tests share."""

import io
import json
import zipfile

from emoberta_cnn.data.options import ReadOptions
from emoberta_cnn.data.source import read

LINES = ("The lamp flickers.", "Sorry, a spare ships today.", "Great, thanks!")
ONE, TWO, THREE = LINES
CHAT = list(zip(("Ana Li", "Bo Ek", "Ana Li"), LINES, strict=True))


def as_bytes(content):
    if isinstance(content, list | dict):
        content = json.dumps(content)
    return content if isinstance(content, bytes) else content.encode()


def save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(as_bytes(content))
    return path


def zipped(members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, as_bytes(content))
    return stream.getvalue()


def rows_of(data, **options):
    with read(data, ReadOptions(**options), labels=True) as source:
        return list(source.table_rows())


def turns_of(data, **options):
    with read(data, ReadOptions(**options)) as source:
        return [(row["conversation"], row["speaker"], row["text"]) for row in source.table_rows()]


def roles_of(data):
    with read(data) as source:
        return [record.role for record in source.records]


def said(rows):
    return [row[1:] for row in rows]


def texts(rows):
    return [row[2] for row in rows]


def names(rows):
    return [row[0] for row in rows]


def spoken_by(*speakers):
    return list(zip(speakers, LINES, strict=False))
