"""The Hub client's errors, as one line."""

from collections.abc import Iterator
from contextlib import contextmanager

from huggingface_hub.errors import HTTPError

from emoberta_cnn.errors import InputError


@contextmanager
def hub_errors() -> Iterator[None]:
    try:
        yield
    except HTTPError as error:
        raise InputError(f"the Hub refused or is out of reach; check the token and connection: {error}") from error
