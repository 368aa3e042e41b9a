"""Fine-tune a model on labelled conversations."""

import argparse
import os
from dataclasses import fields
from typing import Any

from emoberta_cnn.cli.flags import add_options, add_reading, given, hide_library_bars, spellings
from emoberta_cnn.cli.scores import print_scores
from emoberta_cnn.data.options import ReadOptions
from emoberta_cnn.errors import InputError


def _option_groups() -> dict[str, type]:
    from configuration_emoberta_cnn import ModelSettings
    from emoberta_cnn.training.recipe import Recipe

    return {"the training": Recipe, "the model (from one of ours, the defaults are its own)": ModelSettings}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("recipe", nargs="?", metavar="RECIPE", help="a YAML file, or the name of a bundled recipe")
    parser.add_argument("-o", "--output-dir", metavar="DIR", help="a new folder, or that of a run to resume")
    for title, kind in _option_groups().items():
        add_options(parser, kind, title)
    add_reading(parser)
    parser.epilog = "Any TrainingArguments flag works too: --learning-rate, --num-train-epochs, --seed, --push-to-hub."


def split_flags(words: list[str]) -> tuple[list[str], list[str]]:
    """Our words, and those for `TrainingArguments`. Each flag takes the values after it along."""
    kinds = (*_option_groups().values(), ReadOptions)
    names = ["help", "output_dir", *(each.name for kind in kinds for each in fields(kind) if each.metadata)]
    known = {"-h", "-o"} | {spellings(prefix + name)[0] for name in names for prefix in ("", "no_")}
    ours: list[str] = []
    theirs: list[str] = []
    side = ours
    for word in words:
        if word.startswith("--") or word in known:
            flag, equals, value = word.partition("=")
            flag = flag.replace("_", "-")
            side, word = ours if flag in known else theirs, flag + equals + value
        side.append(word)
    return ours, theirs


def run(args: argparse.Namespace) -> None:
    from emoberta_cnn.training.run import train

    hide_library_bars()
    settings = given(args, *_option_groups().values(), ReadOptions) | _trainer_settings(args.trainer_flags)
    record = train(args.recipe, **settings | ({"output_dir": args.output_dir} if args.output_dir else {}))
    if os.environ.get("RANK", "0") == "0":
        for scores in record["scores"]:
            print_scores(scores)


def _trainer_settings(words: list[str]) -> dict[str, Any]:
    from transformers import HfArgumentParser, TrainingArguments

    parser = HfArgumentParser(TrainingArguments, prog="emoberta-cnn train", allow_abbrev=False, exit_on_error=False)  # type: ignore[arg-type]
    for action in parser._actions:
        action.default = argparse.SUPPRESS
    try:
        settings, unknown = parser.parse_known_args(words)
    except argparse.ArgumentError as error:
        raise InputError(str(error)) from error
    if unknown:
        raise InputError(f"unknown arguments: {' '.join(unknown)}")
    return vars(settings)
