"""What the toolkit tells its user."""

import logging

log = logging.getLogger("emoberta_cnn")


class InputError(ValueError):
    """The user can mend this. The command line shows the message as one line."""
