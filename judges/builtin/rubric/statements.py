"""The statements that a report section makes."""

import re
from bisect import bisect_left
from functools import lru_cache

from judgeboard.judges.rubric.wording import find
from judgeboard.judges.text.quotes import Span
from judgeboard.judges.text.retrieval import content_words
from judgeboard.judges.text.sentences import split_clauses, split_sentences

QUOTATION = re.compile(r"\"[^\"\n]*\"|“[^”]*”|(?<!\w)['‘](?:[^'’\n]|['’](?=\w))*['’](?!\w)")
_LONGEST_HEADING = 6
BULLET = re.compile(r"^[ \t]*(?:[-*•–]|\d+[.)])\s", re.M)


@lru_cache(maxsize=256)
def section_sentences(section: str) -> tuple[Span, ...]:
    """Without headings, except that one stays with a bare answer beneath it ("Self-harm:", "None")."""
    spans = split_sentences(section)
    kept: list[Span] = []
    heading: Span | None = None
    for span in spans:
        text = section[slice(*span)]
        if span != spans[-1] and is_heading(section, span):
            heading = span
            continue
        is_bare = len(text.split()) <= 3 and find("^ @negation/@not_covered/yes/present", text)
        kept.append((heading[0], span[1]) if heading and is_bare else span)
        heading = None
    return tuple(kept)


def factual_statements(section: str) -> list[Span]:
    """The clauses that need a basis in the transcript. Saying that something was not discussed needs none."""
    clauses = [
        clause for sentence in section_sentences(section) for clause in split_clauses(section, sentence)
    ]
    claims = (_before_any_gap(section, clause) for clause in clauses)
    return [span for span in claims if content_words(section[slice(*span)])]


def _before_any_gap(section: str, clause: Span) -> Span:
    """Keeps "She takes lithium" from "She takes lithium, dose not stated", but none of a bare list of gaps."""
    text = section[slice(*clause)]
    if not (gap := find("@not_covered", text)):
        return clause
    claim = re.split(r"[,(][^,(]*$", text[: gap.start()])
    has_claim = len(claim) > 1 and find("he, she, they, his, her, patient, #", claim[0])
    return clause[0], clause[0] + (len(claim[0].rstrip()) if has_claim else 0)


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
    if ":" in words or words.endswith(".") or find("@negation", words):
        return False
    heads_a_list = len(words.split()) == 1 and BULLET.match(below.lstrip())
    is_marked = line.lstrip().startswith(("#", "**")) or words.isupper()
    return bool(is_marked or heads_a_list or find("^ @heading $", words))


def sentence_around(text: str, span: Span) -> Span:
    sentences = _sentences(text)
    after = bisect_left(sentences, (span[0] + 1, 0))
    start, end = sentences[after - 1] if after else span
    return start, max(end, span[1])


@lru_cache(maxsize=64)
def _sentences(text: str) -> list[Span]:
    return split_sentences(text)
