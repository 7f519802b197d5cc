"""Small linear classifiers that choose what the checker must read closely. head_training.py rebuilds them."""

import zlib
from collections.abc import Sequence
from functools import cache
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from judgeboard.judges.builtin.rubric.glossary import CLINICAL_DATA
from judgeboard.judges.text.retrieval import Embed, content_words

HEADS = CLINICAL_DATA / "heads.npz"
Voice = Literal["spoken", "written", "dictated"]
_WORD_SLOTS, _WORDS_WEIGHT = 2048, 0.7


def features(texts: Sequence[str], embed: Embed) -> NDArray[np.float32]:
    """Each text's embedding and its hashed words, since one telling word can be lost in a long exchange."""
    words = np.zeros((len(texts), _WORD_SLOTS), dtype=np.float32)
    for row, text in zip(words, texts, strict=True):
        if slots := list({zlib.crc32(word.encode()) % _WORD_SLOTS for word in content_words(text)}):
            row[slots] = _WORDS_WEIGHT / len(slots) ** 0.5
    return np.hstack([embed(texts), words])


def chances(voice: Voice, texts: Sequence[str], embed: Embed) -> list[dict[str, float]]:
    """For each exchange, statement or dictated phrase, the chance that it belongs to each class."""
    if not texts:
        return []
    names, weights = _head(voice)
    odds = features(texts, embed) @ weights[:, :-1].T + weights[:, -1]
    return [dict(zip(names, row, strict=True)) for row in (1 / (1 + np.exp(-odds))).tolist()]


@cache
def _head(voice: Voice) -> tuple[list[str], NDArray[np.float32]]:
    with np.load(HEADS) as saved:
        return saved[f"{voice}_names"].tolist(), saved[f"{voice}_weights"].astype(np.float32)
