"""The forward pass of a DeBERTa-v3 classifier, arranged so that training and judging fit on a small CPU.

The lower layers are frozen. They read each paragraph of a premise by itself, once for all the statements that use
it, while a statement attends to its whole premise. The upper layers read premise and statement together, as the
stock model does, and carry the adapter.
"""

import math
from collections.abc import Sequence
from functools import partial
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from judgeboard.judges.builtin.model.layer import Adapter, Layer, by_head, matches, thirds, weighted
from judgeboard.judges.builtin.model.runtime import Array, Compiled, Engine, Operators, Stage, Value, spread
from judgeboard.judges.builtin.model.weights import Weights

Tokens = tuple[int, ...]
"""`[CLS] words [SEP]`."""
LONGEST_INPUT = 512
TRAINED_LAYERS = 12
_PROJECTIONS = ("query_proj", "key_proj", "value_proj")


class Encoded(NamedTuple):
    paragraphs: tuple[Tokens, ...]
    statement: Tokens


class _View:
    """Some rows of a packed pass, the rows that they attend to, and how far apart each two stand."""

    def __init__(self, queries: slice, keys: slice | Array, buckets: Array, heads: int) -> None:
        self.queries, self.keys = queries, keys
        self.positions = slice(int(buckets[0, -1]), int(buckets[-1, 0]) + 1)
        count = self.positions.stop - self.positions.start
        # Where each pair's score lies among those of every query, and of every key, against every position.
        numbers: Sequence[Array] = np.indices(buckets.shape, np.int32, sparse=True)
        self.places = [
            np.tile((buckets - self.positions.start + count * starts).reshape(1, -1), (heads, 1))
            for starts in numbers
        ]


class _Block(NamedTuple):
    layer: Layer
    position_queries: Array
    position_keys: Array


