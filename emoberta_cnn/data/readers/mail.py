"""An e-mail is one turn, by its sender."""

import re
from email import message_from_bytes, policy
from email.errors import MessageError
from typing import Any

from emoberta_cnn.data import limits
from emoberta_cnn.data.readers.file import File, Rows
from emoberta_cnn.errors import InputError

HEADER = re.compile(r"[\w-]+:|[ \t]")
HEADER_BYTES = 2000  # Python parses a longer header in more than linear time


def is_mail(head: str) -> bool:
    lines = head.partition("\n\n")[0].lower().split("\n")
    has_sender = any(line.startswith("from:") and "@" in line for line in lines)
    return has_sender and len(lines) > 2 and all(map(HEADER.match, lines))


def read(file: File) -> Rows:
    file.check_size(limits.TRANSCRIPT_BYTES, "remove its attachments")
    content = file.path.read_bytes().removeprefix(b"\xef\xbb\xbf").lstrip()
    try:
        mail: Any = message_from_bytes(content, policy=policy.default.clone(header_factory=_header))
        senders = mail["from"].addresses if mail["from"] else ()
        text = _text(mail.get_body(("plain",))) or _text(mail.get_body(("html",)))
        details = {"time": str(mail["date"] or ""), "subject": str(mail["subject"] or "")}
    except (LookupError, MessageError, RecursionError, AttributeError) as error:  # as the parser fails on bad headers
        raise InputError(f"{file.name} is not a readable e-mail: {error}") from error
    if not senders:
        raise InputError(f"{file.name} is not an e-mail: it has no From line")
    speaker = senders[0].display_name or senders[0].addr_spec
    record = {"conversation": file.title, "turn": 1, **details, "speaker": speaker, "body": text}
    return Rows(iter([record] if text else []), text_column="body", markup=True)


def _header(name: str, value: str) -> Any:
    return policy.default.header_factory(name, value[:HEADER_BYTES])


def _text(body: Any) -> str:
    """HTML is marked as such, since a fragment need not look like it."""
    if body is None:
        return ""
    charset = body.get_content_charset("utf-8")
    text = body.get_payload(decode=True).decode(charset, "replace").replace("\r\n", "\n").replace("\r", "\n").strip()
    return f"<html>{text}</html>" if body.get_content_subtype() == "html" else text
