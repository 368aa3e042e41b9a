"""Input past these sizes is refused at once."""

MESSAGE_CHARACTERS = 1_000_000
JSON_BYTES = 256 * 2**20  # a whole JSON file, or one line of JSON Lines
TRANSCRIPT_BYTES = 256 * 2**20  # WhatsApp, subtitles, plain text and e-mail
WORKBOOK_BYTES = 512 * 2**20  # a workbook or a Word document, unpacked
UNPACKED_BYTES = 2**30  # all that is read from an input's gzip and zip files
FILES = 200_000  # in a folder or a zip
NESTING = 64
HTML_NESTING = 2_000  # the parser's time for each tag grows with the depth
COLUMNS = 2_000
LABELS = 1_000
PAGE_TURNS = 500_000
