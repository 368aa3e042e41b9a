"""Store a model or a data set on the Hugging Face Hub."""

import argparse
from pathlib import Path

from emoberta_cnn.cli.flags import add_reading, add_scores, given, hide_library_bars
from emoberta_cnn.data.options import ReadOptions
from emoberta_cnn.models.store import ADAPTER_CONFIG, BUNDLED, resolve


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="MODEL_OR_DATA", help="default, fast, a model folder, or any DATA")
    parser.add_argument("repo", metavar="REPO_ID", help="USER/NAME")
    parser.add_argument("--public", action="store_true", help="make a new repo public, or allow a public one")
    parser.add_argument("--config-name", metavar="NAME", help="config to store data under (default: by its balancing)")
    add_scores(parser)
    add_reading(parser)


def run(args: argparse.Namespace) -> None:
    from emoberta_cnn.hub.push import push_data, push_model

    hide_library_bars()
    if args.source in BUNDLED or any(Path(args.source, name).is_file() for name in ("config.json", ADAPTER_CONFIG)):
        push_model(resolve(args.source), args.repo, args.public, scores=args.scores)
    else:
        push_data(args.source, args.repo, args.public, ReadOptions(**given(args, ReadOptions)), args.config_name)
