"""The trained checker: how far a premise supports a statement. Both built-in judges stand on it."""

import hashlib
import threading
from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeVar

from judgeboard.judges.builtin.model.extra import require_extra
from judgeboard.judges.builtin.model.files import EMBEDDER, READER
from judgeboard.judges.forks import PerProcess

if TYPE_CHECKING:
    from judgeboard.judges.builtin.model.base import Base
    from judgeboard.judges.builtin.model.embedder import Embedder
    from judgeboard.judges.builtin.model.layer import Adapter
    from judgeboard.judges.text.retrieval import Vectors

SHIPPED_ADAPTER = Path(__file__).parents[2] / "data" / "checker.safetensors"
Pair = tuple[str, str]
"""A premise and a statement. A blank line parts the premise's paragraphs, and pairs that are read in one call
share the work on any paragraph that they have in common."""
_REMEMBERED, _TEXTS_A_PASS = 10_000, 32
_Key = TypeVar("_Key")
_Value = TypeVar("_Value")
# One reading at a time uses every core, and keeps the memory of many threads within bounds.
_working = PerProcess(threading.RLock)


class Reading(NamedTuple):
    """Three probabilities that add up to 1."""

    supported: float
    unstated: float
    contradicted: float


class Checker(Protocol):
    @property
    def version(self) -> str:
        """Changes with the base models and the adapter. Loads nothing."""

    def prepare(self) -> None:
        """Fetch and load the models now. Raises JudgeError."""

    def read(self, pairs: Sequence[Pair]) -> list[Reading]: ...

    def embed(self, texts: Sequence[str]) -> "Vectors":
        """A row of length 1 for each text. Texts of like meaning have a large dot product."""


class TrainedChecker:
    def __init__(self, adapter_file: Path | None) -> None:
        """With no adapter, the base model reads as it was published."""
        self._adapter_file = adapter_file
        # A rewrite repeats its draft's sound sentences, and an inventory repeats its rules.
        self._readings: dict[Pair, Reading] = {}

    @cached_property
    def version(self) -> str:
        digest = hashlib.sha256(f"{READER.revision} {EMBEDDER.revision}".encode())
        digest.update(self._adapter_file.read_bytes() if self._adapter_file else b"")
        return digest.hexdigest()[:12]

    @cached_property
    def _adapter(self) -> "Adapter":
        base = loaded_base()
        return base.load_adapter(self._adapter_file) if self._adapter_file else base.network.blank_adapter(1)

    def prepare(self) -> None:
        self.embed(["Ready."])
        with _working.get():
            _ = loaded_base(), self._adapter

    def read(self, pairs: Sequence[Pair]) -> list[Reading]:
        pairs = [(_encodable(premise), _encodable(statement)) for premise, statement in pairs]
        return _remembered(self._readings, pairs, self._read)

    def _read(self, pairs: list[Pair]) -> Iterable[Reading]:
        return map(Reading._make, loaded_base().read(pairs, self._adapter))

    def embed(self, texts: Sequence[str]) -> "Vectors":
        import numpy as np

        return np.array(
            _remembered(_vectors(EMBEDDER.name), [_encodable(text) for text in texts], _embed),
            dtype=np.float32,
        )


def shipped_checker() -> TrainedChecker:
    return checker_with(SHIPPED_ADAPTER)


@cache
def plain_checker() -> TrainedChecker:
    return TrainedChecker(None)


def checker_with(adapter_file: Path) -> TrainedChecker:
    """Shared between calls, until the file is replaced."""
    return _checker(adapter_file, adapter_file.stat().st_mtime_ns)


@lru_cache(maxsize=8)
def _checker(adapter_file: Path, _written: int) -> TrainedChecker:
    return TrainedChecker(adapter_file)


def loaded_base() -> "Base":
    with _working.get():
        return _base(READER.name)


@cache
def _base(_name: str) -> "Base":
    require_extra()
    folder = READER.fetch()
    from judgeboard.judges.builtin.model.base import Base

    return Base(folder)


@cache
def _embedder(_name: str) -> "Embedder":
    require_extra()
    folder = EMBEDDER.fetch()
    from judgeboard.judges.builtin.model.base import load_embedder

    return load_embedder(folder)


@cache
def _vectors(_embedder_name: str) -> dict[str, Any]:
    return {}


def _embed(texts: list[str]) -> Iterable[Any]:
    for start in range(0, len(texts), _TEXTS_A_PASS):
        yield from _embedder(EMBEDDER.name)(texts[start : start + _TEXTS_A_PASS])


def _remembered(
    memory: dict[_Key, _Value], keys: Sequence[_Key], work: Callable[[list[_Key]], Iterable[_Value]]
) -> list[_Value]:
    """The value of each key, with one call of `work` for all those that are not in `memory`."""
    with _working.get():
        if len(memory) > _REMEMBERED:
            memory.clear()
        if new := [key for key in dict.fromkeys(keys) if key not in memory]:
            memory.update(zip(new, work(new), strict=True))
        return [memory[key] for key in keys]


def _encodable(text: str) -> str:
    """JSON can carry half a surrogate pair, which the tokenizer refuses."""
    return text.encode(errors="replace").decode()
