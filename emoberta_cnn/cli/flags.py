"""What the commands share."""

import argparse
from dataclasses import fields
from pathlib import Path
from typing import Any

from emoberta_cnn.data.options import Files, ReadOptions
from emoberta_cnn.inference import ENGINES
from emoberta_cnn.models.store import BUNDLED
from emoberta_cnn.options import option_type

DATA_HELP = "files, - for standard input, a folder, a zip, a corpus name or a Hub data set"
MODEL_HELP = f"{', '.join(BUNDLED)}, a folder or a Hub id"


def spellings(name: str) -> list[str]:
    return list(dict.fromkeys([f"--{name.replace('_', '-')}", f"--{name}"]))


def add_options(parser: argparse.ArgumentParser, kind: type, title: str) -> None:
    """A flag for each option of a dataclass. Those not given stay out of the result, so a recipe's values hold."""
    group = parser.add_argument_group(title)
    for flag in fields(kind):
        if flag.metadata:
            value, many = option_type(flag)
            settings: dict[str, Any] = {"type": value, "nargs": "+" if many else None}
            if value is bool:
                settings = {"action": argparse.BooleanOptionalAction}
            elif "choices" not in flag.metadata:
                settings["metavar"] = "N" if value in (int, float) else "NAME"
            settings |= {**flag.metadata, "dest": flag.name, "default": argparse.SUPPRESS}
            default: Any = flag.default
            if default and "default" not in settings["help"]:
                shown = " ".join(map(str, default)) if many else default
                settings["help"] += f" (default {shown})"
            group.add_argument(spellings(flag.name)[0], **settings)


def given(args: argparse.Namespace, *kinds: type) -> dict[str, Any]:
    return {each.name: getattr(args, each.name) for kind in kinds for each in fields(kind) if each.name in args}


def add_data(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", nargs="+", help=DATA_HELP)


def given_data(args: argparse.Namespace) -> str | Files:
    return args.data[0] if len(args.data) == 1 else Files(args.data)


def add_reading(parser: argparse.ArgumentParser) -> None:
    add_options(parser, ReadOptions, "reading the data")


def add_revision(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--revision", help="a branch, tag or commit of a Hub model")


def add_model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", default="default", help=MODEL_HELP)
    add_revision(parser)
    parser.add_argument("--engine", default="auto", choices=ENGINES, help="what runs the model (default auto)")
    parser.add_argument("--device", help="a PyTorch device, such as cpu or cuda:1 (default: the best at hand)")
    parser.add_argument("--language", metavar="CODE", help="the language of every turn (default: told from the text)")


def add_scores(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--scores", nargs="+", type=Path, default=[], metavar="FILE", help="metrics.json for the card")


def hide_library_bars() -> None:
    """Leave only the bars of downloads."""
    from transformers.utils import logging

    logging.set_tqdm_hook(lambda make, args, kwargs: make(*args, **kwargs | {"disable": True}))
