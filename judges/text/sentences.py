"""Cutting text into sentences and clauses, as spans of the original."""

import re
from collections.abc import Iterator

from judgeboard.judges.text.quotes import Span

_LONGEST_SENTENCE = 600
_LINE = re.compile(r"[^\n]+")
_LIST_MARKER = re.compile(r"\s*(?:[-*•–>]+|#+|\(?\d{1,2}[.)]|\(?[a-z]\))\s+")
_RUNS_ON = re.compile(r"[a-z\d£$€]")
_STOP = re.compile(r"(?<![.!?…])[.!?…]++[\"'”’)\]]*+(?=\s)")
_ABBREVIATION = re.compile(r"\b(?:mr|mrs|ms|dr|prof|st|vs|approx|e\.g|i\.e|incl|ref)\.$", re.I)
_MAYBE_ABBREVIATION = re.compile(r"(?:\b[a-z]\.[a-z]|\b(?:etc|ltd|inc|co|no|max|min))\.$", re.I)
_NEXT_IS_CAPITAL = re.compile(r"\s+[\"'“‘(]?[A-Z]")
_SUBJECT = r"(?:I|we|you|it|they|he|she|there|that|this|your|yours|our|his|her|their|the|no|nothing)\b"
_JOINT = re.compile(
    rf";\s+|\s[–—]\s|\s-\s(?=[a-z])|,\s+(?:but|however,?|although|though|whereas|yet)\s+|\sbut\s+(?={_SUBJECT})"
    rf"|,\s+(?:and|so)\s+(?=(?:{_SUBJECT}|an?\b|as\b|if\b|once\b|at\b|please\b))|\sand\s+(?=(?:I|we|you|it|they|he|she|there)\b)",
    re.I,
)


def split_sentences(text: str) -> list[Span]:
    """Every sentence and list item, without its bullet. A line break ends one, unless it only wraps."""
    spans: list[Span] = []
    for start, end in _lines(text):
        for stop in _STOP.finditer(text, start, end):
            if _ends_sentence(text, stop.end()):
                spans += _bounded(text, start, stop.end())
                start = stop.end()
        spans += _bounded(text, start, end)
    return spans


def split_clauses(text: str, sentence: Span) -> list[Span]:
    """The parts of a sentence that can each stand as a statement."""
    start, end = sentence
    spans: list[Span] = []
    for joint in _JOINT.finditer(text, start, end):
        if len(text[start : joint.start()].split()) > 1 and len(text[joint.end() : end].split()) > 1:
            spans += _bounded(text, start, joint.start())
            start = joint.end()
    return [*spans, *_bounded(text, start, end)]


def _lines(text: str) -> list[Span]:
    lines: list[Span] = []
    wrapped = False
    for line in _LINE.finditer(text):
        marker = _LIST_MARKER.match(text, *line.span())
        continues = _RUNS_ON.match(line[0]) and ":" not in line[0][:30] and not marker
        if wrapped and continues and lines[-1][1] + 1 == line.start():
            lines[-1] = (lines[-1][0], line.end())
        else:
            lines.append((marker.end() if marker else line.start(), line.end()))
        wrapped = len(line[0]) > 50 and not line[0].rstrip().endswith((".", "!", "?", ":"))
    return lines


def _ends_sentence(text: str, position: int) -> bool:
    before = text[max(position - 10, 0) : position]
    if _ABBREVIATION.search(before):
        return False
    return not _MAYBE_ABBREVIATION.search(before) or bool(_NEXT_IS_CAPITAL.match(text, position))


def _bounded(text: str, start: int, end: int) -> Iterator[Span]:
    """The span without its margins, in pieces if it runs on with no punctuation."""
    while start < end:
        stop = end
        if end - start > _LONGEST_SENTENCE:
            limit = start + _LONGEST_SENTENCE
            breaks = (text.rfind(mark, start + _LONGEST_SENTENCE // 2, limit) + 1 for mark in (", ", " "))
            stop = next(filter(None, breaks), limit)
        piece = text[start:stop]
        if any(map(str.isalnum, piece)):
            yield start + len(piece) - len(piece.lstrip()), start + len(piece.rstrip())
        start = stop
