"""Label every turn of your conversations."""

import argparse
import os
from pathlib import Path
from typing import Any

from emoberta_cnn.cli.flags import add_data, add_model, add_reading, given, given_data, hide_library_bars
from emoberta_cnn.data import limits
from emoberta_cnn.data.options import ReadOptions
from emoberta_cnn.errors import InputError, log
from emoberta_cnn.files import check_not_input, check_writable, split_files
from emoberta_cnn.models.store import resolve
from emoberta_cnn.output.tables import SUFFIXES, check_rows, check_suffix, write_table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data(parser)
    parser.add_argument(
        "-o", "--output", type=Path, help="a .csv, .xlsx, .jsonl, .parquet or .html file (default: a transcript)"
    )
    parser.add_argument("--summary", type=Path, metavar="FILE", help="also write a row for each conversation")
    whose = parser.add_mutually_exclusive_group()
    whose.add_argument("--speakers", nargs="+", default=[], metavar="NAME", help="summarise and rank by these alone")
    whose.add_argument("--all-speakers", action="store_true", help="count agents and bots in the summary too")
    parser.add_argument("--negative", nargs="+", default=[], metavar="LABEL", help="labels that count as trouble")
    parser.add_argument("--split", help="split of a corpus or folder (default test)")
    add_model(parser)
    add_reading(parser)


def run(args: argparse.Namespace) -> None:
    page = args.output is not None and args.output.suffix.lower() == ".html"
    _check_outputs(args, page)

    from emoberta_cnn.data.readers.archives import is_pipe
    from emoberta_cnn.data.source import read
    from emoberta_cnn.inference.routing import open_routed
    from emoberta_cnn.inference.sharding import gather, shard
    from emoberta_cnn.output.predictions import Predictions
    from emoberta_cnn.output.speakers import CountedSpeakers
    from emoberta_cnn.output.summary import summary_table

    if any(map(is_pipe, args.data)) and shard()[1] > 1:
        raise InputError("several processes cannot share standard input or a pipe; give a file")
    hide_library_bars()
    data, options = _input(args)
    with read(data, options) as source:
        if page and len(source) > limits.PAGE_TURNS:
            raise InputError(f"a page holds up to {limits.PAGE_TURNS:,} turns; write a table and a --summary instead")
        check_rows(args.output, len(source))
        check_rows(args.summary, source.codes.max() + 1)
        model = resolve(args.model, args.revision)
        scorer = open_routed(model, args.engine, args.device, args.language, args.negative)
        if not model.bundled:
            log.info("%s", scorer.scheme.describe())
        speakers = CountedSpeakers(source.speakers, args.speakers, args.all_speakers) if page or args.summary else None
        scores = gather(scorer.score(source.turns(), len(source), page, progress=shard()[0] == 0, shard=shard()))
        if scores is None:
            return
        _report(scores)
        if not model.bundled:
            _report_languages(scores, model.config.get("languages"))
        predictions = Predictions(source, scores)
        if speakers and args.summary:
            write_table(summary_table(predictions, speakers), args.summary)
        if speakers and page:
            from emoberta_cnn.inference.words import MarkedWords
            from emoberta_cnn.output.page import write_page
            from emoberta_cnn.output.page_data import page_data

            words = MarkedWords(scorer, scores)
            write_page(page_data(predictions, speakers, words, options, *_names(args)), args.output)
        elif args.output:
            write_table(predictions.table(), args.output)
        else:
            from emoberta_cnn.output.transcript import print_transcript

            print_transcript(predictions)


def _check_outputs(args: argparse.Namespace, page: bool) -> None:
    for path, suffixes in ((args.output, (*SUFFIXES, ".html")), (args.summary, SUFFIXES)):
        if path:
            check_suffix(path, suffixes)
            for name in args.data:
                check_not_input(path, name)
            check_writable(path)
    if args.output and args.summary and args.output.resolve() == args.summary.resolve():
        raise InputError("--output and --summary must be different files")
    if (args.speakers or args.all_speakers) and not (page or args.summary):
        raise InputError("--speakers and --all-speakers apply to --summary and to an .html page")


def _input(args: argparse.Namespace) -> tuple[Any, ReadOptions]:
    """Ordinary files are read as they are, so that all their columns are kept."""
    options, name = ReadOptions(**given(args, ReadOptions)), args.data[0]
    if len(args.data) > 1 or name == "-" or _is_ordinary(Path(name)):
        return given_data(args), options
    from emoberta_cnn.data.loading import load_data

    data = load_data(name, options)
    return data.table(data.choose(args.split, "test")), ReadOptions(text_column="text", keep_markup=True)


def _names(args: argparse.Namespace) -> tuple[str, str]:
    """The input's and the model's, without their folders: a page gets passed around."""
    first, model = (Path(os.path.abspath(name)).name for name in (args.data[0], args.model))
    others = f" and {len(args.data) - 1:,} more" if args.data[1:] else ""
    return ("Standard input" if args.data[0] == "-" else first) + others, model


def _is_ordinary(path: Path) -> bool:
    """Whether it is here, and neither a corpus nor a folder of splits."""
    from emoberta_cnn.data.corpora.credits import CORPORA
    from emoberta_cnn.data.corpora.files import FILES, corpus_file

    if path.is_dir():
        holds_corpus = any(own.find(split, path) for own in FILES.values() for split in own.splits)
        return not (str(path) in CORPORA or split_files(path) or holds_corpus)
    corpus, _ = corpus_file(path) or (None, None)
    return path.exists() and not (corpus and FILES[corpus].read)


def _report(scores: Any) -> None:
    if blank := int((scores.languages == "").sum()):
        log.info("%d blank, system or tool turns have no label.", blank)
    if len(cut := scores.cut.nonzero()[0] + 1):
        rows = ", ".join(map(str, cut[:10])) + (", ..." if len(cut) > 10 else "")
        log.warning("%d turns were cut to the model's limit and labelled by their start: rows %s.", len(cut), rows)


def _report_languages(scores: Any, trained: list[str] | None) -> None:
    from emoberta_cnn.data.languages import main_languages

    found = main_languages(scores.languages[scores.scored].tolist())
    if trained and (others := [language for language in found if language not in trained]):
        log.warning("This model was trained on %s, and some turns are in %s.", ", ".join(trained), ", ".join(others))
