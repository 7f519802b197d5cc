"""Sentence embeddings from a small BERT."""

import json
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from judgeboard.judges.builtin.model.layer import Layer, by_head, matches, thirds, weighted
from judgeboard.judges.builtin.model.runtime import Array, Compiled, Operators, Stage, Value, spread
from judgeboard.judges.builtin.model.weights import Weights

_LONGEST_INPUT = 128


class Embedder:
    def __init__(self, folder: Path) -> None:
        config = json.loads((folder / "config.json").read_bytes())
        weights = Weights(folder, config)
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_LONGEST_INPUT)
        self._words, positions, kinds = (
            weights.exact(f"embeddings.{table}_embeddings.weight")
            for table in ("word", "position", "token_type")
        )
        self._positions = positions + kinds[0]
        self._heads = config["num_attention_heads"]
        self._scale = np.float32((config["hidden_size"] / self._heads) ** -0.5)
        self._norm = Stage(weights.norm("embeddings"), np.float32)
        self._attention = Stage(self._attended, *[np.float32] * 3)
        names = [f"encoder.layer.{number}" for number in range(config["num_hidden_layers"])]
        self._layers = list(spread(lambda name: Layer(weights, name, ("query", "key", "value")), names))

    def __call__(self, texts: list[str]) -> Array:
        """A row of length 1 for each text: the mean of its tokens."""
        encoded, engine = [self._tokenizer.encode(text).ids for text in texts], Compiled()
        spans = [slice(*ends) for ends in pairwise(accumulate(map(len, encoded), initial=0))]
        states = self._norm(
            np.concatenate([self._words[ids] + self._positions[: len(ids)] for ids in encoded])
        )
        for layer in self._layers:
            projected = layer.project(engine, states, {})
            attended = engine.joined(self._attention, [thirds(projected[rows]) for rows in spans])
            states = layer.finish(engine, attended, states, {})
        means = np.stack([states[rows].mean(0) for rows in spans])
        vectors: Array = means / np.linalg.norm(means, axis=1, keepdims=True)
        return vectors

    def _attended(self, ops: Operators, *parts: Value) -> Value:
        query, key, value = (by_head(ops, part, self._heads) for part in parts)
        return weighted(ops, ops("Mul", matches(ops, query, key), self._scale), value)
