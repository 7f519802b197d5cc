"""Plain text that remembers where each character stood in the text it was read from."""

from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

from judgeboard.judges.text.quotes import Span

Piece = tuple[str, int, int]
"""Some plain text, with the start and end of what it was read from."""


@dataclass(frozen=True)
class Traced:
    text: str
    starts: Sequence[int]
    ends: Sequence[int]

    @classmethod
    def joined(cls, pieces: Iterable[Piece]) -> Self:
        texts, starts, ends = [], array("I"), array("I")
        for text, start, end in pieces:
            is_verbatim = len(text) == end - start
            texts.append(text)
            starts.extend(range(start, end) if is_verbatim else [start] * len(text))
            ends.extend(range(start + 1, end + 1) if is_verbatim else [end] * len(text))
        return cls("".join(texts), starts, ends)

    def original(self, span: Span) -> Span:
        """Where a span of the plain text stands in the original. It must not be empty."""
        return self.starts[span[0]], self.ends[span[1] - 1]

    def cut(self, start: int, end: int) -> "Traced":
        return Traced(self.text[start:end], self.starts[start:end], self.ends[start:end])

    def without(self, spans: Sequence[Span]) -> "Traced":
        if not spans:
            return self
        removed = {position for span in spans for position in range(*span)}
        characters = enumerate(zip(self.text, self.starts, self.ends, strict=True))
        return Traced.joined(piece for position, piece in characters if position not in removed)

    def within(self, outer: "Traced") -> "Traced":
        """For text that was read from `outer.text`: the same, traced back to where `outer` came from."""
        starts = array("I", (outer.starts[start] for start in self.starts))
        return Traced(self.text, starts, array("I", (outer.ends[end - 1] for end in self.ends)))
