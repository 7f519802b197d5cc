"""Saying what is wrong with a figure, and which passage has the right one."""

import re
from bisect import bisect_right
from collections.abc import Sequence

from judgeboard.judges.builtin.gate.parts import read_draft
from judgeboard.judges.builtin.gate.source import Source, premise
from judgeboard.judges.gate.verdict import Case, Finding
from judgeboard.judges.text.derivation import Quantities
from judgeboard.judges.text.figures import Figure, read_figures
from judgeboard.judges.text.quotes import Span
from judgeboard.judges.text.retrieval import words_but_figures

_PHRASE_BREAK = re.compile(r"[,;:] | (?:and|but|plus|so|along with) ")
_CANDIDATES = 8
_MOST_FINDINGS = 50


def asserted_findings(case: Case, figures: Sequence[Figure]) -> list[Finding]:
    """Findings for those of the figures that stand in a claim, and not in a question or an apology."""
    source, parts = Source(case.context), read_draft(case.draft, case.question)
    starts = [part.span[0] for part in parts]
    placed = [(figure, parts[bisect_right(starts, figure.span[0]) - 1]) for figure in figures if parts]
    asserted = [
        (figure, part.span)
        for figure, part in placed
        if part.role == "claim" and part.span[0] <= figure.span[0] < part.span[1]
    ]
    return [figure_finding(case, source, figure, clause) for figure, clause in asserted[:_MOST_FINDINGS]]


def figure_finding(case: Case, source: Source, figure: Figure, clause: Span) -> Finding:
    """Contradicted if the source gives another figure for the same thing, and otherwise unsupported."""
    quote = case.draft[slice(*figure.span)]
    before, after = case.draft[clause[0] : figure.span[0]], case.draft[figure.span[1] : clause[1]]
    near = words_but_figures(f"{_PHRASE_BREAK.split(before)[-1]} {_PHRASE_BREAK.split(after)[0]}")
    around = words_but_figures(f"{before} {after} {case.question}")
    in_clause = Quantities(read_figures(f"{before} _ {after}"))
    options = []
    for passage in source.ranked(f"{before} {after}", f"{case.question} {quote}", _CANDIDATES):
        # A record's fields are all about one transaction, whose amount is seldom the fee in question.
        group, weight = (source.record, 0.7) if passage.from_record else ([passage], 1.0)
        held = words_but_figures(premise(group))
        if len(near & held) < max(len(near) / 3, 1):
            continue
        for member in group:
            text = source.quote(member)
            rivals = [
                one for one in read_figures(text) if one.kind == figure.kind and not in_clause.stating(one)
            ]
            differs_only_in_unit = any(one.low == figure.low for one in rivals)
            score = (2 * len(near & held) + len(around & held)) * weight * (2 if differs_only_in_unit else 1)
            options += [(score, member, [text[slice(*one.span)] for one in rivals[:3]])] if rivals else []
    if not options:
        return Finding(
            "unsupported", quote, figure.span, f"The draft says {quote}, which is not in the source."
        )
    _, passage, right = max(options, key=lambda option: option[0])
    reason = f"The draft says {quote}, but the source says {' and '.join(right)}."
    return Finding("contradicted", quote, figure.span, reason, source.quote(passage), passage.span)
