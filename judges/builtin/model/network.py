"""The forward pass of a DeBERTa-v3 classifier, arranged so that training and judging fit on a small CPU.

The lower layers are frozen. They read each paragraph of a premise by itself, once for all the statements that use
it, while a statement attends to its whole premise. The upper layers read premise and statement together, as the
stock model does, and carry the adapter.
"""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import gelu

from judgeboard.judges.builtin.model.weights import Weights

Adapter = Mapping[str, Tensor]
"""Low-rank corrections (LoRA) to the frozen weights, as `LAYER.STEP.down` and `LAYER.STEP.up`."""
Tokens = tuple[int, ...]
"""`[CLS] words [SEP]`."""
LONGEST_INPUT = 512
TRAINED_LAYERS = 12


class Encoded(NamedTuple):
    paragraphs: tuple[Tokens, ...]
    statement: Tokens


class _View(NamedTuple):
    """Some rows of a packed pass, the rows that they attend to, and how far apart each two stand."""

    queries: slice
    keys: slice | Tensor
    buckets: Tensor


class _Layer:
    def __init__(self, weights: Weights, number: int, positions: Tensor, heads: int) -> None:
        name = f"deberta.encoder.layer.{number}"
        query, key, value = (f"{name}.attention.self.{part}_proj" for part in ("query", "key", "value"))
        self.number, self._heads = number, heads
        self._scale = (3 * positions.shape[1] / heads) ** -0.5
        # The stock pass projects the positions in every call, which costs more than a short input does.
        self._position_queries = self._by_head(weights.exact_linear(query)(positions)).contiguous()
        self._position_keys = self._by_head(weights.exact_linear(key)(positions)).contiguous()
        self._steps = {
            "project": weights.linear(query, key, value),
            "mix": weights.linear(f"{name}.attention.output.dense"),
            "widen": weights.linear(f"{name}.intermediate.dense"),
            "narrow": weights.linear(f"{name}.output.dense"),
        }
        self._mix_norm = weights.norm(f"{name}.attention.output")
        self._norm = weights.norm(f"{name}.output")

    def __call__(self, states: Tensor, views: Sequence[_View], adapter: Adapter) -> Tensor:
        """New states for the views' queries, which must be the first rows, in order."""
        projected = self._step("project", states, adapter)
        attended = torch.cat([self._attend(projected, view) for view in views])
        states = self._mix_norm(self._step("mix", attended, adapter) + states[: len(attended)])
        return self._norm(self._step("narrow", gelu(self._step("widen", states, adapter)), adapter) + states)

    def _by_head(self, states: Tensor) -> Tensor:
        return states.view(len(states), self._heads, -1).transpose(0, 1)

    def _step(self, step: str, rows: Tensor, adapter: Adapter) -> Tensor:
        product, name = self._steps[step](rows), f"{self.number}.{step}"
        if f"{name}.down" not in adapter:
            return product
        return product.addmm_(rows @ adapter[f"{name}.down"], adapter[f"{name}.up"])

    def _attend(self, projected: Tensor, view: _View) -> Tensor:
        query, key, value = projected.chunk(3, dim=1)
        query, key, value = map(self._by_head, (query[view.queries], key[view.keys], value[view.keys]))
        low, high = int(view.buckets[0, -1]), int(view.buckets[-1, 0]) + 1
        index = (view.buckets - low).expand(self._heads, -1, -1)
        scores = (query @ self._position_keys[:, low:high].mT).gather(2, index)
        scores += (key @ self._position_queries[:, low:high].mT).gather(2, index.mT).mT
        attention = scores.baddbmm_(query, key.mT, beta=self._scale, alpha=self._scale).softmax(-1)
        return (attention @ value).transpose(0, 1).flatten(1)


class Network:
    def __init__(self, folder: Path, config: dict[str, Any], device: str) -> None:
        weights = Weights(folder, config, device)
        self.device, self._config = device, config
        self._embeddings = weights.stored("deberta.embeddings.word_embeddings.weight")
        self._embedding_norm = weights.norm("deberta.embeddings")
        relative = weights.stored("deberta.encoder.rel_embeddings.weight").float()
        positions = weights.norm("deberta.encoder")(relative)
        layers = [
            _Layer(weights, number, positions, config["num_attention_heads"])
            for number in range(config["num_hidden_layers"])
        ]
        self._lower, self._upper = layers[:-TRAINED_LAYERS], layers[-TRAINED_LAYERS:]
        self._pool, self._classify = weights.exact_linear("pooler.dense"), weights.exact_linear("classifier")
        self._buckets = _position_buckets(config["position_buckets"]).to(device)

    @torch.no_grad()
    def lower(self, pairs: Sequence[Encoded]) -> list[Tensor]:
        """For each pair, the states of `[CLS] premise [SEP] statement [SEP]` after the frozen layers."""
        ids: list[int] = []
        views: list[_View] = []
        words: dict[Tokens, range] = {}
        for paragraph in dict.fromkeys(paragraph for pair in pairs for paragraph in pair.paragraphs):
            rows = slice(len(ids), len(ids) + len(paragraph))
            words[paragraph] = range(rows.start + 1, rows.stop - 1)
            views.append(_View(rows, rows, self._buckets[: len(paragraph), : len(paragraph)]))
            ids += paragraph
        for paragraphs, statement in pairs:
            rows = slice(len(ids), len(ids) + len(statement))
            premise = [*(row for one in paragraphs for row in words[one]), words[paragraphs[-1]].stop]
            keys = torch.tensor([rows.start, *premise, *range(rows.start + 1, rows.stop)], device=self.device)
            places = [0, *range(len(premise) + 1, len(keys))]
            views.append(_View(rows, keys, self._buckets[places, : len(keys)]))
            ids += statement
        states = self._embedding_norm(self._embeddings[ids].float())
        for layer in self._lower:
            states = layer(states, views, {})
        return [states[view.keys] for view in views[len(words) :]]

    def upper(self, states: Tensor, adapter: Adapter) -> Tensor:
        """The logits of one pair. The last layer is finished for the classified token alone."""
        every = slice(len(states))
        for layer in self._upper:
            rows = slice(1) if layer is self._upper[-1] else every
            states = layer(states, [_View(rows, every, self._buckets[rows, every])], adapter)
        return self._classify(gelu(self._pool(states)))[0]

    def blank_adapter(self, rank: int, generator: torch.Generator) -> dict[str, Tensor]:
        """One that changes nothing until it is trained."""
        width, wide = self._config["hidden_size"], self._config["intermediate_size"]
        shapes = {"project": (width, 3 * width), "mix": (width, width), "widen": (width, wide)}
        adapter = {}
        for layer in self._upper:
            for step, (inputs, outputs) in (shapes | {"narrow": (wide, width)}).items():
                down = torch.randn(inputs, rank, generator=generator) * inputs**-0.5
                adapter[f"{layer.number}.{step}.down"] = down.to(self.device)
                adapter[f"{layer.number}.{step}.up"] = torch.zeros(rank, outputs, device=self.device)
        return adapter


def _position_buckets(span: int) -> Tensor:
    """Which position embedding each pair of tokens uses: one a step nearby, and log-spaced further off."""
    offsets = torch.arange(LONGEST_INPUT)[:, None] - torch.arange(LONGEST_INPUT)
    near = span // 2
    far = (offsets.abs().clamp(min=near) / near).log() / math.log((LONGEST_INPUT - 1) / near) * (near - 1)
    buckets = torch.where(offsets.abs() <= near, offsets, (far.ceil().long() + near) * offsets.sign())
    return (buckets + span).clamp(0, 2 * span - 1)
