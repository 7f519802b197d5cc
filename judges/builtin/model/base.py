"""The frozen models, loaded once for all threads and all adapters. Importing this file imports torch."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save
from tokenizers import Tokenizer
from torch import Tensor

from judgeboard.judges.builtin.model.embedder import Embedder
from judgeboard.judges.builtin.model.files import READER, weights_digest
from judgeboard.judges.builtin.model.network import LONGEST_INPUT, Adapter, Encoded, Network, Tokens
from judgeboard.judges.deadline import check_deadline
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
_DEVICE = "cuda" if torch.cuda.is_available() else "cpu"

if hasattr(os, "register_at_fork"):
    # OpenMP's threads do not survive a fork, and a child that waited for them would wait for ever.
    os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


@contextmanager
def _loading(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, KeyError, SafetensorError) as error:
        raise JudgeError(Cause.SETUP, f"Could not load {path} ({error}). Restore or remove it.") from error


def load_embedder(folder: Path) -> Embedder:
    with _loading(folder):
        return Embedder(folder, _DEVICE)


class Base:
    """The entailment model that adapters are trained on."""

    def __init__(self, folder: Path) -> None:
        with _loading(folder):
            config = json.loads((folder / "config.json").read_bytes())
            self._columns = _label_columns(config)
            self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
            self.network = Network(folder, config, _DEVICE)
        self._digest = weights_digest(folder)
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        # Judged text must not be able to spell the model's own separators.
        self._tokenizer.encode_special_tokens = True

    def load_adapter(self, file: Path) -> dict[str, Tensor]:
        with _loading(file), safe_open(file, "pt") as stored:
            if (stored.metadata() or {})["base"] != self._digest:
                raise JudgeError(
                    Cause.SETUP,
                    f"{file.name} was trained on other weights than those of {READER.name}. "
                    f"Unset {READER.setting}, or point it at a copy of {READER.default}.",
                )
            return {name: tensor.float() for name, tensor in load_file(file, _DEVICE).items()}

    def adapter_bytes(self, adapter: Adapter) -> bytes:
        return save(
            {name: tensor.detach().half().cpu() for name, tensor in adapter.items()}, {"base": self._digest}
        )

    def states(self, pairs: Sequence[tuple[str, str]]) -> Iterator[Tensor]:
        """What the frozen layers make of each premise and statement."""
        for start in range(0, len(pairs), _PAIRS_A_PASS):
            check_deadline()
            yield from self.network.lower(
                [self._encode(*pair) for pair in pairs[start : start + _PAIRS_A_PASS]]
            )

    def logits(self, states: Tensor, adapter: Adapter) -> Tensor:
        """Supported, unstated and contradicted."""
        check_deadline()
        return self.network.upper(states, adapter)[self._columns]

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
