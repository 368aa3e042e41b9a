"""Prints pip constraints that hold each requirement in pyproject.toml at the lowest version that it declares."""

import re
import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parent.parent / "pyproject.toml").read_text(encoding="utf-8"))["project"]
for group in (project["dependencies"], *project["optional-dependencies"].values()):
    for requirement in group:
        if floor := re.match(r"([\w.-]+)[^;]*?>=\s*([\w.]+)", requirement):
            print(f"{floor[1]}=={floor[2]}")
