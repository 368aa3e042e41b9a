"""Word documents, in which Teams, Meet and Otter save their transcripts."""

import zipfile
import zlib
from collections.abc import Iterator
from typing import IO
from xml.etree.ElementTree import ParseError, iterparse

from emoberta_cnn.data.readers import plain_text
from emoberta_cnn.data.readers.archives import check_office_size
from emoberta_cnn.data.readers.file import File, Rows
from emoberta_cnn.errors import InputError

WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
SPACING = {f"{WORD}p": "\n", f"{WORD}br": "\n", f"{WORD}cr": "\n", f"{WORD}tab": "\t"}


def read(file: File) -> Rows:
    try:
        with zipfile.ZipFile(file.path) as archive:
            check_office_size(archive, file.name, "save it as .txt")
            with archive.open("word/document.xml") as stream:
                text = "".join(_pieces(stream))
    except (zipfile.BadZipFile, zlib.error, KeyError, ParseError) as error:
        raise InputError(f"{file.name} is not a readable .docx document") from error
    return plain_text.read_text(file, text, "docx")


def _pieces(stream: IO[bytes]) -> Iterator[str]:
    for _, element in iterparse(stream):
        yield (element.text or "") if element.tag == f"{WORD}t" else SPACING.get(element.tag, "")
        element.clear()
