"""A linear layer in 8-bit integers, for x86 processors."""

import platform
import warnings
from functools import cache

import torch
from torch import Tensor

_BLOCK = 64
# Without VNNI, products are summed in pairs in 16 bits, which full 8-bit weights would overflow.
_WEIGHT_LEVELS = 63
_INPUT_LEVELS, _INPUT_ZERO = 127, 128
# FBGEMM packs the weights once. On AVX2, oneDNN packs them at every call, which doubles a short input's time.
# torch has deprecated this route: where it is gone, `can_run` says no and the model runs at full precision.
_PRODUCT = "linear_with_input_q_dq_qweight_dq_output_fp32"
warnings.filterwarnings("ignore", "torch.quantize_per_tensor.*deprecated")


def can_run(width: int) -> bool:
    is_x86 = platform.machine().lower() in {"x86_64", "amd64"}
    has_kernel = hasattr(torch.ops.quantized, _PRODUCT) and hasattr(
        torch, "_make_per_channel_quantized_tensor"
    )
    return is_x86 and has_kernel and torch.backends.quantized.engine == "x86" and width % _BLOCK == 0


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
        self._bias = bias.float()
        scales, levels = torch.empty(len(weight)), torch.empty(weight.shape, dtype=torch.int8)
        # A few rows at a time: large temporaries would leave a gigabyte of holes in the heap.
        pieces = (torch.split(whole, _BLOCK) for whole in (weight, scales, levels))
        for rows, scale, level in zip(*pieces, strict=True):
            rotated = _rotated(rows.float())
            scale.copy_(rotated.abs().amax(1).clamp_(min=1e-12) / _WEIGHT_LEVELS)
            level.copy_(rotated.div_(scale[:, None]).round_())
        zeros = torch.zeros(len(weight), dtype=torch.long)
        quantised = torch._make_per_channel_quantized_tensor(levels, scales.double(), zeros, 0)
        self._packed = torch.ops.quantized.linear_prepack(quantised, None)

    def __call__(self, rows: Tensor) -> Tensor:
        rows = _rotated(rows)
        scales = rows.abs().amax(1, keepdim=True).clamp_(min=1e-12) / _INPUT_LEVELS
        product = getattr(torch.ops.quantized, _PRODUCT)(rows.div_(scales), 1.0, _INPUT_ZERO, self._packed)
        return torch.addcmul(self._bias, product, scales, out=product)
