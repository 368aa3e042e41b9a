"""Labels the emotion of every turn in a conversation."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from emoberta_cnn.version import __version__ as __version__

if TYPE_CHECKING:
    from emoberta_cnn.augmentation.run import augment
    from emoberta_cnn.errors import InputError
    from emoberta_cnn.evaluation.run import evaluate
    from emoberta_cnn.recognizer import load
    from emoberta_cnn.training.run import train

__all__ = ["InputError", "augment", "evaluate", "load", "train"]
_HOMES = {
    "InputError": "errors",
    "augment": "augmentation.run",
    "evaluate": "evaluation.run",
    "load": "recognizer",
    "train": "training.run",
}


def __getattr__(name: str) -> Any:
    """Import on first use: torch alone takes a second."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
