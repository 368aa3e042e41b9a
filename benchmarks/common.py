"""What the benchmarks share."""

import argparse

import transformers
from datasets import Dataset

from emoberta_cnn.data.loading import load_data
from emoberta_cnn.data.options import ReadOptions


def make_parser(description: str) -> argparse.ArgumentParser:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--corpora", help="folder with the corpora, in place of downloading them")
    return parser


def corpus(name: str, split: str, folder: str | None) -> Dataset:
    return load_data(name, ReadOptions(corpora=folder)).table(split)
