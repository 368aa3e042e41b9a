"""How to read a user's data. Light, so that the command line can list these as flags."""

from dataclasses import dataclass

from emoberta_cnn.options import option

FORMATS = ("csv", "tsv", "xlsx", "parquet", "json", "jsonl", "whatsapp", "vtt", "srt", "eml", "docx", "text", "lines")
SUFFIXES = {name: name for name in FORMATS} | {"ndjson": "jsonl", "xlsm": "xlsx", "pq": "parquet"}


class Files(tuple[str, ...]):
    """Several files or folders, read as one input."""


@dataclass(frozen=True)
class ReadOptions:
    text_column: str | None = option(None, "column with the messages")
    speaker_column: str | None = option(None, "column with the speakers, or none")
    conversation_column: str | None = option(None, "column that groups rows into conversations, or none")
    turn_column: str | None = option(None, "column that numbers the turns, or none")
    time_column: str | None = option(None, "column with the times of the turns, or none")
    label_column: str | None = option(None, "column with the labels, or none")
    label_columns: list[str] | None = option(None, "a column for each label, holding its votes or probability")
    mapping: list[str] | None = option(
        None, "where your JSON has its turns, text, speaker and so on, as JMESPath", metavar="FIELD=PATH"
    )
    keep_markup: bool = option(False, "score HTML and quoted replies as they stand")
    date_order: str | None = option(None, "how to read a date such as 01/02/2024", choices=("dmy", "mdy"))
    format: str | None = option(None, "the file's format, if its name does not tell", choices=FORMATS)
    encoding: str = option("utf-8-sig", "the file's encoding (default UTF-8)")
    sheet: str | None = option(None, "sheet of an Excel workbook")
    subset: str | None = option(None, "config of a Hub data set, such as a balancing")
    corpora: str | None = option(None, "folder with the named corpora's files, in place of downloading them")
