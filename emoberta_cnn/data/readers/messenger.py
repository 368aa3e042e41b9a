"""Messenger and Instagram escape each byte of UTF-8 as a character, and write notices as if they were messages."""

import re

from emoberta_cnn.data.readers.file import File, Record

NOTICE = re.compile(
    r"Liked a message|Reacted \S{1,12} to your message"
    r"|.{1,80} (?:sent an attachment|reacted \S{1,12} to your message|liked a message)\.?"
    r"|You (?:are now connected on Messenger|can now (?:call|message) .{1,150})\.?"
)
EVENT = re.compile(
    r" (?:named the group|changed the (?:group photo|theme|chat theme)|set (?:the|your|his|her|their) (?:own )?nickname"
    r"|set the (?:emoji|quick reaction)|created (?:the group|a poll)|left the group|shared a story|pinned a message"
    r"|started an? (?:audio |video )?(?:call|chat)|joined the (?:call|video)|added .{1,80} to the group)"
)


def repair(thread: Record, _: File) -> Record:
    """Mends the thread in place, so that its title is mended too."""
    from ftfy import fix_encoding  # slow to import

    for fields in (thread, *thread["messages"]):
        fields |= {key: fix_encoding(own) for key, own in fields.items() if isinstance(own, str) and not own.isascii()}
    return {
        "messages": [message | {"content": None} if _is_notice(message) else message for message in thread["messages"]]
    }


def _is_notice(message: Record) -> bool:
    """An event is told of its sender, by their name. The same words about someone else are speech."""
    text, name = (message.get("content") or "").strip(), message.get("sender_name") or ""
    actor = next((each for each in (name, name.partition(" ")[0]) if each and text.startswith(each)), None)
    return bool(NOTICE.fullmatch(text) or (actor and EVENT.match(text, len(actor))))
