"""A model stored as what differs from its public backbone: low-rank updates and changed tensors, in fp16."""

from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from emoberta_cnn.errors import InputError
from emoberta_cnn.models.store import SLIM_WEIGHTS
from modeling_emoberta_cnn import match_file_modes

LORA_FACTORS = "lora.safetensors"  # beside a merged model: `<weight>:up` @ `<weight>:down` is what was added
ENCODER = "emoberta.backbone."


def base(folder: Path) -> tuple[str, str | None]:
    """The backbone's name and revision."""
    with safe_open(folder / SLIM_WEIGHTS, "pt") as file:
        return file.metadata()["backbone"], file.metadata().get("revision")


def lora_factors(folder: Path) -> dict[str, Tensor]:
    """The low-rank updates that a run or a slim model keeps, if any."""
    stored = next((load_file(path) for name in (LORA_FACTORS, SLIM_WEIGHTS) if (path := folder / name).is_file()), {})
    return {name: tensor.float() for name, tensor in stored.items() if ":" in name}


def save_tensors(tensors: dict[str, Tensor], path: Path, metadata: dict[str, str] | None = None) -> None:
    save_file(tensors, path, metadata)
    match_file_modes(path.parent)


def copy_factors(source: Path, folder: Path) -> None:
    """For a model with the encoder of the one in `source`, so that its slim form is as small."""
    if factors := lora_factors(source):
        save_tensors(factors, folder / LORA_FACTORS)


def save(model: nn.Module, encoder: nn.Module, source: Path, folder: Path, metadata: dict[str, str]) -> None:
    factors = lora_factors(source)
    public = {ENCODER + name: tensor for name, tensor in encoder.state_dict().items()}
    kept: dict[str, Tensor] = {}
    for name, tensor in model.state_dict().items():
        if name in public and torch.equal(tensor, public[name]):
            continue
        pair = {key: factors[key] for key in (f"{name}:up", f"{name}:down") if key in factors}
        if pair and torch.allclose(tensor, public[name] + torch.mm(*pair.values()), atol=1e-5):
            kept |= pair
        else:
            kept[name] = tensor
    halves = {name: tensor.half().contiguous() for name, tensor in kept.items()}
    save_tensors(halves, folder / SLIM_WEIGHTS, metadata)


@torch.no_grad()
def apply(model: nn.Module, folder: Path) -> None:
    stored = {name: tensor.float() for name, tensor in load_file(folder / SLIM_WEIGHTS).items()}
    for name, tensor in model.state_dict().items():
        if name in stored:
            tensor.copy_(stored[name])
        elif f"{name}:up" in stored:
            tensor.addmm_(stored[f"{name}:up"], stored[f"{name}:down"])
        elif not name.startswith(ENCODER):
            raise InputError(f"{folder} lacks weights, such as {name}")
