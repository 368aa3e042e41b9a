"""What WhatsApp itself writes into a chat. Stubs are known by their shape where they have one, in any language."""

import re

MARKS = "\u200e\u200f\u202a\u202b\u202c\u2066\u2067\u2068\u2069\u061c\ufeff"  # invisible: of direction, and the BOM
EVENT = re.compile(r" (?:created group|changed (?:the|this) (?:subject|group)) ")
QUOTE = re.compile('["\u201c\u201d\u201e\u00ab\u00bb]')
# <Media omitted>, <This message was edited>, <attached: 1.jpg>; but not <3, <b> or <rolls eyes>
BRACKETED = r"<(?:[A-Z][^\W\d]{1,20}(?: [^\s<>]{1,20}){1,6}|[^\x00-\x7f][^<>]{2,60}|\w{3,20} ?: [^<>]{1,200}\.\w{2,5})>"
OMITTED = r"[\w ]{1,20} (?:omitted|weggelassen|omitid[ao]|absente?|omess[ao]|ocultad[ao]|weggelaten)"
EDITED = r"[A-Z][^<>]{0,40}(?:was edited|bearbeitet|editó|editad[ao]|modifié|modificato|bewerkt)[^<>]{0,20}"
ENDING = re.compile(rf"\s?(?:\u200e(?:<[^<>]{{1,200}}>|{OMITTED})|<{EDITED}>)$")
STUB = re.compile(
    rf"{BRACKETED}|<{OMITTED}>|null|(?:image|video|audio|sticker|GIF|document|Contact card) omitted"
    r"|\w{3,20} ?: https://maps\.google\.com/\S+|live location shared|Missed (?:group )?(?:voice|video) call"
    r"|Waiting for this message(?:\. This may take a while)?|Messages (?:and calls|to this \w+) are .{0,30}end-to-end.*"
    r"|This message was deleted|You deleted this message|Diese Nachricht wurde gelöscht"
    r"|Du hast diese Nachricht gelöscht"
    r"|Se eliminó este mensaje|Eliminaste este mensaje|Este mensaje fue eliminado|Ce message a été supprimé"
    r"|Vous avez supprimé ce message|Mensagem apagada|Es[st]a mensagem foi apagada|Você apagou esta mensagem"
    r"|Questo messaggio è stato eliminato|Hai eliminato questo messaggio|Dit bericht is verwijderd"
)
ATTACHED = re.compile(r"(?P<name>(?P<stem>.{1,200})\.\w{2,5}) \((?P<note>[^()\d]{2,30})\)")
MEDIA_NAME = re.compile(r"[A-Z]{3}-\d{8}-WA\d+")
ATTACHED_WORD = re.compile(
    r"attached|adjunto|anexado|angehängt|joint|allegato|bijgevoegd|terlampir|ekli|załącz|[^\0-\u024f]"
)
IOS_DOCUMENT = re.compile(r".{1,200}\.\w{2,5}(?: \u2022 .{1,30})?")
POLL_OPTION = re.compile(r"[^\Wa-z]{3,12} ?: .{1,200} \([^()]{0,10}\d[^()]{0,15}\)")
ENCRYPTED = re.compile(r"(?:end-to-end|Ende-zu-Ende|extremo a extremo|bout en bout|ponta a ponta).*WhatsApp")


def is_event(name: str) -> bool:
    """Whether what comes before the first colon is no name, because the colon lies in a group's quoted title."""
    return bool(EVENT.search(name)) or (len(QUOTE.findall(name)) == 1 and name.count(" ") > 1)


def said(lines: list[str], is_ios: bool, is_first: bool) -> str:
    """What a person wrote in one entry. Only on iOS does U+200E mark the app's own words."""
    first = lines[0].strip().strip(MARKS)
    if (is_first and ENCRYPTED.search(first[:300])) or _is_poll(first, lines[-1].strip(MARKS)):
        return ""
    if (file := ATTACHED.fullmatch(first)) and (MEDIA_NAME.match(first) or ATTACHED_WORD.search(file["note"])):
        lines = [line for line in lines[1:] if line.strip(MARKS) not in (file["name"], file["stem"])]
    elif STUB.fullmatch(first.removesuffix(".")) or (is_ios and _is_marked(lines[0])):
        lines = lines[1:]
    kept = (ENDING.sub("", line) for line in lines if not (is_ios and line.startswith("\u200e")))
    return "\n".join(kept).strip().strip("\u200e\u200f\ufeff")


def _is_marked(line: str) -> bool:
    before = ENDING.sub("", line)
    return line.startswith("\u200e") or (before != line and bool(IOS_DOCUMENT.fullmatch(before)))


def _is_poll(first: str, last: str) -> bool:
    return first.endswith(":") and first.isupper() and bool(POLL_OPTION.fullmatch(last))
