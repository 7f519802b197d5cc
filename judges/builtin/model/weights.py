"""A model's frozen weights, as the steps of a forward pass."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import numpy as np
from safetensors import safe_open

from judgeboard.judges.builtin.model import int8
from judgeboard.judges.builtin.model.runtime import Array, Operators, Stage, Value


class Weights:
    """Reads one tensor at a time, so that the whole model is never in memory at full precision."""

    def __init__(self, folder: Path, config: dict[str, Any]) -> None:
        self._file, self._epsilon = folder / "model.safetensors", config["layer_norm_eps"]

    def stored(self, name: str) -> Array:
        with safe_open(self._file, "np") as file:
            tensor: Array = file.get_tensor(name)
        return tensor

    def rows(self, name: str, numbers: Sequence[int]) -> Array:
        """Of a table too large to keep in memory for the few of its rows that are used."""
        with safe_open(self._file, "np") as file:
            table = file.get_slice(name)
            return np.concatenate([table[number : number + 1] for number in numbers], dtype=np.float32)

    def exact(self, name: str) -> Array:
        return self.stored(name).astype(np.float32)

    def exact_linear(self, name: str) -> "ExactLinear":
        return ExactLinear(self.exact(f"{name}.weight"), self.exact(f"{name}.bias"))

    def norm(self, name: str) -> "Norm":
        return Norm(
            self.exact(f"{name}.LayerNorm.weight"), self.exact(f"{name}.LayerNorm.bias"), self._epsilon
        )


class ExactLinear:
    def __init__(self, weight: Array, bias: Array) -> None:
        self._weight, self._bias = weight, bias

    def __call__(self, ops: Operators, rows: Value) -> Value:
        return ops("Gemm", rows, self._weight, self._bias, transB=1)


class Norm:
    def __init__(self, weight: Array, bias: Array, epsilon: float) -> None:
        self._weight, self._bias, self._epsilon = weight, bias, epsilon

    def __call__(self, ops: Operators, rows: Value) -> Value:
        return ops("LayerNormalization", rows, self._weight, self._bias, epsilon=self._epsilon)


@runtime_checkable
class Differentiating(Protocol):
    """Rounding has no gradient, so an engine that trains takes a product as one step."""

    def product(self, linear: "Linear", rows: Value) -> Value: ...


class Linear:
    """Several layers that read the same input run as one."""

    def __init__(self, weights: Weights, *names: str) -> None:
        self._weights, self._names = weights, names
        self._bias = np.concatenate([weights.exact(f"{name}.bias") for name in names])

    def __call__(self, ops: Operators, rows: Value) -> Value:
        if isinstance(ops, Differentiating):
            return ops("Add", ops.product(self, rows), self._bias)
        return ops("Add", int8.product(ops, rows, self._weight()), self._bias)

    def _weight(self) -> Array:
        return np.concatenate([self._weights.stored(f"{name}.weight") for name in self._names])

    @cached_property
    def forward(self) -> Stage:
        return Stage(lambda ops, rows: int8.product(ops, rows, self._weight()), np.float32)

    @cached_property
    def backward(self) -> Stage:
        """Gradients pass back in 8 bits too, which halves the time that training takes."""
        return Stage(lambda ops, rows: int8.product(ops, rows, self._weight().T), np.float32)
