"""A three-way entailment classifier on torch. Importing this file imports torch."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from tokenizers import Tokenizer

from judgeboard.judges.builtin.model.deberta import WEIGHTS, Deberta, is_deberta_v3
from judgeboard.judges.errors import Cause, JudgeError

_LABELS = ("entail", "neutral", "contradict")
_MAX_TOKENS = 512
_MIN_PREMISE_TOKENS = 128


class Classifier:
    def __init__(self, folder: Path) -> None:
        device = "cuda" if torch.cuda.is_available() else "cpu"
        self._logits: Callable[[list[int]], torch.Tensor]
        try:
            config = json.loads((folder / "config.json").read_bytes())
            self._columns = _label_columns(config.get("id2label", {}))
            if is_deberta_v3(config) and all(
                (folder / file).is_file() for file in (WEIGHTS, "tokenizer.json")
            ):
                self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
                self._logits = Deberta(folder, config, device)
            else:
                self._logits = stock = StockModel(folder, device)
                self._tokenizer = stock.tokenizer.backend_tokenizer
        except (OSError, ValueError, KeyError, SafetensorError) as error:
            message = f"Could not load the model in {folder} ({error}). Remove it and fetch it again."
            raise JudgeError(Cause.SETUP, message) from error
        self._max_tokens = min(_MAX_TOKENS, config.get("max_position_embeddings", _MAX_TOKENS))
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        # Judged text must not be able to spell the model's own separators.
        self._tokenizer.encode_special_tokens = True

    def encode(self, premise: str, hypothesis: str) -> list[list[int]]:
        """Token ids of the pair: one list, or one for each window of a long premise."""
        encoding = self._tokenizer.encode(_encodable(premise), _encodable(hypothesis))
        ids: list[int] = encoding.ids
        if len(ids) <= self._max_tokens:
            return [ids]
        end = encoding.special_tokens_mask.index(1, 1)
        opening, body, closing = ids[:1], ids[1:end], ids[end:]
        room = self._max_tokens - len(opening) - len(closing)
        if room < _MIN_PREMISE_TOKENS:
            raise JudgeError(
                Cause.TOO_LONG, "One statement is too long for the built-in judge to read whole."
            )
        overlap = room // 4
        starts = range(0, max(len(body) - overlap, 1), room - overlap)
        return [opening + body[start : start + room] + closing for start in starts]

    def probabilities(self, ids: list[int]) -> list[float]:
        """Entailed, neutral and contradicted. On a CPU, batching would gain almost nothing."""
        with torch.inference_mode():
            return self._logits(ids).softmax(-1)[0, self._columns].tolist()


class StockModel:
    """The forward pass of transformers, for other architectures."""

    def __init__(self, folder: Path, device: str) -> None:
        from transformers import AutoModelForSequenceClassification, AutoTokenizer

        self.tokenizer: Any = AutoTokenizer.from_pretrained(folder, local_files_only=True)
        self._model = AutoModelForSequenceClassification.from_pretrained(
            folder, local_files_only=True, use_safetensors=True, dtype=torch.float32
        ).to(device)

    def __call__(self, ids: list[int]) -> torch.Tensor:
        inputs = {"input_ids": torch.tensor([ids], device=self._model.device)}
        if getattr(self._model.config, "type_vocab_size", 0) > 1:
            separators = (inputs["input_ids"] == self.tokenizer.sep_token_id).long()
            inputs["token_type_ids"] = (separators.cumsum(1) - separators).clamp(max=1)
        logits: torch.Tensor = self._model(**inputs).logits
        return logits


def _encodable(text: str) -> str:
    """JSON can carry half a surrogate pair, which the tokenizer refuses."""
    return text.encode(errors="replace").decode()


def _label_columns(labels: dict[str, str]) -> list[int]:
    columns = [int(key) for stem in _LABELS for key, name in labels.items() if name.lower().startswith(stem)]
    if len(columns) != len(_LABELS):
        raise JudgeError(
            Cause.SETUP,
            "The built-in judge needs a model with the labels entailment, neutral and contradiction; "
            f"this one has {', '.join(labels.values()) or 'none'}. Check JUDGEBOARD_BUILTIN_MODEL.",
        )
    return columns
