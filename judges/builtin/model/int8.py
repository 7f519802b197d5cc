"""Products with frozen weights, in 8-bit integers.

DeBERTa has a few huge activations that would use up the 8 bits. Rotating inputs and weights alike spreads them out
and leaves the product as it was. Each token has its own scale, so a reading does not depend on its neighbours.
"""

import math
from functools import cache
from typing import Any

import numpy as np
from onnx import TensorProto

from judgeboard.judges.builtin.model.runtime import Array, Operators, Stage, Value

_BLOCK = 64
# Without VNNI, products are summed in pairs in 16 bits, which full 8-bit weights would overflow.
_WEIGHT_LEVELS, _INPUT_LEVELS = 63, 127
_ONE, _INPUT_ZERO = np.float32(1), np.uint8(128)


def product(ops: Operators, rows: Value, weight: Array) -> Value:
    """`rows @ weight.T`"""
    width = weight.shape[1]
    levels, weight_scales = _in_levels(weight)
    rows = _rotated(ops, rows, width)
    largest = ops("Max", ops("ReduceMax", ops("Abs", rows), axes=[1]), np.float32(1e-12))
    scales = ops("Div", largest, np.float32(_INPUT_LEVELS))
    rows = ops("QuantizeLinear", ops("Div", rows, scales), _ONE, _INPUT_ZERO)
    unscaled = ops("com.microsoft.MatMulIntegerToFloat", rows, levels, _ONE, weight_scales, _INPUT_ZERO)
    return ops("Mul", unscaled, scales)


def _rotated(ops: Operators, rows: Value, width: int) -> Value:
    hadamard = np.ones((1, 1), np.float32)
    while len(hadamard) < math.gcd(width, _BLOCK):
        hadamard = np.kron(hadamard, np.array([[1, 1], [1, -1]], np.float32) * 0.5**0.5)
    blocks = ops("Reshape", rows, [-1, len(hadamard)])
    return ops("Reshape", ops("MatMul", blocks, hadamard), [-1, width])


def _in_levels(weight: Array) -> tuple[Array, Array]:
    """A few rows at a time, since large temporaries would leave most of a gigabyte of holes in the heap."""
    levels, scales = np.empty(weight.shape[::-1], np.int8), np.empty(len(weight), np.float32)
    rotate = _rotation(weight.shape[1], weight.dtype)
    for start in range(0, len(weight), _BLOCK):
        rows = slice(start, start + _BLOCK)
        rotated = rotate(weight[rows])
        scales[rows] = np.maximum(abs(rotated).max(1), 1e-12) / _WEIGHT_LEVELS
        levels[:, rows] = np.rint(rotated / scales[rows, None]).astype(np.int8).T
    return levels, scales


@cache
def _rotation(width: int, kind: np.dtype[Any]) -> Stage:
    return Stage(lambda ops, rows: _rotated(ops, ops("Cast", rows, to=TensorProto.FLOAT), width), kind)
