"""Which column of a user's table holds what."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from emoberta_cnn.data.corpora.credits import EKMAN
from emoberta_cnn.data.labels import NEGATIVE, WEIGHTS, normal_label
from emoberta_cnn.data.options import ReadOptions
from emoberta_cnn.errors import InputError

# Names without case, spaces or punctuation, best first. Two names from one string are equally plausible.
NAMES = {
    "text": (
        "text utterance message body content comment sentence msg messagetext messagebody messagecontent "
        "commenttext commentbody utterancetext",
        "transcript review tweet post reply feedback",
        "value line description",
    ),
    "conversation": (
        "conversation",
        "conversationid convid dialogueid dialogid chatid threadid ticketid sessionid caseid callid meetingid",
        "dialogue dialog chat thread ticket session ticketnumber ticketno conv",
    ),
    "speaker": (
        "speaker", "speakername", "author", "authorname", "sender", "sendername", "from", "username", "user",
        "participant", "character", "who", "name", "speakerid", "authorid", "senderid", "role", "userid",
    ),
    "turn": (
        "turn", "turnid", "turnindex", "turnidx", "turnnumber", "turnno", "utteranceid", "utteranceidx",
        "utteranceindex", "messageindex", "messagenumber", "seq", "sequence",
    ),
    "time": (
        "timestamp", "datetime", "sentat", "createdat", "time", "starttime", "start", "created", "sent", "ts", "date",
    ),
    "label": ("emotioninput", "label labels emotion emotionlabel", "sentiment", "class category tag mood"),
}  # fmt: skip
KNOWN = {role: {name for tier in tiers for name in tier.split()} for role, tiers in NAMES.items()}
FEELINGS = {*EKMAN, *NEGATIVE, "calm", "happiness", "happy", "love", "positive"}


@dataclass
class Roles:
    text: str
    conversation: str | None
    speaker: str | None
    turn: str | None
    time: str | None
    date: str | None  # when `time` may hold only the hour
    role: str | None  # a chat role: system and tool rows get no label
    label: str | None
    label_columns: dict[str, str]  # or a column for each label: its name, and the label's
    weights: str | None  # our own column of each label's weight

    def __str__(self) -> str:
        shown = ("text", "speaker", "conversation", "turn", "date", "time", "label")
        found = {role: getattr(self, role) for role in shown} | {"labels": list(self.label_columns)}
        return ", ".join(f"{role}={name!r}" for role, name in found.items() if name)


def plain(name: object) -> str:
    return re.sub(r"[\W_]", "", str(name).casefold())


def is_text_name(name: object, options: ReadOptions) -> bool:
    return plain(name) == plain(options.text_column) if options.text_column else plain(name) in KNOWN["text"]


def find_roles(columns: Sequence[str], options: ReadOptions, labels: bool, equal: Callable[[str, str], bool]) -> Roles:
    """`equal` says whether two columns hold the same values, in which case either will do."""
    named = {role: _named(columns, role, wanted) for role in NAMES if (wanted := getattr(options, f"{role}_column"))}
    free = [name for name in columns if name not in named.values()]

    def find(role: str) -> str | None:
        if role in named:
            return named[role]
        for tier in NAMES[role]:
            first, *others = [name for name in free if plain(name) in tier.split()] or [""]
            if rivals := [name for name in others if not equal(first, name)]:
                both = " and ".join(map(repr, [first, *rivals]))
                raise InputError(f"{both} could each be the {role} column; choose with --{role}-column")
            if first:
                return first
        return None

    def called(*names: str) -> str | None:
        return next((name for name in columns if plain(name) in names), None)

    text = find("text")
    if text is None:
        raise no_text_column(columns)
    turn = None if named.get("time") and "turn" not in named else find("turn")
    time = None if turn else find("time")
    date = called("date") if plain(time) == "time" else None
    label = find("label") if labels and not options.label_columns else None
    label_columns = _label_columns(free, options) if labels and not label and "label" not in named else {}
    weights = WEIGHTS if label == "label" and WEIGHTS in columns else None
    speaker, role = find("speaker"), called("role", "from")
    return Roles(text, find("conversation"), speaker, turn, time, date, role, label, label_columns, weights)


def _label_columns(columns: Sequence[str], options: ReadOptions) -> dict[str, str]:
    """Those that the user names, or else two or more that are named after feelings, as `joy` and `p_joy` are."""
    wanted = [_named(columns, "label", name) or "" for name in options.label_columns or ()]
    labels = {name: (normal_label(name) or "").removeprefix("p_") for name in wanted or columns}
    if wanted:
        return labels
    usual = {name: label for name, label in labels.items() if label in FEELINGS}
    return usual if len(usual) > 1 else {}


def no_text_column(columns: Sequence[object]) -> InputError:
    return InputError(f"found no text column among {_listed(columns)}; name it with --text-column")


def _named(columns: Sequence[str], role: str, wanted: str) -> str | None:
    found = [name for name in columns if name == wanted] or [name for name in columns if plain(name) == plain(wanted)]
    if not found and wanted != "none":
        raise InputError(f"there is no {role} column {wanted!r}; the columns are {_listed(columns)}")
    return found[0] if found else None


def _listed(columns: Sequence[object]) -> str:
    return ", ".join(repr(str(name)[:40]) for name in columns[:20]) + (", ..." if len(columns) > 20 else "")
