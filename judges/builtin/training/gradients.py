"""The checker's operators in PyTorch, which works out their gradients. Importing this file imports torch."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from judgeboard.judges.builtin.model.runtime import Stage, Value
from judgeboard.judges.builtin.model.weights import Linear

_OPERATORS: dict[str, Callable[..., Any]] = {
    "Add": torch.add,
    "GatherElements": lambda rows, places, axis: rows.gather(axis, places.long()),
    "Gemm": lambda first, second, added, transB=0: torch.addmm(added, first, second.T if transB else second),
    "LayerNormalization": lambda rows, scale, bias, epsilon: functional.layer_norm(
        rows, scale.shape, scale, bias, epsilon
    ),
    "MatMul": torch.matmul,
    "Mul": torch.mul,
    "Reshape": lambda rows, shape: rows.reshape(
        [size or rows.shape[axis] for axis, size in enumerate(shape)]
    ),
    "Shape": Tensor.size,
    "Softmax": lambda rows, axis: rows.softmax(axis),
    "Transpose": lambda rows, perm: rows.permute(perm),
    "com.microsoft.Gelu": functional.gelu,
}


class Differentiated:
    """An engine that works on the calling thread alone."""

    def __call__(self, operator: str, *inputs: Value, **attributes: Any) -> Value:
        return _OPERATORS[operator](*map(_tensor, inputs), **attributes)

    def product(self, linear: Linear, rows: Value) -> Value:
        return _Product.apply(_tensor(rows), linear)  # type: ignore[no-untyped-call]

    def joined(self, stage: Stage, calls: Sequence[Sequence[Value]]) -> Value:
        (inputs,) = calls
        return stage.describe(self, *inputs)

    def pieces(self, rows: int) -> list[slice]:
        return [slice(None)]


def _tensor(value: Value) -> Value:
    return torch.from_numpy(value) if isinstance(value, np.ndarray) else value


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, rows: Tensor, linear: Linear) -> Tensor:
        context.linear = linear
        return torch.from_numpy(linear.forward(rows.detach().numpy()))

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        return torch.from_numpy(context.linear.backward(gradients[0].numpy())), None
