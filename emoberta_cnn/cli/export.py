"""Write a model as a complete Hub model folder."""

import argparse
from pathlib import Path

from emoberta_cnn.cli.flags import MODEL_HELP, add_revision, add_scores, hide_library_bars
from emoberta_cnn.errors import log
from emoberta_cnn.models.store import resolve


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help=MODEL_HELP)
    parser.add_argument("folder", metavar="DIR", type=Path, help="a new or empty folder")
    add_revision(parser)
    parser.add_argument("--slim", action="store_true", help="keep only what differs from the backbone, in fp16")
    add_scores(parser)


def run(args: argparse.Namespace) -> None:
    from emoberta_cnn.hub.export import export

    hide_library_bars()
    export(resolve(args.model, args.revision), args.folder, args.scores, args.slim)
    log.info("Wrote %s.", args.folder)
