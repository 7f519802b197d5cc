"""A faster forward pass over a DeBERTa-v3 classifier's weights.

The pass in transformers projects 512 relative positions in every layer of every call, which costs more than a
short input does. This one projects them once, and finishes the last layer for the classified token alone.
"""

import math
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from torch import Tensor
from torch.nn.functional import gelu, layer_norm, linear

from judgeboard.judges.builtin.model import int8

WEIGHTS = "model.safetensors"
_Step = Callable[[Tensor], Tensor]


def is_deberta_v3(config: dict[str, Any]) -> bool:
    expected = {
        "model_type": "deberta-v2",
        "relative_attention": True,
        "share_att_key": True,
        "position_biased_input": False,
        "type_vocab_size": 0,
        "position_buckets": 256,
        "max_relative_positions": -1,
        "norm_rel_ebd": "layer_norm",
        "hidden_act": "gelu",
        "pooler_hidden_act": "gelu",
    }
    return (
        all(config.get(key) == value for key, value in expected.items())
        and all(kind in config.get("pos_att_type", "") for kind in ("c2p", "p2c"))
        and not config.get("conv_kernel_size")
        and config.get("embedding_size") in {None, config["hidden_size"]}
    )


class _Weights:
    """Reads one tensor at a time, so that the whole model is never in memory at full precision."""

    def __init__(self, folder: Path, config: dict[str, Any], device: str) -> None:
        self._file, self._device, self._epsilon = folder / WEIGHTS, device, config["layer_norm_eps"]
        self._quantise = device == "cpu" and int8.can_run(config["hidden_size"])

    def stored(self, name: str) -> Tensor:
        with safe_open(self._file, "pt") as file:
            tensor: Tensor = file.get_tensor(name)
        return tensor.to(self._device)

    def _pair(self, *names: str) -> list[Tensor]:
        return [torch.cat([self.stored(f"{name}.{part}") for name in names]) for part in ("weight", "bias")]

    def exact_linear(self, *names: str) -> _Step:
        weight, bias = map(Tensor.float, self._pair(*names))
        return partial(linear, weight=weight, bias=bias)

    def linear(self, *names: str) -> _Step:
        return int8.Int8Linear(*self._pair(*names)) if self._quantise else self.exact_linear(*names)

    def norm(self, name: str) -> _Step:
        weight, bias = map(Tensor.float, self._pair(f"{name}.LayerNorm"))
        return partial(layer_norm, normalized_shape=weight.shape, weight=weight, bias=bias, eps=self._epsilon)


class _Layer:
    def __init__(self, weights: _Weights, name: str, positions: Tensor, heads: int) -> None:
        query, key, value = (f"{name}.attention.self.{part}_proj" for part in ("query", "key", "value"))
        self._heads = heads
        self._scale = (3 * positions.shape[1] / heads) ** -0.5
        self._position_queries = self._by_head(weights.exact_linear(query)(positions)).contiguous()
        self._position_keys = self._by_head(weights.exact_linear(key)(positions)).contiguous()
        self._project = weights.linear(query, key, value)
        self._mix = weights.linear(f"{name}.attention.output.dense")
        self._mix_norm = weights.norm(f"{name}.attention.output")
        self._widen = weights.linear(f"{name}.intermediate.dense")
        self._narrow = weights.linear(f"{name}.output.dense")
        self._norm = weights.norm(f"{name}.output")

    def _by_head(self, states: Tensor) -> Tensor:
        return states.view(len(states), self._heads, -1).transpose(0, 1)

    def __call__(self, states: Tensor, buckets: Tensor) -> Tensor:
        """New states for as many tokens as `buckets` has rows."""
        attended = self._attend(self._project(states), buckets)
        states = self._mix_norm(self._mix(attended).add_(states[: len(buckets)]))
        return self._norm(self._narrow(gelu(self._widen(states))).add_(states))

    def _attend(self, projected: Tensor, buckets: Tensor) -> Tensor:
        query, key, value = map(self._by_head, projected.chunk(3, dim=1))
        query = query[:, : len(buckets)]
        low, high = int(buckets[0, -1]), int(buckets[-1, 0]) + 1
        index = (buckets - low).expand(self._heads, -1, -1)
        scores = (query @ self._position_keys[:, low:high].mT).gather(2, index)
        scores += (key @ self._position_queries[:, low:high].mT).gather(2, index.mT).mT
        attention = scores.baddbmm_(query, key.mT, beta=self._scale, alpha=self._scale).softmax(-1)
        return (attention @ value).transpose(0, 1).flatten(1)


class Deberta:
    def __init__(self, folder: Path, config: dict[str, Any], device: str) -> None:
        weights = _Weights(folder, config, device)
        self._embeddings = weights.stored("deberta.embeddings.word_embeddings.weight")
        self._embedding_norm = weights.norm("deberta.embeddings")
        positions = weights.norm("deberta.encoder")(
            weights.stored("deberta.encoder.rel_embeddings.weight").float()
        )
        self._layers = [
            _Layer(weights, f"deberta.encoder.layer.{number}", positions, config["num_attention_heads"])
            for number in range(config["num_hidden_layers"])
        ]
        self._pool, self._classify = weights.exact_linear("pooler.dense"), weights.exact_linear("classifier")
        self._buckets = _position_buckets(config["max_position_embeddings"], config["position_buckets"]).to(
            device
        )

    def __call__(self, ids: list[int]) -> Tensor:
        buckets = self._buckets[: len(ids), : len(ids)]
        states = self._embedding_norm(self._embeddings[ids].float())
        for layer in self._layers:
            states = layer(states, buckets[:1] if layer is self._layers[-1] else buckets)
        return self._classify(gelu(self._pool(states)))


def _position_buckets(length: int, span: int) -> Tensor:
    """Which position embedding each pair of tokens uses: one a step nearby, and log-spaced further off."""
    offsets = torch.arange(length)[:, None] - torch.arange(length)
    near = span // 2
    far = (offsets.abs().clamp(min=near) / near).log() / math.log((length - 1) / near) * (near - 1)
    buckets = torch.where(offsets.abs() <= near, offsets, (far.ceil().long() + near) * offsets.sign())
    return (buckets + span).clamp(0, 2 * span - 1)
