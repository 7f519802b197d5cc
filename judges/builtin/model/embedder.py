"""Sentence embeddings from a small BERT, without the seconds that importing transformers takes."""

import json
from pathlib import Path

import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn.functional import gelu, normalize, scaled_dot_product_attention

from judgeboard.judges.builtin.model.weights import Weights

_LONGEST_INPUT = 128


class _Layer:
    def __init__(self, weights: Weights, name: str, heads: int) -> None:
        self._heads = heads
        self._project = weights.linear(
            *(f"{name}.attention.self.{part}" for part in ("query", "key", "value"))
        )
        self._mix = weights.linear(f"{name}.attention.output.dense")
        self._mix_norm = weights.norm(f"{name}.attention.output")
        self._widen = weights.linear(f"{name}.intermediate.dense")
        self._narrow = weights.linear(f"{name}.output.dense")
        self._norm = weights.norm(f"{name}.output")

    def __call__(self, states: Tensor, lengths: list[int]) -> Tensor:
        attended = torch.cat([self._attend(text) for text in torch.split(self._project(states), lengths)])
        states = self._mix_norm(self._mix(attended) + states)
        return self._norm(self._narrow(gelu(self._widen(states))) + states)

    def _attend(self, projected: Tensor) -> Tensor:
        query, key, value = projected.view(1, len(projected), 3, self._heads, -1).permute(2, 0, 3, 1, 4)
        return scaled_dot_product_attention(query, key, value)[0].transpose(0, 1).flatten(1)


class Embedder:
    def __init__(self, folder: Path, device: str) -> None:
        config = json.loads((folder / "config.json").read_bytes())
        weights = Weights(folder, config, device)
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_LONGEST_INPUT)
        self._words, self._positions, kinds = (
            weights.stored(f"embeddings.{table}_embeddings.weight")
            for table in ("word", "position", "token_type")
        )
        self._positions += kinds[0]
        self._norm = weights.norm("embeddings")
        self._layers = [
            _Layer(weights, f"encoder.layer.{number}", config["num_attention_heads"])
            for number in range(config["num_hidden_layers"])
        ]

    @torch.no_grad()
    def __call__(self, texts: list[str]) -> Tensor:
        """A row of length 1 for each text: the mean of its tokens."""
        encoded = [self._tokenizer.encode(text).ids for text in texts]
        lengths = [len(ids) for ids in encoded]
        states = self._norm(torch.cat([self._words[ids] + self._positions[: len(ids)] for ids in encoded]))
        for layer in self._layers:
            states = layer(states, lengths)
        return normalize(torch.stack([text.mean(0) for text in torch.split(states, lengths)])).cpu()
