"""Labels match by name."""


def normal_label(value: object) -> str | None:
    """`Joy` and `joy ` are one label, and a blank is none."""
    return None if value is None else " ".join(str(value).split()).lower() or None
