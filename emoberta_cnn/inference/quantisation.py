"""Linear layers in 8 bits, in which no token's rounding depends on any other token.

ONNX Runtime's own dynamic quantisation takes one scale from the whole batch, so a turn's scores would change with its
neighbours; and it spends most of the range on a few outlying channels.
"""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from emoberta_cnn.inference.onnx_ops import integer_product
from tokenization_emoberta_cnn import EmoBertaCnnTokenizer, Turn

SAMPLE = Path(__file__).with_name("sample.txt")  # shows what range the activations have
SHALLOW = 6  # errors add up over the layers, so a deeper encoder rounds more finely, at some cost in speed
MARGIN = 1.1  # room above the sample's largest activation, where the scale is fixed
SMOOTHING = 0.65  # how much of the channels' difference in range moves from the input into the weights
GELU_FLOOR, GELU_ZERO = -0.17, 16  # GELU's least value, and the levels that are kept for what lies below zero
BLOCK = 32


def hadamard(size: int) -> Tensor:
    if size == 1:
        return torch.ones(1, 1)
    return torch.kron(torch.tensor([[1.0, 1.0], [1.0, -1.0]]) / 2**0.5, hadamard(size // 2))


def weight_steps(weight: Tensor, levels: int) -> Tensor:
    """For each row, the finest step at which the weights fit 8 bits and the mean of each pair is within `levels`.

    Without VNNI, x86 adds the products of neighbours in 16 bits. Two large weights seldom meet there, so bounding the
    pair gains most of a bit on bounding each weight.
    """
    pairs = nn.functional.pad(weight, (0, weight.shape[1] % 2)).unflatten(1, (-1, 2))
    return torch.maximum(weight.abs().amax(1) / 127, pairs.mean(2).abs().amax(1) / levels).clamp(min=1e-10)


class Smoothing(nn.Module):
    """Centres each channel, and shares its range between the input and the weights."""

    def __init__(self, sample: Tensor, weight: Tensor) -> None:
        super().__init__()
        self.centre = sample.mean(0)
        peaks = (sample - self.centre).abs().amax(0)
        peaks = peaks.clamp(min=peaks.median() + 1e-6)
        self.factors = weight.square().mean(0).sqrt().clamp(min=1e-5) ** (1 - SMOOTHING) / peaks**SMOOTHING

    def forward(self, states: Tensor) -> Tensor:
        return (states - self.centre) * self.factors


class Rotation(nn.Module):
    """Spreads GELU's few large values over their neighbours."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.matrix = hadamard(min(BLOCK, width & -width))

    def forward(self, states: Tensor) -> Tensor:
        return (states.reshape(-1, self.matrix.shape[0]) @ self.matrix).view_as(states)


class Int8Linear(nn.Module):
    """A linear layer on integers. The scale of its input is fixed or, if `fine` or after GELU, each token's own.

    `readers` holds the weights of all layers with this input. They prepare it alike, so ONNX Runtime does that once.
    """

    def __init__(self, linear: nn.Linear, sample: Tensor, readers: Tensor, levels: int, fine: bool) -> None:
        super().__init__()
        weight, mean = linear.weight.detach(), linear(sample.mean(0))
        rectified = bool(sample.min() >= GELU_FLOOR - 0.01)
        self.prepare: nn.Module = nn.Identity()
        if not rectified:
            self.prepare = Smoothing(sample, readers)
            weight = weight / self.prepare.factors
        elif fine:
            self.prepare = Rotation(linear.in_features)
            weight = self.prepare(weight)
        sample = self.prepare(sample)

        self.per_token, self.asymmetric = fine or rectified, rectified and not fine
        self.zero = torch.tensor(GELU_ZERO if self.asymmetric else 128, dtype=torch.uint8)
        self.step = (1 if self.per_token else MARGIN * sample.abs().max()) / (255 - self.zero.float())
        self.weight_steps = weight_steps(weight, levels)
        self.weight = (weight.T / self.weight_steps).round().to(torch.int8).contiguous()
        self.bias = mean - sample.mean(0) @ (self.weight * self.weight_steps)  # exact for the mean input

    def forward(self, states: Tensor) -> Tensor:
        states, constants = self.prepare(states), (self.step, self.zero, self.weight, self.weight_steps)
        if not self.per_token:
            return integer_product(states, *constants, self.bias)
        if self.asymmetric:
            peak = states.amax(-1, keepdim=True).clamp(min=-GELU_FLOOR * (255 - GELU_ZERO) / GELU_ZERO)
        else:
            peak = states.abs().amax(-1, keepdim=True).clamp(min=1e-6)
        return integer_product(states / peak, *constants) * peak + self.bias


@torch.no_grad()
def quantise(model: Any, tokenizer: EmoBertaCnnTokenizer, levels: int) -> None:
    """Swap in `Int8Linear`, with `levels` as in `weight_steps`. The classifier and equation 9 stay in fp32."""
    base = model.emoberta
    linears = {name: each for name, each in base.named_modules() if type(each) is nn.Linear and each.out_features > 1}
    seen: dict[Any, list[Tensor]] = {each: [] for each in linears.values()}
    hooks = [each.register_forward_pre_hook(lambda module, inputs: seen[module].append(inputs[0])) for each in seen]
    for chunk in tokenizer.chunks(_sample_turns()):
        model(torch.tensor([chunk.ids]))
    for hook in hooks:
        hook.remove()
    fine = model.config.backbone_config.num_hidden_layers > SHALLOW
    for name, linear in linears.items():
        readers = torch.cat([other.weight for other, inputs in seen.items() if inputs[0] is seen[linear][0]])
        base.set_submodule(name, Int8Linear(linear, torch.cat(seen[linear], 1)[0], readers, levels, fine))


def _sample_turns() -> list[Turn]:
    conversations = SAMPLE.read_text(encoding="utf-8").split("\n\n")
    lines = [(number, line) for number, text in enumerate(conversations) for line in text.splitlines()]
    return [Turn(0, number, *line.split(": ", 1)) for number, line in lines]
