"""Stand-ins for parts of the model, which trace to ONNX Runtime's fused and integer operators."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

from emoberta_cnn.models.encoders import Family


class Traced(torch.autograd.Function):
    """Gives `shape(*inputs)` while tracing, and leaves `emit(graph, *inputs)` in the graph."""

    @staticmethod
    def forward(context: Any, shape: Callable, emit: Callable, *inputs: Tensor) -> Any:
        return shape(*inputs)

    @staticmethod
    def symbolic(graph: Any, shape: Callable, emit: Callable, *inputs: Any) -> Any:
        return emit(graph, *inputs)


class Past:
    """Keys and values as graph inputs and outputs: two tensors of (B, heads, tokens, width) a layer."""

    def __init__(self, tensors: tuple[Tensor, ...]) -> None:
        self.tensors = list(tensors)
        self.length = tensors[0].shape[2]

    def get_seq_length(self, *_: Any) -> int:
        return self.length


class FusedAttention(nn.Module):
    """Takes the place of a layer's attention module, whose projections it keeps."""

    def __init__(self, family: Family, attention: Any, heads: int, layer: int) -> None:
        super().__init__()
        self.family, self.attention = family, attention
        self.heads, self.place = heads, slice(2 * layer, 2 * layer + 2)
        self.past: Past

    def forward(self, states: Tensor, attention_mask: Tensor, **others: Any) -> tuple[Tensor, None]:
        projections = self.family.project(self.attention, states, **others)
        inputs = (*projections, attention_mask, *self.past.tensors[self.place])
        mixed, *self.past.tensors[self.place] = Traced.apply(self._shape, self._emit, *inputs)
        return self.family.finish(self.attention, mixed), None

    @staticmethod
    def _shape(query: Tensor, key: Tensor, value: Tensor, mask: Tensor, *past: Tensor) -> tuple[Tensor, ...]:
        return query.clone(), *(each.clone() for each in past)

    def _emit(self, graph: Any, query: Any, key: Any, value: Any, mask: Any, *past: Any) -> Any:
        absent = _absent(graph)
        inputs = (query, key, value, absent, absent, mask, *past)
        mixed, *present = graph.op("com.microsoft::MultiHeadAttention", *inputs, num_heads_i=self.heads, outputs=3)
        return mixed.setType(query.type()), *(new.setType(old.type()) for new, old in zip(present, past, strict=True))


def integer_product(states: Tensor, step: Tensor, zero: Tensor, weight: Tensor, steps: Tensor, *bias: Tensor) -> Tensor:
    """Rounds `states` to multiples of `step`, and multiplies by int8 weights whose columns have their own `steps`."""
    width = int(weight.shape[1])

    def emit(graph: Any, states: Any, step: Any, zero: Any, weight: Any, steps: Any, *bias: Any) -> Any:
        inputs = (graph.op("QuantizeLinear", states, step, zero), weight, step, steps, zero)
        product = graph.op("com.microsoft::MatMulIntegerToFloat", *inputs, *((_absent(graph), *bias) if bias else ()))
        return product.setType(states.type().with_sizes([None, None, width]))

    def shape(states: Tensor, *_: Tensor) -> Tensor:
        return states.new_zeros(*states.shape[:-1], width)

    return Traced.apply(shape, emit, states, step, zero, weight, steps, *bias)


def _absent(graph: Any) -> Any:
    """An optional input that is left out."""
    return graph.op("prim::Constant").setType(torch._C.OptionalType.ofTensor())
