"""What the toolkit tells its user."""

import errno
import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

log = logging.getLogger("emoberta_cnn")

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
NO_RIGHT = (errno.EACCES, errno.EPERM, errno.EROFS)
# Writers in Rust and C++ raise their own kinds of error, with the cause only in the text.
RUST_ERRNO = re.compile(r"\(os error (\d+)\)")
SHORT_WRITE = re.compile(r"basic_ios::clear: iostream error|unexpected pos \d+ vs|IO_(ENOSPC|EFBIG)")


class InputError(ValueError):
    """The user can mend this. The command line shows the message as one line."""


class UnavailableError(InputError, OSError):
    """A model or a data set is damaged, or cannot be downloaded."""


class WriteError(InputError, OSError):
    """A place is read-only or full."""


def causes(error: BaseException | None) -> Iterator[BaseException]:
    """The error, and those that led to it."""
    while error:
        yield error
        error = error.__cause__ or error.__context__


def system_fault(error: BaseException, codes: tuple[int, ...]) -> str | None:
    """The system's words for what went wrong, if it has one of these error codes."""
    for cause in causes(error):
        code = getattr(cause, "errno", None)
        if match := RUST_ERRNO.search(str(cause)):
            code = int(match[1])
        elif SHORT_WRITE.search(str(cause)):
            code = errno.ENOSPC
        if code in codes:
            return os.strerror(code).lower()
    return None


@contextmanager
def writing(
    path: str | Path, remedy: str = "free some space, or write elsewhere", codes: tuple[int, ...] = NO_ROOM
) -> Iterator[None]:
    """Report a full disk as one line that names `path`, whichever library met it."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        if fault := system_fault(error, codes):
            raise WriteError(f"cannot write {path}: {fault}; {remedy}") from error
        raise
