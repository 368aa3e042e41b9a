"""`emoberta-cnn augment` as a script."""

import sys

from emoberta_cnn.cli import main

if __name__ == "__main__":
    main(["augment", *sys.argv[1:]])
