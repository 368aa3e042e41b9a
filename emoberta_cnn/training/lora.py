"""LoRA on every linear layer of the encoder. What is saved is always an ordinary, merged model."""

from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, inject_adapter_in_model
from peft.tuners.lora import LoraLayer
from safetensors import safe_open
from safetensors.torch import load_file
from torch import Tensor, nn

from emoberta_cnn.models.slim import LORA_FACTORS, lora_factors, save_tensors

SCALE = 2  # alpha over rank; a power of two, so that the saved factors restore exactly


def add_adapters(encoder: nn.Module, rank: int) -> None:
    linears = [name for name, module in encoder.named_modules() if isinstance(module, nn.Linear)]
    config = LoraConfig(r=rank, lora_alpha=SCALE * rank, target_modules=linears)
    inject_adapter_in_model(config, encoder)
    for module in encoder.modules():
        if isinstance(module, LoraLayer):
            module.cast_input_dtype_enabled = False  # under autocast it would copy every input twice


def _adapters(model: nn.Module) -> dict[str, tuple[Tensor, Tensor]]:
    layers: dict[str, Any] = {name: each for name, each in model.named_modules() if isinstance(each, LoraLayer)}
    return {f"{name}.weight": (each.lora_B.default.weight, each.lora_A.default.weight) for name, each in layers.items()}


@torch.no_grad()
def resume_adapters(model: nn.Module, parent: Path) -> None:
    """If the backbone is a LoRA run of the same rank, go on with its adapters, so that the update stays that small."""
    factors = lora_factors(parent)
    for name, (up, down) in _adapters(model).items():
        if f"{name}:up" in factors and factors[f"{name}:up"].shape == up.shape:
            up.copy_(factors[f"{name}:up"] / SCALE)
            down.copy_(factors[f"{name}:down"])
            model.get_parameter(name.replace(".weight", ".base_layer.weight")).sub_(SCALE * up @ down)


@torch.no_grad()
def save_merged(model: Any, tokenizer: Any, folder: Path) -> None:
    """Save a model, with or without adapters. Their factors go beside it, to resume from."""
    state = {name.replace(".base_layer", ""): each for name, each in model.state_dict().items() if ".lora_" not in name}
    factors: dict[str, Tensor] = {}
    for name, (up, down) in _adapters(model).items():
        factors |= {f"{name}:up": SCALE * up, f"{name}:down": down.detach()}
        state[name] = state[name] + SCALE * up @ down
    model.save_pretrained(folder, state_dict=state)
    tokenizer.save_pretrained(folder)
    if factors:
        save_tensors(factors, folder / LORA_FACTORS)


@torch.no_grad()
def restore(model: nn.Module, folder: Path) -> None:
    """Set what is being trained to what `save_merged` stored."""
    if adapters := _adapters(model):
        factors = load_file(folder / LORA_FACTORS)
        for name, (up, down) in adapters.items():
            up.copy_(factors[f"{name}:up"] / SCALE)
            down.copy_(factors[f"{name}:down"])
    with safe_open(folder / "model.safetensors", "pt") as file:
        for name, parameter in model.named_parameters():
            if parameter.requires_grad and ".lora_" not in name:
                parameter.copy_(file.get_tensor(name.replace(".base_layer", "")))
