"""Files, corpora and Hub data sets, read into one table of turns."""
