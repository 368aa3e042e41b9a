"""How many threads to use: in a container, and in a forked child."""

import os
import sys
from functools import cache

from joblib import cpu_count


def cores() -> int:
    """`OMP_NUM_THREADS`, or else what the process's affinity and a container's CPU quota allow."""
    return int(os.environ.get("OMP_NUM_THREADS", "").partition(",")[0] or cpu_count())


def limit_torch() -> None:
    """PyTorch counts the machine's cores, whatever the quota. Does nothing if it has not been imported."""
    if torch := sys.modules.get("torch"):
        _guard_forks()
        if not os.environ.get("OMP_NUM_THREADS") and torch.get_num_threads() > cores():
            torch.set_num_threads(cores())


@cache
def _guard_forks() -> None:
    """A forked child that uses OpenMP waits for ever on its parent's threads. DataLoader's workers do as we do."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=lambda: sys.modules["torch"].set_num_threads(1))
