"""Pages and cards. HTML templates escape what they are given."""

import base64
import hashlib
import re
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent


def template_text(name: str) -> str:
    return (FOLDER / name).read_text(encoding="utf-8")


def render(template: str, /, **values: Any) -> str:
    from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape

    environment = Environment(
        loader=FileSystemLoader(FOLDER),
        autoescape=select_autoescape(),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["points"] = lambda share: f"{100 * share:.1f}"
    # Keeps a user's label text in Markdown.
    environment.filters["plain"] = lambda text: re.sub(r"[^\w .,'-]", lambda match: f"&#{ord(match[0])};", text)
    return environment.get_template(template).render(**values)


def script_hash(script: str) -> str:
    """What a content security policy names an inline script by."""
    return base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
