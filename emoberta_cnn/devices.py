"""Which device to use, and at what precision."""

import os
from functools import cache

import torch

from emoberta_cnn.errors import log


@cache
def best_device() -> torch.device:
    """A GPU that works, or else the CPU. Apple's MPS is untested with this model, so it must be asked for."""
    device = torch.accelerator.current_accelerator(check_available=True)
    if device is None or device.type == "mps":
        return torch.device("cpu")
    if fault := device_fault(f"{device.type}:{os.environ.get('LOCAL_RANK', 0)}"):
        log.warning("Using the CPU, since this build of PyTorch cannot run on the GPU: %s", fault)
        return torch.device("cpu")
    return device


def device_fault(name: str) -> str | None:
    """Why nothing can run there. A GPU that this build has no kernels for counts as available, so one is tried."""
    try:
        torch.ones(1, device=name).add(1).item()
    except (RuntimeError, AssertionError, ImportError) as error:
        return str(error).strip().partition("\n")[0]
    return None


def half_type(device: torch.device, cpu_bf16: bool = False) -> torch.dtype | None:
    """The 16-bit type that is fast on this device, if any. On a CPU it must be asked for."""
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
    if device.type == "cpu" and cpu_bf16 and any(map(torch.cpu.get_capabilities().get, ("avx512_bf16", "amx_bf16"))):
        return torch.bfloat16
    return None
