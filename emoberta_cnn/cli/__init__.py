"""The `emoberta-cnn` command. A command imports what it needs when it runs, so that `--help` is quick."""

import argparse
import logging
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from typing import NoReturn

from emoberta_cnn.cli import augment, evaluate, export, predict, push, serve, train
from emoberta_cnn.errors import log
from emoberta_cnn.output.terminal import printable
from emoberta_cnn.version import __version__

COMMANDS = (predict, serve, train, evaluate, augment, export, push)
QUIET = {
    "TRANSFORMERS_VERBOSITY": "error",
    "DATASETS_VERBOSITY": "error",
    "HF_HUB_VERBOSITY": "error",
    "HF_DATASETS_DISABLE_PROGRESS_BARS": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_UPDATE_DOWNLOAD_COUNTS": "0",
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"error: {message} (see {self.prog} --help)\n")


def make_parser(chosen: str = "") -> Parser:
    """Only the `chosen` command gets its flags, since those of `train` come from the model's config."""
    parser = Parser(prog="emoberta-cnn", description="Labels the emotion of every turn in a conversation.")
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in COMMANDS:
        name = module.__name__.rpartition(".")[2]
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__, allow_abbrev=False)
        command.set_defaults(command=module)
        if name == chosen:
            module.add_arguments(command)
    return parser


def main(argv: Sequence[str] | None = None) -> None:
    _quieten()
    words = list(sys.argv[1:] if argv is None else argv)
    parser = make_parser(*words[:1])
    words, theirs = train.split_flags(words) if words[:1] == ["train"] else (words, [])
    args = parser.parse_args(words, argparse.Namespace(trainer_flags=theirs))
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so that drafts are removed
    try:
        args.command.run(args)
    except BrokenPipeError:  # as under `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        sys.exit(130)
    except (ValueError, OSError) as error:  # the libraries report bad settings and missing models this way too
        if os.environ.get("EMOBERTA_CNN_DEBUG"):
            raise
        print("error:", printable(" ".join(str(error).split())), file=sys.stderr)
        sys.exit(1)


class Notes(logging.Handler):
    """Our notes, on stderr, above any progress bar."""

    def emit(self, record: logging.LogRecord) -> None:
        from tqdm import tqdm

        tqdm.write(printable(record.getMessage()), file=sys.stderr)


def _quieten() -> None:
    """The command owns its process, so it may set how much the libraries say. Importing the package never does."""
    for name, value in QUIET.items():
        os.environ.setdefault(name, value)
    if not sys.warnoptions:
        warnings.simplefilter("ignore")
    log.handlers, log.propagate = [Notes()], False
    log.setLevel(logging.INFO if os.environ.get("RANK", "0") == "0" else logging.ERROR)
