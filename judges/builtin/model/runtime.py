"""Runs the stages of a forward pass on ONNX Runtime, on every core. Importing this file imports it."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import Any, Protocol, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

from judgeboard.judges.forks import PerProcess

# Unless this is set before it loads, ONNX Runtime reports its use to Microsoft.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

onnxruntime.disable_telemetry_events()  # The host program may have loaded it first.

Array = NDArray[Any]
Value = Any
"""An engine's own stand-in for a tensor, or a constant array."""
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_OPERATOR_SETS = (("", 17), ("com.microsoft", 1))
_FILE_FORMAT, _LARGE = 8, 10_000
_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
# Each session has no threads of its own, so a forked child needs nothing but a new pool.
_pool = PerProcess(lambda: ThreadPoolExecutor(CORES, "checker"))


class Operators(Protocol):
    """The model is written once, in ONNX's operators. Judging compiles them, and training differentiates them."""

    def __call__(self, operator: str, *inputs: Value, **attributes: Any) -> Value: ...


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []
        self.weights: dict[str, onnxruntime.OrtValue] = {}
        """Large constants, which are handed over apart from the graph so that it holds no copy."""

    def __call__(self, operator: str, *inputs: Value, **attributes: Any) -> Value:
        names, output = [self._named(one) for one in inputs], f"value{len(self.nodes)}"
        domain, _, kind = operator.rpartition(".")
        self.nodes.append(helper.make_node(kind, names, [output], domain=domain, **attributes))
        return output

    def _named(self, value: Value) -> str:
        if isinstance(value, str):
            return value
        array, name = np.asarray(value), f"constant{len(self.constants)}"
        if array.size < _LARGE:
            self.constants.append(numpy_helper.from_array(array, name))
            return name
        kind = helper.np_dtype_to_tensor_dtype(array.dtype)
        self.constants.append(
            TensorProto(name=name, data_type=kind, dims=array.shape, data_location="EXTERNAL")
        )
        self.constants[-1].external_data.add(key="location", value=name)
        self.weights[name] = onnxruntime.OrtValue.ortvalue_from_numpy(array)
        return name


class Stage:
    """A function of operators and tensors, compiled. Threads may call it at the same time."""

    def __init__(self, describe: Callable[..., Value], *inputs: DTypeLike) -> None:
        self.describe = describe
        self._names = [f"input{number}" for number in range(len(inputs))]
        graph = _Graph()
        output = helper.make_empty_tensor_value_info(describe(graph, *self._names))
        declared = [
            helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(np.dtype(kind)), None)
            for name, kind in zip(self._names, inputs, strict=True)
        ]
        model = helper.make_model(
            helper.make_graph(graph.nodes, "stage", declared, [output], graph.constants),
            opset_imports=[helper.make_opsetid(*one) for one in _OPERATOR_SETS],
            ir_version=_FILE_FORMAT,
        )
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        # Each of some sixty sessions would keep the most memory that it had ever used.
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False
        options.add_external_initializers(list(graph.weights), list(graph.weights.values()))
        self._session = onnxruntime.InferenceSession(
            model.SerializeToString(), options, ["CPUExecutionProvider"]
        )

    def __call__(self, *inputs: Array) -> Array:
        output: Array = self._session.run(None, dict(zip(self._names, inputs, strict=True)))[0]
        return output


class Engine(Protocol):
    def joined(self, stage: Stage, calls: Sequence[Sequence[Value]]) -> Value:
        """The stage's output for each set of inputs, one below another."""

    def pieces(self, rows: int) -> list[slice]:
        """How to share so many rows between calls."""


class Compiled:
    _MOST_ROWS = 384

    def joined(self, stage: Stage, calls: Sequence[Sequence[Value]]) -> Value:
        return np.concatenate(list(spread(lambda inputs: stage(*inputs), calls)))

    def pieces(self, rows: int) -> list[slice]:
        count = min(CORES * -(-rows // (CORES * self._MOST_ROWS)), rows)
        return [slice(rows * number // count, rows * (number + 1) // count) for number in range(count)]


def spread(work: Callable[[_Item], _Result], items: Iterable[_Item]) -> Iterator[_Result]:
    """In order, and under the caller's deadline. `work` must not itself spread."""
    context = copy_context()
    return _pool.get().map(lambda item: context.copy().run(work, item), items)
