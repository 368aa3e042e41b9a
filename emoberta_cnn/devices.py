"""Which device to use, and at what precision."""

import torch


def best_device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def half_type(device: torch.device, cpu_bf16: bool = False) -> torch.dtype | None:
    """The 16-bit type that is fast on this device, if any. On a CPU it must be asked for."""
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
    if device.type == "cpu" and cpu_bf16 and any(map(torch.cpu.get_capabilities().get, ("avx512_bf16", "amx_bf16"))):
        return torch.bfloat16
    return None