class Network:
    def __init__(self, folder: Path, config: dict[str, Any]) -> None:
        weights = Weights(folder, config)
        self._config, self._heads = config, config["num_attention_heads"]
        self._scale = np.float32((3 * config["hidden_size"] / self._heads) ** -0.5)
        self._embeddings = partial(weights.rows, "deberta.embeddings.word_embeddings.weight")
        self._embedding_norm = Stage(weights.norm("deberta.embeddings"), np.float32)
        relative = weights.exact("deberta.encoder.rel_embeddings.weight")
        positions = Stage(weights.norm("deberta.encoder"), np.float32)(relative)
        numbers = range(config["num_hidden_layers"])
        self._adapted = numbers[-TRAINED_LAYERS:]
        blocks = list(spread(lambda number: self._block(weights, number, positions), numbers))
        self._lower, self._upper = blocks[:-TRAINED_LAYERS], blocks[-TRAINED_LAYERS:]
        self._attention = Stage(self._attended, *[np.float32] * 5, np.int32, np.int32)
        pool, classify = weights.exact_linear("pooler.dense"), weights.exact_linear("classifier")
        self._classifying = Stage(
            lambda ops, rows: classify(ops, ops("com.microsoft.Gelu", pool(ops, rows))), np.float32
        )
        self._buckets = _position_buckets(config["position_buckets"])

    def _block(self, weights: Weights, number: int, positions: Array) -> _Block:
        """The stock pass projects the positions in every call, which costs more than a short input does."""
        name = f"deberta.encoder.layer.{number}"

        def projected(part: str) -> Array:
            linear = weights.exact_linear(f"{name}.attention.self.{part}")
            return Stage(lambda ops, rows: by_head(ops, linear(ops, rows), self._heads), np.float32)(
                positions
            )

        layer = Layer(weights, name, _PROJECTIONS, adapted_as=number if number in self._adapted else None)
        return _Block(layer, *map(projected, _PROJECTIONS[:2]))

    def lower(self, pairs: Sequence[Encoded]) -> list[Array]:
        """For each pair, the states of `[CLS] premise [SEP] statement [SEP]` after the frozen layers."""
        ids: list[int] = []
        views: list[_View] = []
        words: dict[Tokens, range] = {}
        for paragraph in dict.fromkeys(paragraph for pair in pairs for paragraph in pair.paragraphs):
            rows = slice(len(ids), len(ids) + len(paragraph))
            words[paragraph] = range(rows.start + 1, rows.stop - 1)
            views.append(self._view(rows, rows))
            ids += paragraph
        for paragraphs, statement in pairs:
            rows = slice(len(ids), len(ids) + len(statement))
            premise = [*(row for one in paragraphs for row in words[one]), words[paragraphs[-1]].stop]
            keys = np.array([rows.start, *premise, *range(rows.start + 1, rows.stop)])
            places = [0, *range(len(premise) + 1, len(keys))]
            views.append(_View(rows, keys, self._buckets[places, : len(keys)], self._heads))
            ids += statement
        states = self._embedding_norm(self._embeddings(ids))
        for block in self._lower:
            states = self._through(Compiled(), block, states, states, views, {})
        return [states[view.keys] for view in views[len(words) :]]

    def upper(self, engine: Engine, states: Value, lengths: Sequence[int], adapter: Adapter) -> Value:
        """The logits of pairs whose states stand one below another."""
        spans = [slice(*ends) for ends in pairwise(accumulate(lengths, initial=0))]
        views = [self._view(rows, rows) for rows in spans]
        for block in self._upper[:-1]:
            states = self._through(engine, block, states, states, views, adapter)
        # The last layer is finished for the classified tokens alone.
        views = [self._view(slice(rows.start, rows.start + 1), rows) for rows in spans]
        classified = states[[rows.start for rows in spans]]
        states = self._through(engine, self._upper[-1], states, classified, views, adapter)
        return engine.joined(self._classifying, [(states,)])

    def _view(self, queries: slice, keys: slice) -> _View:
        buckets = self._buckets[: queries.stop - queries.start, : keys.stop - keys.start]
        return _View(queries, keys, buckets, self._heads)

    def _through(
        self,
        engine: Engine,
        block: _Block,
        states: Value,
        asking: Value,
        views: Sequence[_View],
        adapter: Adapter,
    ) -> Value:
        """New states for the views' queries, whose old ones are `asking`."""
        query, key, value = thirds(block.layer.project(engine, states, adapter))
        calls = [
            (
                query[view.queries],
                key[view.keys],
                value[view.keys],
                block.position_queries[:, view.positions],
                block.position_keys[:, view.positions],
                *view.places,
            )
            for view in views
        ]
        return block.layer.finish(engine, engine.joined(self._attention, calls), asking, adapter)

    def _attended(self, ops: Operators, *inputs: Value) -> Value:
        query, key, value = (by_head(ops, part, self._heads) for part in inputs[:3])
        position_queries, position_keys, by_query, by_key = inputs[3:]

        def picked(scores: Value, places: Value) -> Value:
            return ops("GatherElements", ops("Reshape", scores, [self._heads, -1]), places, axis=1)

        by_position = ops(
            "Add",
            picked(matches(ops, query, position_keys), by_query),
            picked(matches(ops, key, position_queries), by_key),
        )
        by_content = matches(ops, query, key)
        scores = ops("Add", by_content, ops("Reshape", by_position, ops("Shape", by_content)))
        return weighted(ops, ops("Mul", scores, self._scale), value)

    def blank_adapter(self, rank: int) -> dict[str, Array]:
        """One that changes nothing until it is trained."""
        width, wide = self._config["hidden_size"], self._config["intermediate_size"]
        shapes = {"project": (width, 3 * width), "mix": (width, width), "widen": (width, wide)}
        adapter, chance = {}, np.random.default_rng(0)
        for number in self._adapted:
            for step, (inputs, outputs) in (shapes | {"narrow": (wide, width)}).items():
                adapter[f"{number}.{step}.down"] = (
                    chance.standard_normal((inputs, rank), np.float32) * inputs**-0.5
                )
                adapter[f"{number}.{step}.up"] = np.zeros((rank, outputs), np.float32)
        return adapter


def _position_buckets(span: int) -> Array:
    """Which position embedding each pair of tokens uses: one a step nearby, and log-spaced further off."""
    offsets = np.arange(LONGEST_INPUT)[:, None] - np.arange(LONGEST_INPUT)
    near = span // 2
    far = np.log(np.maximum(abs(offsets), near) / near) / math.log((LONGEST_INPUT - 1) / near) * (near - 1)
    buckets = np.where(abs(offsets) <= near, offsets, (np.ceil(far) + near) * np.sign(offsets))
    clipped: Array = (buckets + span).clip(0, 2 * span - 1).astype(np.int32)
    return clipped
