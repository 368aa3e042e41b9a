"""A bar on stderr for work that takes more than a moment."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar(total: int, unit: str, show: bool = True) -> Iterator[Callable[[int], object]]:
    """Gives a function to call with each amount done."""
    if not show:
        yield lambda _: None
        return
    from tqdm import tqdm

    with tqdm(total=total, unit=f" {unit}", delay=2, mininterval=0.5, leave=False) as bar:
        yield bar.update
