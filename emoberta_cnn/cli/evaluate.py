"""Score a model on labelled conversations."""

import argparse
from pathlib import Path

from emoberta_cnn.cli.flags import add_data, add_model, add_reading, given, given_data, hide_library_bars
from emoberta_cnn.cli.scores import print_scores
from emoberta_cnn.data.options import ReadOptions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data(parser)
    parser.add_argument("-o", "--output-dir", metavar="DIR", help="write metrics.json, the predictions and a report")
    parser.add_argument("--split", help="split of a corpus or folder (default test)")
    parser.add_argument("--compare", metavar="MODEL", help="a second model, or none (default: the starting model)")
    parser.add_argument(
        "--label-map", nargs="+", type=_pairs, default=[], metavar="OLD=NEW", help="rename labels; OLD= leaves one out"
    )
    parser.add_argument("--negative", nargs="+", default=[], metavar="LABEL", help="the data's labels that are upset")
    add_model(parser)
    add_reading(parser)


def run(args: argparse.Namespace) -> None:
    from emoberta_cnn.evaluation.report import check_outputs
    from emoberta_cnn.evaluation.run import evaluate

    for name in args.data if args.output_dir else ():  # `evaluate` checks only a lone input
        check_outputs(Path(args.output_dir), name)
    hide_library_bars()
    settings = {
        name: getattr(args, name)
        for name in ("split", "output_dir", "compare", "negative", "engine", "device", "language", "revision")
    }
    mapping = {old: new for pairs in args.label_map for old, new in pairs.items()}
    print_scores(evaluate(given_data(args), args.model, label_map=mapping, **settings, **given(args, ReadOptions)))


def _pairs(word: str) -> dict[str, str]:
    pairs = [each.partition("=") for each in word.split(",")]
    if not all(old and equals for old, equals, _ in pairs):
        raise argparse.ArgumentTypeError(f"{word!r} is not OLD=NEW")
    return {old: new for old, _, new in pairs}
