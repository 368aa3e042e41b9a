"""`emoberta-cnn train` as a script, for `accelerate launch train.py`."""

import sys

from emoberta_cnn.cli import main

if __name__ == "__main__":
    main(["train", *sys.argv[1:]])
