"""One transformer layer, of the kind that DeBERTa and BERT share."""

from collections.abc import Mapping, Sequence

import numpy as np

from judgeboard.judges.builtin.model.runtime import Engine, Operators, Stage, Value
from judgeboard.judges.builtin.model.weights import Linear, Weights
from judgeboard.judges.deadline import check_deadline

Adapter = Mapping[str, Value]
"""Low-rank corrections (LoRA) to the frozen weights, as `LAYER.STEP.down` and `LAYER.STEP.up`."""


class Layer:
    """All but the attention, which the two models do differently and which takes each text by itself."""

    def __init__(
        self, weights: Weights, name: str, projections: Sequence[str], *, adapted_as: int | None = None
    ) -> None:
        self._number = adapted_as
        self._project = Linear(weights, *(f"{name}.attention.self.{part}" for part in projections))
        self._mix, self._widen, self._narrow = (
            Linear(weights, f"{name}.{part}.dense") for part in ("attention.output", "intermediate", "output")
        )
        self._mix_norm, self._norm = weights.norm(f"{name}.attention.output"), weights.norm(f"{name}.output")
        corrections = 0 if adapted_as is None else 2
        self._projecting = Stage(self._projected, *[np.float32] * (1 + corrections))
        self._finishing = Stage(self._finished, *[np.float32] * (2 + 3 * corrections))

    def project(self, engine: Engine, states: Value, adapter: Adapter) -> Value:
        """Each token's query, key and value, side by side."""
        check_deadline()
        corrections = self._corrections(adapter, "project")
        return engine.joined(
            self._projecting, [(states[rows], *corrections) for rows in engine.pieces(len(states))]
        )

    def finish(self, engine: Engine, attended: Value, states: Value, adapter: Adapter) -> Value:
        corrections = self._corrections(adapter, "mix", "widen", "narrow")
        calls = [(attended[rows], states[rows], *corrections) for rows in engine.pieces(len(states))]
        return engine.joined(self._finishing, calls)

    def _corrections(self, adapter: Adapter, *steps: str) -> list[Value]:
        names = (f"{self._number}.{step}.{half}" for step in steps for half in ("down", "up"))
        return [] if self._number is None else [adapter[name] for name in names]

    def _projected(self, ops: Operators, states: Value, *correction: Value) -> Value:
        return _corrected(ops, self._project, states, correction)

    def _finished(self, ops: Operators, attended: Value, states: Value, *corrections: Value) -> Value:
        states = self._mix_norm(
            ops, ops("Add", _corrected(ops, self._mix, attended, corrections[:2]), states)
        )
        wide = ops("com.microsoft.Gelu", _corrected(ops, self._widen, states, corrections[2:4]))
        return self._norm(ops, ops("Add", _corrected(ops, self._narrow, wide, corrections[4:]), states))


def _corrected(ops: Operators, linear: Linear, rows: Value, correction: Sequence[Value]) -> Value:
    if not correction:
        return linear(ops, rows)
    down, up = correction
    return ops("Gemm", ops("MatMul", rows, down), up, linear(ops, rows))


def by_head(ops: Operators, rows: Value, heads: int) -> Value:
    return ops("Transpose", ops("Reshape", rows, [0, heads, -1]), perm=[1, 0, 2])


def matches(ops: Operators, first: Value, second: Value) -> Value:
    """For each head, every row of the first against every row of the second."""
    return ops("MatMul", first, ops("Transpose", second, perm=[0, 2, 1]))


def weighted(ops: Operators, scores: Value, values: Value) -> Value:
    """The heads' averages of the values, side by side."""
    attended = ops("MatMul", ops("Softmax", scores, axis=-1), values)
    return ops("Reshape", ops("Transpose", attended, perm=[1, 0, 2]), [0, -1])


def thirds(projected: Value) -> tuple[Value, Value, Value]:
    width = projected.shape[1] // 3
    return projected[:, :width], projected[:, width : 2 * width], projected[:, 2 * width :]
