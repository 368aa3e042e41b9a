"""Balance the labels of a data set with changed copies of its turns."""

import argparse

from emoberta_cnn.augmentation.options import AugmentOptions
from emoberta_cnn.cli.flags import add_data, add_options, add_reading, given, given_data, hide_library_bars
from emoberta_cnn.data.options import ReadOptions
from emoberta_cnn.output.terminal import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data(parser)
    parser.add_argument("-o", "--output-dir", required=True, metavar="DIR", help="a new folder for the splits")
    add_options(parser, AugmentOptions, "augmentation")
    add_reading(parser)


def run(args: argparse.Namespace) -> None:
    from emoberta_cnn.augmentation.run import augment
    from emoberta_cnn.hub.errors import hub_errors

    hide_library_bars()
    with hub_errors():
        info = augment(given_data(args), args.output_dir, **given(args, AugmentOptions, ReadOptions))
    for name, split in info["splits"].items():
        print(printable(f"{name}: " + ", ".join(f"{label} {count:,}" for label, count in split["labels"].items())))
