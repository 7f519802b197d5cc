"""How far a consultation transcript supports each statement of a clinical note."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from statistics import fmean

from judgeboard.judges.builtin.model.entailment import first_entailer, infer, infer_closely, second_entailer
from judgeboard.judges.builtin.model.odds import log_odds, probability
from judgeboard.judges.builtin.rubric.shorthand import spelt_out
from judgeboard.judges.builtin.rubric.transcript import Transcript
from judgeboard.judges.text.derivation import Quantities
from judgeboard.judges.text.figures import read_figures
from judgeboard.judges.text.quotes import Span
from judgeboard.judges.text.retrieval import content_words
from judgeboard.judges.text.sentences import split_sentences

# The small model gains from more of the transcript. The large one is too slow to be given as much.
_WIDE_WORDS, _NARROW_WORDS = 270, 150
_HINT_CHARACTERS = 60
_BODY_PARTS = """
    ear eye cheek jaw temple neck shoulder arm forearm elbow wrist hand thumb finger chest breast lung rib flank
    kidney groin hip buttock leg thigh knee calf shin ankle foot heel toe side sided quadrant
"""
_BODY_STEMS = frozenset(content_words(_BODY_PARTS))
_SIDE = re.compile(r"\b(left|right)[ -](?:(?:upper|lower|index|middle|ring|little|big)[ -])?(\w+)", re.I)


@dataclass(frozen=True)
class StatementSupport:
    span: Span
    """Where the statement is in the note."""
    support: float
    """From 0 to 1. Below one half, the transcript does not bear the statement out."""
    contradicted: bool
    passage_span: Span | None
    """The passage of the transcript that bears most on it. None if they have no word in common."""
    detail_fault: str = ""
    """What is wrong with a dose or a side that it names, if anything."""


class _Consultation:
    def __init__(self, text: str) -> None:
        self.transcript = Transcript(text)
        self.quantities = Quantities(read_figures(text))
        self.sides = {(side, part) for side, part, _ in _sides(text)}


# One transcript serves every section of a report.
_read = lru_cache(maxsize=4)(_Consultation)


def support_in_transcript(
    note: str, transcript: str, statements: Sequence[Span] | None = None
) -> list[StatementSupport]:
    """Check the note's statements: its sentences, unless the caller gives other spans."""
    consultation = _read(transcript)
    spans = split_sentences(note) if statements is None else statements
    return [_support(note, span, consultation) for span in spans]


def _support(note: str, span: Span, consultation: _Consultation) -> StatementSupport:
    written = note[slice(*span)]
    text = " ".join(spelt_out(written).split()).strip(" ,;-\"'.")
    statement = f"{text[:1].upper()}{text[1:]}."
    hint = note[max(span[0] - _HINT_CHARACTERS, 0) : span[0]]
    evidence, passage = consultation.transcript.evidence(statement, hint, _WIDE_WORDS)
    if fault := _wrong_side(written, consultation):
        return StatementSupport(span, 0.0, True, passage, fault)
    if (fault := _wrong_dose(written, consultation)) or not evidence:
        return StatementSupport(span, 0.0, False, passage, fault)
    readings = [infer(evidence, statement)]
    if second_entailer() is not first_entailer():
        closest, _ = consultation.transcript.evidence(statement, hint, _NARROW_WORDS)
        readings.append(infer_closely(closest, statement))
    support = probability(fmean(log_odds(reading.entailed) for reading in readings))
    contradicted = support < 0.5 < fmean(reading.contradicted for reading in readings)
    return StatementSupport(span, support, contradicted, passage)


def _wrong_dose(statement: str, consultation: _Consultation) -> str:
    spoken = consultation.quantities
    for figure in read_figures(statement):
        if figure.kind == "dose" and not spoken.stating(figure) and not spoken.has_bare_number(figure):
            return f"The transcript does not give {statement[slice(*figure.span)]}."
    return ""


def _wrong_side(statement: str, consultation: _Consultation) -> str:
    for side, part, word in _sides(statement):
        other = "left" if side == "right" else "right"
        if (side, part) not in consultation.sides and (other, part) in consultation.sides:
            return f"The transcript speaks of the {other} {word}, not the {side}."
    return ""


def _sides(text: str) -> list[tuple[str, str, str]]:
    """Each side named, with the stem of its body part and the word as written."""
    return [
        (side.lower(), stem, word)
        for side, word in _SIDE.findall(text)
        for stem in content_words(word)
        if stem in _BODY_STEMS
    ]
