"""One self-contained page. The data rides in it as JSON, and the script draws only what is on screen."""

import json
from pathlib import Path
from typing import Any

from emoberta_cnn.files import write_text
from emoberta_cnn.templates import render, script_hash, template_text
from tokenization_emoberta_cnn import well_formed

# They share one scope, and each comes after those that it needs in order to load.
SCRIPTS = (
    "dom", "data", "address", "search", "corrections", "turn", "editor", "list", "timeline", "conversation",
    "periods", "overview", "queue", "keys", "main",
)  # fmt: skip


def write_page(data: dict[str, Any], path: Path) -> None:
    """`data` is from `page_data`."""
    script = "\n".join(template_text(f"page/{name}.js") for name in SCRIPTS)
    # With no "<" left, nothing in the data can end its element.
    packed = json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    page = render("conversations.html", data=well_formed(packed), script=script, script_hash=script_hash(script))
    write_text(path, page)
