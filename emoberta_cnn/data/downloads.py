"""Getting models and data sets from the Hub, or from the cache when the Hub is out of reach."""

from collections.abc import Iterator
from contextlib import contextmanager

from huggingface_hub import constants, errors, get_hf_file_metadata, hf_hub_url

from emoberta_cnn.errors import NO_RIGHT, NO_ROOM, InputError, UnavailableError, causes, system_fault
from emoberta_cnn.files import CACHE_REMEDY

FAULTS = (OSError, errors.HTTPError)  # a proxy's refusal is no OSError
# Connecting overflows on a timeout of over 24 days, which is how people write "never".
constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, 24 * 60 * 60)


@contextmanager
def downloading(name: str, earlier: Exception | None = None) -> Iterator[None]:
    """Report a failed download as one line. `earlier` is why the block looks only in the cache."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        if isinstance(error, FAULTS) or system_fault(error, NO_ROOM) or (earlier and isinstance(error, ValueError)):
            raise UnavailableError(_explain(name, earlier or error)) from error
        raise


@contextmanager
def hub_or_cache(name: str, file: str, revision: str | None = None, kind: str = "model") -> Iterator[bool]:
    """Like `downloading`, and gives whether only the cache can be used.

    It asks the Hub once for `file`. Left to themselves, the libraries would try again and again for each of theirs.
    """
    fault: Exception | None = None
    try:
        url = hf_hub_url(name, file, repo_type=kind, revision=revision)
        get_hf_file_metadata(url, timeout=constants.HF_HUB_ETAG_TIMEOUT)
    except errors.EntryNotFoundError:
        pass
    except errors.HfHubHTTPError as error:
        busy = error.response.status_code == 429 or error.response.status_code >= 500  # worth trying again
        fault = None if busy else error
    except FAULTS as error:
        fault = error
    with downloading(name, fault):
        yield fault is not None


def _explain(name: str, error: Exception) -> str:
    def among(*kinds: type) -> BaseException | None:
        return next((cause for cause in causes(error) if isinstance(cause, kinds)), None)

    cache, words = constants.HF_HUB_CACHE, str(error).partition("\n")[0]
    if among(errors.RevisionNotFoundError):
        return f"{name} has no such revision on the Hub; give one of its branches, tags or commits"
    if among(errors.RepositoryNotFoundError):
        return f"{name} is not a folder, and the Hub did not give it; check the name, or run `hf auth login`"
    if (cause := among(errors.OfflineModeIsEnabled, errors.HTTPError)) and not among(errors.RemoteEntryNotFoundError):
        offline = isinstance(cause, errors.OfflineModeIsEnabled)
        reason = "HF_HUB_OFFLINE is set" if offline else f"{type(cause).__name__}: {cause}".partition("\n")[0]
        return (
            f"{name} is not in the cache {cache}, and the Hub cannot be reached ({reason}); "
            "run once with a connection that allows it (see HTTPS_PROXY), or set HF_HOME to a cache that has it"
        )
    if fault := system_fault(error, NO_RIGHT + NO_ROOM):
        return f"cannot download {name} into {cache}: {fault}; {CACHE_REMEDY}"
    return f"{name} is not a file or folder, and the Hub did not give it: {words}"
