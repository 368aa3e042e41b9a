"""Slack's messages name people by id, and have a markup of their own."""

import html
import json
import re
from functools import lru_cache
from pathlib import Path
from typing import Any

from emoberta_cnn.data import limits
from emoberta_cnn.data.options import ReadOptions
from emoberta_cnn.data.readers.file import File, Record

LINK = re.compile(r"<([@#!]?)([^<>|]*)(?:\|([^<>]*))?>")


def with_names(value: Any, file: File) -> list[Record]:
    """Each message with its speaker, its plain text and, in a thread, the thread's name."""
    messages = value if isinstance(value, list) else value.get("messages", [value])
    users = _users(file)
    names = {each.get("user"): _name(each["user_profile"]) for each in messages if each.get("user_profile")}

    def name(user: str | None) -> str | None:
        return _name(users.get(user, {})) or names.get(user)

    def spelled(link: re.Match[str]) -> str:
        sign, target, label = link.groups()
        return sign.replace("!", "@") + ((name(target) if sign == "@" else None) or label or target).lstrip("@")

    def message(own: Record) -> Record:
        user = own.get("user")
        is_bot = own.get("bot_id") or user == "USLACKBOT" or users.get(user, {}).get("is_bot")
        bot_name = own.get("username") or _name(own.get("bot_profile") or {})
        return own | {
            "speaker": name(user) or own.get("user_name") or bot_name or user or own.get("bot_id"),
            "role": "bot" if is_bot else "user",
            "text": html.unescape(LINK.sub(spelled, own.get("text") or "")),
            "thread": own.get("thread_ts") and f"{file.title}/{own['thread_ts']}",
        }

    return list(map(message, messages))


def _name(user: Record) -> str | None:
    profile = user.get("profile") or user
    return user.get("real_name") or profile.get("real_name") or profile.get("display_name") or user.get("name")


def _users(file: File) -> dict[Any, Record]:
    """An export lists them beside its channels' folders."""
    for folder in file.path.absolute().parents[:2]:
        if (path := folder / "users.json").is_file():
            return _read_users(path, path.stat().st_mtime_ns)
    return {}


@lru_cache(maxsize=1)
def _read_users(path: Path, _modified: int) -> dict[Any, Record]:
    users = json.loads(File(path, "", ReadOptions()).read(limits.JSON_BYTES))
    return {user.get("id"): user for user in users if isinstance(user, dict)}
