"""The package's version, which pyproject.toml reads from here."""

__version__ = "0.5.3"
