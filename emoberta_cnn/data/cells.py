"""A table's cells as text."""

from math import isnan
from typing import Any

from tokenization_emoberta_cnn import well_formed


def cell_text(value: Any) -> str:
    """A spreadsheet's 7.0 is 7."""
    if isinstance(value, str):
        return well_formed(value)
    if value is None or (isinstance(value, float) and isnan(value)):
        return ""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
