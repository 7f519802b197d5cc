"""A consultation transcript, read for the exchanges that bear on a statement."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from judgeboard.judges.builtin.rubric.speakers import spoken_sentences
from judgeboard.judges.text.quotes import Span
from judgeboard.judges.text.retrieval import PassageIndex

_FILLER = re.compile(r"\[inaudible\] ?|\b(?:um+|uh+|erm?|ah+|hmm+)\b[,.]? ?", re.I)
_REPLY_WORDS = 12
_LOOK_BACK, _LOOK_AHEAD = 3, 4


@dataclass(frozen=True)
class _Line:
    speaker: str
    text: str
    span: Span


class Transcript:
    def __init__(self, text: str) -> None:
        self._lines: list[_Line] = []
        for speaker, span in spoken_sentences(text):
            words = " ".join(_FILLER.sub("", text[slice(*span)]).split())
            if any(map(str.isalnum, words)):
                self._lines.append(_Line(speaker.capitalize(), words, span))
        self._index = PassageIndex([line.text for line in self._lines])

    def evidence(self, statement: str, hint: str, words: int) -> tuple[str, Span | None]:
        """The exchanges closest to the statement, from anywhere in the transcript, and where the best one is.

        A short transcript is given whole.
        """
        chosen: set[int] = set()
        best: Span | None = None
        for number in self._index.covering(statement, hint):
            exchange = self._exchange(number)
            if chosen and self._words(chosen.union(exchange)) > words:
                break
            chosen.update(exchange)
            best = best or (self._lines[exchange[0]].span[0], self._lines[exchange[-1]].span[1])
        everything = range(len(self._lines))
        if len(everything) <= words and self._words(everything) <= words:
            chosen.update(everything)
        return self._spoken(sorted(chosen)), best

    def _exchange(self, number: int) -> range:
        """A line with the question that it answers and the reply that it gets."""
        earlier = range(number, max(number - _LOOK_BACK, 0) - 1, -1)
        first = next((one for one in earlier if self._lines[one].text.endswith("?")), number)
        end, limit = number + 1, min(number + _LOOK_AHEAD + 1, len(self._lines))
        while end < limit and self._words(range(number + 1, end)) < _REPLY_WORDS:
            end += 1
        return range(first, end)

    def _words(self, numbers: Iterable[int]) -> int:
        return sum(self._lines[number].text.count(" ") + 1 for number in numbers)

    def _spoken(self, numbers: list[int]) -> str:
        pieces = []
        for position, number in enumerate(numbers):
            line = self._lines[number]
            continues = (
                position
                and numbers[position - 1] == number - 1
                and self._lines[number - 1].speaker == line.speaker
            )
            pieces.append(f"{line.speaker}: {line.text}" if line.speaker and not continues else line.text)
        return " ".join(pieces)
