"""Label turns over HTTP."""

import argparse
import os
import signal
import sys

from emoberta_cnn.cli.flags import add_model, add_options, given, hide_library_bars
from emoberta_cnn.errors import InputError, log
from emoberta_cnn.models.store import resolve
from emoberta_cnn.server.options import KEY_VARIABLE, ServerOptions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model(parser)
    parser.add_argument("--negative", nargs="+", default=[], metavar="LABEL", help="labels that count as trouble")
    add_options(parser, ServerOptions, "the server")


def run(args: argparse.Namespace) -> None:
    options = ServerOptions(**given(args, ServerOptions))
    key = os.environ.get(KEY_VARIABLE, "").strip() or None  # not a flag, which other users could read
    try:
        from emoberta_cnn.server.app import make_app
        from emoberta_cnn.server.listening import bind, serve
    except ModuleNotFoundError as error:
        raise InputError(
            f"the server needs {error.name}: install the serve extra, with pip install '.[serve]' in a clone"
        ) from error
    from emoberta_cnn.inference.routing import open_routed

    hide_library_bars()
    with bind(options, key) as listener:
        model = resolve(args.model, args.revision)
        if model.revision:
            log.info("Serving %s at %s.", model.name, model.revision)
        scorer = open_routed(model, args.engine, args.device, args.language, args.negative)
        app = make_app(scorer, options, key)
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # uvicorn passes it on after a clean stop
        serve(app, listener)
