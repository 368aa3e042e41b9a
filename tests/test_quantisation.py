import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st

from emoberta_cnn.inference.onnx_engine import integer_sums, weight_levels
from emoberta_cnn.inference.quantisation import weight_steps


@given(st.integers(0, 2**31), st.integers(1, 70), st.sampled_from([1, 3, 32]), st.sampled_from([-2, 0, 2]))
def test_this_processor_multiplies_the_rounded_weights_without_overflow(seed, width, rows, bias):
    weight = torch.randn(19, width, generator=torch.manual_seed(seed)) ** 3 + bias
    rounded = (weight.T / weight_steps(weight, weight_levels())).round().numpy()
    inputs = np.random.default_rng(seed).choice([0, 255, 255], (rows, width)).astype(np.uint8)
    assert (integer_sums(inputs, rounded.astype(np.int8)) == inputs @ rounded).all()


def test_weights_use_all_eight_bits_unless_their_neighbour_adds_to_them():
    weight = torch.tensor([[1.0, 0, 0, -1], [1, -1, 0, 0], [1, 1, 0, 0]])
    assert (1 / weight_steps(weight, 63)).round().tolist() == [126, 127, 63]
    assert (1 / weight_steps(weight, 127)).round().tolist() == [127, 127, 127]
