"""Who speaks in a row, and on which side."""

from typing import Any

from emoberta_cnn.data.cells import cell_text
from emoberta_cnn.data.columns import ROLE_FLAGS, Roles, plain

NAME_FIELDS = (
    "nickname", "displayname", "realname", "fullname", "name", "username", "screenname", "login", "email", "id", "role",
)  # fmt: skip
TRUTHS = {"true": 1, "t": 1, "yes": 1, "y": 1, "1": 1, "1.0": 1, "false": 0, "f": 0, "no": 0, "n": 0, "0": 0, "0.0": 0}


def speaker_and_role(record: dict[str, Any], roles: Roles) -> tuple[str, str]:
    """A speaker may be an object with a name, as in {"author": {"name": "Ana", "type": "agent"}}."""
    person = record.get(roles.speaker or "")
    role = _role(roles.role or "", record.get(roles.role or ""))
    if isinstance(person, dict):
        role = role or _role("", person)
        fields = {plain(key): value for key, value in person.items() if isinstance(value, str | int) and value != ""}
        person = next((fields[name] for name in NAME_FIELDS if name in fields), person or None)
    return cell_text(person, roles.speaker).strip(), role


def _role(column: str, value: Any) -> str:
    if isinstance(value, dict):
        own = {key: each for key, each in value.items() if not isinstance(each, dict | list)}
        return next(
            filter(None, (_role(key, own[key]) for key in own if plain(key) in (*ROLE_FLAGS, "role", "type"))), ""
        )
    cell = cell_text(value, column).strip()
    if plain(column) in ROLE_FLAGS:
        return ROLE_FLAGS[plain(column)][TRUTHS[cell.lower()]] if cell.lower() in TRUTHS else ""
    return cell
