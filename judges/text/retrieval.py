"""Finding the passages of a source that bear on a statement, by its words and by its meaning."""

import heapq
import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, TypeAlias

from Stemmer import Stemmer

from judgeboard.judges.text.figures import blank, read_figures

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Vectors: TypeAlias = "NDArray[np.float32]"
Embed = Callable[[Sequence[str]], Vectors]
_WORD = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+(?:['’][a-z]+)?")
_FUNCTION_WORDS = """
    a about after again all also am an and any are as at be because been before being both but by can cannot
    could did do does doing don doesn didn each either for from had has hasn have haven having he her here hers
    him his how i if in into is isn aren wasn it its itself just may me might mine must my no nor not of on once
    one only onto or other our ours own please shall she should so some still such than that the their theirs
    them then there these they this those to too until us very was we were what when where whether which while
    who whom whose why will with within won would yes yet you your yours
"""
_STOP_WORDS = frozenset(_FUNCTION_WORDS.split())
_SATURATION, _LENGTH_WEIGHT = 1.2, 0.5
_HINT_WEIGHT, _COVERED_WEIGHT = 0.25, 0.3
_MEANING_WEIGHT = 1.5
_MOST_EMBEDDED, _SHORTLIST = 400, 60


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    if word[0].isdigit():
        return word.replace(",", "").removesuffix(".00")
    # A stemmer is not safe to share between threads, and is cheap to make.
    return str(Stemmer("english", 0).stemWord(word))


def content_words(text: str) -> list[str]:
    """The stems of the words that carry meaning, in order."""
    words = (word.replace("’", "'").partition("'")[0] for word in _WORD.findall(text.lower()))
    return [_stem(word) for word in words if word not in _STOP_WORDS]


def words_but_figures(text: str) -> set[str]:
    return set(content_words(blank(text, [figure.span for figure in read_figures(text)])))


def _weights(query: str, hint: str) -> dict[str, float]:
    """Words of the hint count a little: they say what a query such as "It takes a week" is about."""
    return dict.fromkeys(content_words(hint), _HINT_WEIGHT) | dict.fromkeys(content_words(query), 1.0)


class PassageIndex:
    """Ranks passages against a query by BM25."""

    def __init__(self, passages: Sequence[str]) -> None:
        counts = [Counter(content_words(passage)) for passage in passages]
        mean_length = sum(count.total() for count in counts) / max(len(counts), 1) or 1.0
        self._counts = counts
        self._postings: dict[str, list[tuple[int, float]]] = defaultdict(list)
        for number, count in enumerate(counts):
            damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * count.total() / mean_length)
            for word, times in count.items():
                self._postings[word].append((number, times * (_SATURATION + 1) / (times + damping)))

    def __contains__(self, word: str) -> bool:
        return word in self._postings

    def best(self, query: str, limit: int, hint: str = "") -> list[int]:
        """Positions of the closest passages, best first. Empty if none shares a word with the query."""
        scores = self._scores(_weights(query, hint))
        return heapq.nlargest(limit, scores, key=lambda number: (scores[number], -number))

    def covering(self, query: str, hint: str = "") -> Iterator[int]:
        """Positions, best first, each passage chosen for the words that earlier ones lack."""
        weights = _weights(query, hint)
        taken: set[int] = set()
        while scores := {
            number: score for number, score in self._scores(weights).items() if number not in taken
        }:
            best = max(scores, key=lambda number: (scores[number], -number))
            yield best
            taken.add(best)
            for word in self._counts[best].keys() & weights.keys():
                weights[word] *= _COVERED_WEIGHT

    def _scores(self, weights: dict[str, float]) -> dict[int, float]:
        scores: dict[int, float] = defaultdict(float)
        for word, importance in weights.items():
            postings = self._postings.get(word, [])
            rarity = math.log(1 + (len(self._counts) - len(postings) + 0.5) / (len(postings) + 0.5))
            for number, weight in postings:
                scores[number] += importance * rarity * weight
        return dict(scores)


class Retriever(PassageIndex):
    """Ranks by meaning as well, so that a paraphrase finds its passage too."""

    def __init__(self, passages: Sequence[str], embed: Embed) -> None:
        super().__init__(passages)
        self._passages, self._embed = passages, embed

    def ranked(self, query: str, hint: str = "", favour: Sequence[float] = ()) -> Iterator[int]:
        """Positions, best first. Words that earlier passages hold count for less in choosing the next.

        `favour` adds to each passage's score, in which the best match by words counts as 1.
        """
        weights = _weights(query, hint)
        closeness = self._closeness(query, hint)
        best_match = max(self._scores(weights).values(), default=1.0)
        while closeness:
            matches = self._scores(weights)
            scores = {
                number: _MEANING_WEIGHT * close
                + matches.get(number, 0.0) / best_match
                + (favour[number] if favour else 0.0)
                for number, close in closeness.items()
            }
            best = max(scores, key=scores.__getitem__)
            yield best
            del closeness[best]
            for word in self._counts[best].keys() & weights.keys():
                weights[word] *= _COVERED_WEIGHT

    def _closeness(self, query: str, hint: str) -> dict[int, float]:
        """Embedding all of a long source would take minutes, so there words make a shortlist first."""
        numbers: Sequence[int] = range(len(self._passages))
        if len(numbers) > _MOST_EMBEDDED:
            numbers = self.best(query, _SHORTLIST, hint) or numbers[:_SHORTLIST]
        vectors = self._embed([query, hint or query, *(self._passages[number] for number in numbers)])
        wanted = (vectors[0] + _HINT_WEIGHT * vectors[1]) / (1 + _HINT_WEIGHT)
        return dict(zip(numbers, (vectors[2:] @ wanted).tolist(), strict=True))
