"""The statements that a report section makes."""

import re
from dataclasses import dataclass
from functools import lru_cache

from judgeboard.judges.builtin.rubric.glossary import spelt_out
from judgeboard.judges.builtin.rubric.medicine_names import medicines_in
from judgeboard.judges.rubric.wording import find, without
from judgeboard.judges.text.quotes import Span
from judgeboard.judges.text.retrieval import content_words
from judgeboard.judges.text.sentences import split_clauses, split_sentences

QUOTATION = re.compile(r"\"[^\"\n]*\"|“[^”]*”|(?<!\w)['‘](?:[^'’\n]|['’](?=\w))*['’](?!\w)")
BULLET = re.compile(r"^[ \t]*(?:[-*•–]|\d+[.)])\s", re.M)
_GOES_ON = "but, although, however, denie*, reports, takes"
_LONGEST_HEADING, _NEEDS_ITS_HEADING = 6, 3


@dataclass(frozen=True)
class Statement:
    span: Span
    text: str
    """As the checker reads it: spelt out, and after its heading if it is too short to stand alone."""

    @property
    def is_gap(self) -> bool:
        """Whether it only says that something was not covered, which needs no basis but can be contradicted."""
        if not (gap := find("@not_covered", self.text)):
            return False
        # "She takes lithium, dose not stated" makes a claim too. "Sleep, diet and work: not discussed" makes none.
        before, comma, _ = re.sub(r"[;(]", ",", self.text[: gap.start()]).rpartition(",")
        has_claim = comma and (find("he, she, they, his, her, patient, #", before) or medicines_in(before))
        return not (has_claim or find(_GOES_ON, self.text[gap.end() :]))


@lru_cache(maxsize=256)
def statements_in(section: str) -> tuple[Statement, ...]:
    """Each sentence and list item but the headings."""
    statements, heading, sentences = [], "", set(section_sentences(section))
    for span in split_sentences(section):
        words = section[slice(*span)]
        if span not in sentences:
            heading = words.strip("#*_: ")
            continue
        if heading and len(words.split()) <= _NEEDS_ITS_HEADING and ":" not in words:
            words = f"{heading}: {words}"
        if content_words(without("@not_covered", words)):
            statements.append(Statement(span, spelt_out(words)))
    return tuple(statements)


def clauses_of(section: str, statement: Statement) -> list[Statement]:
    spans = split_clauses(section, statement.span)
    if len(spans) < 2:
        return [statement]
    return [Statement(span, spelt_out(section[slice(*span)])) for span in spans]


def section_sentences(section: str) -> list[Span]:
    spans = split_sentences(section)
    return [span for span in spans if span == spans[-1] or not is_heading(section, span)]


def own_words(section: str) -> str:
    """The section with its quotations struck out: a speaker's words are not the writer's."""
    return QUOTATION.sub(lambda match: "_" * len(match[0]), section)


def is_heading(section: str, span: Span) -> bool:
    line_start = section.rfind("\n", 0, span[0]) + 1
    line, _, below = section[line_start:].partition("\n")
    words = line.strip("#*_ \t\r")
    if len(words.split()) > _LONGEST_HEADING or any(map(str.isdigit, words)) or BULLET.match(line):
        return False
    if words.endswith(":"):
        return True
    if ":" in words or words.endswith(".") or find("@negation, nkda, nka", words):
        return False
    heads_a_list = len(words.split()) == 1 and BULLET.match(below.lstrip())
    is_marked = line.lstrip().startswith(("#", "**")) or words.isupper()
    return bool(is_marked or heads_a_list or find("^ @heading $", words))
