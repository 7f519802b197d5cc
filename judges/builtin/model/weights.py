"""A model's frozen weights, as the steps of a forward pass. Importing this file imports torch."""

from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from torch import Tensor
from torch.nn.functional import layer_norm, linear

from judgeboard.judges.builtin.model import int8

Step = Callable[[Tensor], Tensor]


class Weights:
    """Reads one tensor at a time, so that the whole model is never in memory at full precision."""

    def __init__(self, folder: Path, config: dict[str, Any], device: str) -> None:
        self._file, self._device = folder / "model.safetensors", device
        self._epsilon = config["layer_norm_eps"]
        self._quantise = device == "cpu" and int8.can_run(config["hidden_size"])

    def stored(self, name: str) -> Tensor:
        with safe_open(self._file, "pt") as file:
            tensor: Tensor = file.get_tensor(name)
        return tensor.to(self._device)

    def _pair(self, *names: str) -> list[Tensor]:
        return [torch.cat([self.stored(f"{name}.{part}") for name in names]) for part in ("weight", "bias")]

    def exact_linear(self, *names: str) -> Step:
        weight, bias = map(Tensor.float, self._pair(*names))
        return partial(linear, weight=weight, bias=bias)

    def linear(self, *names: str) -> Step:
        """Several layers that read the same input run as one."""
        return _QuantisedLinear(partial(self._pair, *names)) if self._quantise else self.exact_linear(*names)

    def norm(self, name: str) -> Step:
        weight, bias = map(Tensor.float, self._pair(f"{name}.LayerNorm"))
        return partial(layer_norm, normalized_shape=weight.shape, weight=weight, bias=bias, eps=self._epsilon)


class _QuantisedLinear:
    """Gradients pass back through it in 8 bits too, which halves the time that training takes."""

    def __init__(self, load: Callable[[], list[Tensor]]) -> None:
        self._load = load
        self.product = int8.Int8Linear(*load())

    @cached_property
    def transposed_product(self) -> Step:
        weight = self._load()[0].T.contiguous()
        return int8.Int8Linear(weight, torch.zeros(len(weight)))

    def __call__(self, rows: Tensor) -> Tensor:
        product: Tensor = _Product.apply(rows, self) if rows.requires_grad else self.product(rows)  # type: ignore[no-untyped-call]
        return product


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, rows: Tensor, layer: _QuantisedLinear) -> Tensor:
        context.layer = layer
        return layer.product(rows)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        return context.layer.transposed_product(gradients[0]), None
