"""Which column of a user's table holds what."""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from emoberta_cnn.data import limits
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
        "value line description contents parts",
    ),
    "conversation": (
        "conversation",
        "conversationid convid dialogueid dialogid chatid threadid ticketid sessionid caseid callid meetingid",
        "dialogue dialog chat thread ticket session ticketnumber ticketno conv",
    ),
    "speaker": (
        "speaker", "speakername", "author", "authorname", "sender", "sendername", "from", "username", "user",
        "participant", "character", "who", "name", "speakerid", "authorid", "senderid", "role", "userid",
        "creator",
    ),
    "turn": (
        "turn", "turnid", "turnindex", "turnidx", "turnnumber", "turnno", "utteranceid", "utteranceidx",
        "utteranceindex", "messageindex", "messagenumber", "seq", "sequence",
    ),
    "time": (
        "timestamp", "datetime", "sentat", "createdat", "time", "starttime", "start", "created", "sent", "ts",
        "timestampms", "timems", "createdatms", "sentatms", "tsms", "starttimems", "startms", "epochms", "unixtime",
        "createtime", "createdtime", "createdutc", "senttime", "date",
    ),
    "label": ("emotioninput", "label labels emotion emotionlabel", "sentiment", "class category tag mood"),
}  # fmt: skip
KNOWN = {role: {name for tier in tiers for name in tier.split()} for role, tiers in NAMES.items()}
DATES = ("date", "startdate", "sentdate", "datesent", "messagedate", "createddate", "calldate", "chatdate")
SIDES = ("speaker", "author", "sender", "participant", "user")
ROLE_NAMES = ("role", *(f"{side}role" for side in SIDES), *(f"{side}type" for side in SIDES))
# Columns of true and false, with the role for false and for true.
ROLE_FLAGS = {
    "inbound": ("agent", "user"),
    "isinbound": ("agent", "user"),
    "iscustomer": ("agent", "user"),
    "isagent": ("user", "agent"),
    "isstaff": ("user", "agent"),
    "isbot": ("user", "bot"),
    "bot": ("user", "bot"),
}
REPLY_NAMES = (
    "inresponsetotweetid", "inreplytostatusid", "inreplytotweetid", "inreplytoid", "inreplyto", "replytomessageid",
    "replytomsgid", "replytoid", "replyto", "parentmessageid", "parentcommentid", "parentid",
)  # fmt: skip
ID_NAMES = ("tweetid", "statusid", "messageid", "msgid", "commentid", "id", "postid")
FEELINGS = {*EKMAN, *NEGATIVE, "calm", "happiness", "happy", "love", "positive"}


@dataclass
class Roles:
    text: str
    conversation: str | None
    speaker: str | None
    turn: str | None
    time: str | None
    date: str | None  # serves where `time` holds no date
    role: str | None  # who serves and who is served; system and tool rows get no label
    label: str | None
    label_columns: dict[str, str]  # or a column for each label: its name, and the label's
    weights: str | None  # our own column of each label's weight

    def __str__(self) -> str:
        shown = ("text", "speaker", "conversation", "turn", "date", "time", "label")
        found = {role: getattr(self, role) for role in shown} | {"labels": list(self.label_columns)}
        return ", ".join(f"{role}={name!r}" for role, name in found.items() if name)


def plain(name: object) -> str:
    return _plain(str(name))


@lru_cache(maxsize=4096)
def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def quoted(name: str) -> str:
    """A field's name as JMESPath needs it."""
    return name if name.isidentifier() and name.isascii() else json.dumps(name, ensure_ascii=False)


def called(columns: Iterable[str], names: Iterable[str]) -> str | None:
    """The column with the earliest of these names."""
    found = {plain(column): column for column in reversed(list(columns))}
    return next((found[name] for name in names if name in found), None)


def key_of(columns: Iterable[str], role: str) -> str | None:
    return called(columns, (name for tier in NAMES[role] for name in tier.split()))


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

    text = find("text")
    if text is None:
        raise no_text_column(columns)
    turn = None if named.get("time") and "turn" not in named else find("turn")
    time = None if turn else find("time")
    date = called(free, DATES) if time and plain(time) not in DATES else None
    label = find("label") if labels and not options.label_columns else None
    label_columns = _label_columns(free, options) if labels and not label and "label" not in named else {}
    weights = WEIGHTS if label == "label" and WEIGHTS in columns else None
    speaker, role = find("speaker"), called(columns, (*ROLE_NAMES, *ROLE_FLAGS, "from"))
    return Roles(text, find("conversation"), speaker, turn, time, date, role, label, label_columns, weights)


def find_reply_columns(columns: Sequence[str], roles: Roles, options: ReadOptions) -> tuple[str, str] | None:
    """The columns of a row's id and of the id that it answers, where no other column groups the rows."""
    own, answered = called(columns, ID_NAMES), called(columns, REPLY_NAMES)
    if options.conversation_column == "none" or roles.conversation not in (None, answered):
        return None
    return (own, answered) if own and answered else None


def _label_columns(columns: Sequence[str], options: ReadOptions) -> dict[str, str]:
    """Those that the user names, or else two or more that are named after feelings, as `joy` and `p_joy` are."""
    wanted = [_named(columns, "label", name) or "" for name in options.label_columns or ()]
    labels = {name: (normal_label(name) or "").removeprefix("p_") for name in wanted or columns}
    if wanted:
        return labels
    usual = {name: label for name, label in labels.items() if label in FEELINGS}
    return usual if len(usual) > 1 else {}


def check_columns(count: int) -> None:
    if count > limits.COLUMNS:
        raise InputError(f"the data has more than {limits.COLUMNS:,} columns")


def no_text_column(columns: Sequence[object]) -> InputError:
    return InputError(
        f"found no text column among {_listed(columns)}; name it with --text-column, or with --mapping if it is nested"
    )


def _named(columns: Sequence[str], role: str, wanted: str) -> str | None:
    found = [name for name in columns if name == wanted] or [name for name in columns if plain(name) == plain(wanted)]
    if not found and wanted != "none":
        raise InputError(f"there is no {role} column {wanted!r}; the columns are {_listed(columns)}")
    return found[0] if found else None


def _listed(columns: Sequence[object]) -> str:
    return ", ".join(repr(str(name)[:40]) for name in columns[:20]) + (", ..." if len(columns) > 20 else "")
