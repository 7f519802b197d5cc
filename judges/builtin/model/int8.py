"""A linear layer in 8-bit integers, for x86 processors."""

import platform
from functools import cache

import torch
from torch import Tensor

_BLOCK = 64
# Without VNNI, products are summed in pairs in 16 bits, which full 8-bit weights would overflow.
_WEIGHT_LEVELS = 63
_INPUT_LEVELS, _INPUT_ZERO = 127, 128


def can_run(width: int) -> bool:
    is_x86 = platform.machine().lower() in {"x86_64", "amd64"}
    return is_x86 and width % _BLOCK == 0 and hasattr(torch.ops.onednn, "qlinear_pointwise")


@cache
def _hadamard() -> Tensor:
    matrix = torch.ones(1, 1)
    while len(matrix) < _BLOCK:
        matrix = torch.kron(matrix, torch.tensor([[1.0, 1.0], [1.0, -1.0]]) * 0.5**0.5)
    return matrix


def _rotated(rows: Tensor) -> Tensor:
    return (rows.reshape(-1, _BLOCK) @ _hadamard()).view(rows.shape)


class Int8Linear:
    """DeBERTa has a few huge activations that would use up the 8 bits. Rotating inputs and weights alike
    spreads them out and leaves the product as it was. Each token has its own scale.
    """

    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        weight = _rotated(weight)
        self._bias = bias
        self._scales = weight.abs().amax(1).clamp(min=1e-12) / _WEIGHT_LEVELS
        self._zeros = torch.zeros(len(weight), dtype=torch.long)
        levels = weight.div_(self._scales[:, None]).round_().to(torch.int8)
        self._packed = torch.ops.onednn.qlinear_prepack(levels, None)

    def __call__(self, rows: Tensor) -> Tensor:
        rows = _rotated(rows)
        scales = rows.abs().amax(1, keepdim=True).clamp_(min=1e-12) / _INPUT_LEVELS
        levels = rows.div_(scales).add_(_INPUT_ZERO + 0.5).to(torch.uint8)
        product = torch.ops.onednn.qlinear_pointwise(
            *(levels, 1.0, _INPUT_ZERO),
            *(self._packed, self._scales, self._zeros, None),
            *(1.0, 0, torch.float32, "none", [], ""),
        )
        return torch.addcmul(self._bias, product, scales, out=product)
