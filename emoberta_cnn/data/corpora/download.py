"""Files from a pinned commit of a public repository."""

import hashlib
import shutil
import urllib.request
from pathlib import Path

from emoberta_cnn.errors import InputError
from emoberta_cnn.files import cache_folder, staged

HOST = "https://raw.githubusercontent.com"


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def download(location: str, name: str, expected: str | None = None) -> Path:
    """The cached copy of the file `name` under `location`, which is a repository, a commit and perhaps a folder."""
    path = cache_folder("corpora") / (expected or hashlib.sha256(location.encode()).hexdigest())[:16] / name
    if path.exists():
        return path
    url = f"{HOST}/{location}/{name}"
    with staged(path) as draft:
        try:
            with urllib.request.urlopen(url, timeout=60) as response, draft.open("wb") as file:
                shutil.copyfileobj(response, file)
        except OSError as error:
            raise InputError(f"cannot download {url} ({error}); give its folder with --corpora") from error
        if expected and checksum(draft) != expected:
            raise InputError(f"{url} does not have the expected checksum")
    return path
