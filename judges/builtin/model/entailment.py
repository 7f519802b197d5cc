"""The entailment model: how far one text supports or contradicts another."""

import threading
from functools import lru_cache
from typing import NamedTuple

from judgeboard.judges.builtin.model.extra import require_extra
from judgeboard.judges.builtin.model.old_files import digest_of, fetch, model_name, second_model_name
from judgeboard.judges.deadline import check_deadline


class Inference(NamedTuple):
    entailed: float
    neutral: float
    contradicted: float


class Entailer:
    def __init__(self, model: str) -> None:
        require_extra()
        folder = fetch(model)
        from judgeboard.judges.builtin.model.classifier import Classifier

        self._classifier = Classifier(folder)
        self._lock = threading.Lock()
        self.digest = digest_of(folder)

    def infer(self, premise: str, hypothesis: str) -> Inference:
        """A premise too long for the model is read in overlapping windows, and the most decisive one answers."""
        with self._lock:
            readings = []
            for window in self._classifier.encode(premise, hypothesis):
                check_deadline()
                readings.append(Inference(*self._classifier.probabilities(window)))
        return min(readings, key=lambda reading: reading.neutral)


def infer(premise: str, hypothesis: str) -> Inference:
    return _remembered(first_entailer(), premise, hypothesis)


def infer_closely(premise: str, hypothesis: str) -> Inference:
    """With the larger, slower model, which settles hard claims and can read tone and euphemism."""
    return _remembered(second_entailer(), premise, hypothesis)


# A rewrite repeats its draft's sound sentences, and an inventory repeats its rules in prompt after prompt.
_remembered = lru_cache(maxsize=10_000)(Entailer.infer)
_loaded: dict[str, Entailer] = {}
_loading = threading.Lock()


def first_entailer() -> Entailer:
    """The configured model, loaded once for all threads."""
    return _load(model_name())


def second_entailer() -> Entailer:
    """The first one, if there is no second."""
    return _load(second_model_name() or model_name())


def _load(name: str) -> Entailer:
    with _loading:
        if name not in _loaded:
            _loaded[name] = Entailer(name)
        return _loaded[name]
