"""The frozen models, loaded once for all threads and all adapters. Importing this file imports ONNX Runtime."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file, save
from tokenizers import Tokenizer

from judgeboard.judges.builtin.model.embedder import Embedder
from judgeboard.judges.builtin.model.files import READER, weights_digest
from judgeboard.judges.builtin.model.layer import Adapter
from judgeboard.judges.builtin.model.network import LONGEST_INPUT, Encoded, Network, Tokens
from judgeboard.judges.builtin.model.runtime import Array, Compiled, Engine, Value
from judgeboard.judges.errors import Cause, JudgeError

_LONGEST_STATEMENT = 320
_PAIRS_A_PASS = 12
_ARCHITECTURE = {
    "model_type": "deberta-v2",
    "relative_attention": True,
    "share_att_key": True,
    "position_biased_input": False,
    "type_vocab_size": 0,
    "position_buckets": 256,
    "max_position_embeddings": LONGEST_INPUT,
    "norm_rel_ebd": "layer_norm",
}


@contextmanager
def _loading(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, KeyError, TypeError, SafetensorError) as error:
        raise JudgeError(Cause.SETUP, f"Could not load {path} ({error}). Restore or remove it.") from error


def load_embedder(folder: Path) -> Embedder:
    with _loading(folder):
        return Embedder(folder)


class Base:
    """The entailment model that adapters are trained on."""

    def __init__(self, folder: Path) -> None:
        with _loading(folder):
            config = json.loads((folder / "config.json").read_bytes())
            self._columns = _label_columns(config)
            self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
            self.network = Network(folder, config)
        self._digest = weights_digest(folder)
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        # Judged text must not be able to spell the model's own separators.
        self._tokenizer.encode_special_tokens = True

    def load_adapter(self, file: Path) -> dict[str, Array]:
        with _loading(file), safe_open(file, "np") as stored:
            if (stored.metadata() or {})["base"] != self._digest:
                raise JudgeError(
                    Cause.SETUP,
                    f"{file.name} was trained on other weights than those of {READER.name}. "
                    f"Unset {READER.setting}, or point it at a copy of {READER.default}.",
                )
            return {name: tensor.astype(np.float32) for name, tensor in load_file(file).items()}

    def adapter_bytes(self, adapter: Adapter) -> bytes:
        return save(
            {name: tensor.astype(np.float16) for name, tensor in adapter.items()}, {"base": self._digest}
        )

    def read(self, pairs: Sequence[tuple[str, str]], adapter: Adapter) -> Iterator[list[float]]:
        """The chances that each statement is supported, unstated and contradicted."""
        for start in range(0, len(pairs), _PAIRS_A_PASS):
            states = self.states(pairs[start : start + _PAIRS_A_PASS])
            logits = self.logits(Compiled(), np.concatenate(states), list(map(len, states)), adapter)
            odds = np.exp(logits - logits.max(1, keepdims=True))
            yield from (odds / odds.sum(1, keepdims=True)).tolist()

    def states(self, pairs: Sequence[tuple[str, str]]) -> list[Array]:
        """What the frozen layers make of each premise and statement."""
        return self.network.lower([self._encode(*pair) for pair in pairs])

    def logits(self, engine: Engine, states: Value, lengths: Sequence[int], adapter: Adapter) -> Value:
        return self.network.upper(engine, states, lengths, adapter)[:, self._columns]

    def _encode(self, premise: str, statement: str) -> Encoded:
        """A premise too long for the model loses its end, which can only take support away."""
        said = self._tokens(statement)
        if len(said) > _LONGEST_STATEMENT:
            raise JudgeError(
                Cause.TOO_LONG, "One statement is too long for the built-in judge to read whole."
            )
        room, paragraphs = LONGEST_INPUT - len(said) - 1, []
        for paragraph in premise.split("\n\n"):
            opening, *words, closing = self._tokens(paragraph)
            if room > 0:
                paragraphs.append((opening, *words[:room], closing))
            room -= len(words)
        return Encoded(tuple(paragraphs), said)

    def _tokens(self, text: str) -> Tokens:
        return tuple(self._tokenizer.encode(text).ids)


def _label_columns(config: dict[str, Any]) -> list[int]:
    labels = config.get("id2label", {}).items()
    stems = ("entail", "neutral", "contradict")
    columns = [int(key) for stem in stems for key, name in labels if name.lower().startswith(stem)]
    if len(columns) != len(stems) or any(config.get(key) != value for key, value in _ARCHITECTURE.items()):
        raise JudgeError(
            Cause.SETUP,
            "The built-in judge needs a DeBERTa-v3 model with the labels entailment, neutral and contradiction. "
            f"Check {READER.setting}.",
        )
    return columns
