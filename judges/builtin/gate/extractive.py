"""Drafts and rewrites made of the policy's own words, for when there is no generator model."""

import re
from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter

from judgeboard.judges.builtin.gate.parts import Part, read_draft
from judgeboard.judges.builtin.gate.source import REFERS_BACK, Passage, Source
from judgeboard.judges.builtin.gate.topics import gives_kind_of_answer, topic_words
from judgeboard.judges.builtin.gate.wording import substituted
from judgeboard.judges.gate.verdict import Case, Finding
from judgeboard.judges.text.figures import read_figures
from judgeboard.judges.text.quotes import Span, locate
from judgeboard.judges.text.retrieval import content_words
from judgeboard.judges.text.sentences import split_sentences

_CELEBRATES = re.compile(
    r"(?:good|great) news|of course|sure\b|certainly|absolutely|no problem|don['’]t worry|rest assured", re.I
)
_STATUS = re.compile(r"\W*status\W+(.+?)\W*", re.I)
_MOST_PASSAGES = 2
_LONGEST_HEADING = 6


def extractive_draft(question: str, context: str) -> str:
    """The policy passages that bear most on the question. Empty if the policy is about something else."""
    source, asked = Source(context), topic_words(question)
    shared = {
        passage: len(asked & topic_words(passage.text))
        for passage in source.ranked(question, limit=10)
        if not passage.from_record and not _is_heading(source.quote(passage))
    }
    relevant = [passage for passage, count in shared.items() if count and count >= len(asked) / 4]
    fitting = [passage for passage in relevant if gives_kind_of_answer(question, passage.text) is not False]
    most = max((shared[passage] for passage in fitting), default=0)
    chosen = [passage for passage in fitting if shared[passage] == most][:_MOST_PASSAGES]
    return " ".join(_quoted(source, passage) for passage in sorted(chosen, key=lambda passage: passage.span))


def extractive_rewrite(case: Case, findings: Sequence[Finding]) -> str:
    """Each contradicted sentence gives way to the passage it contradicts, and each unsupported one is dropped.

    Empty if nothing but courtesies is left.
    """
    source, sentences = Source(case.context), split_sentences(case.draft)
    placed = [(span, finding) for finding in findings if (span := _place(finding, case.draft, sentences))]
    if not placed:
        return extractive_draft(case.question, case.context)
    parts = {
        span: list(own)
        for span, own in groupby(read_draft(case.draft, case.question), attrgetter("sentence"))
    }
    kept: list[str] = []
    dropped_last = False
    for start, end in sentences:
        own = parts.get((start, end), [])
        faults = [(span, finding) for span, finding in placed if span[0] < end and start < span[1]]
        orphaned = dropped_last and REFERS_BACK.match(case.draft, start) and own and own[0].role == "claim"
        if faults:
            mended = _mended(case.draft, (start, end), faults, source)
            kept += [*_greeting(case.draft, own), *mended]
            dropped_last = not mended
        elif not orphaned:
            kept += _without_verdict(case.draft, own, (start, end))
            dropped_last = False
    rewrite = " ".join(dict.fromkeys(map(_finished, kept)))
    says_something = any(part.role != "courtesy" for part in read_draft(rewrite, case.question))
    return rewrite if says_something else ""


def _is_heading(text: str) -> bool:
    return text.endswith(":") or (
        text[-1].isalpha() and len(text.split()) <= _LONGEST_HEADING and ":" not in text
    )


def _place(finding: Finding, draft: str, sentences: Sequence[Span]) -> Span | None:
    """An LLM judge may have paraphrased the draft. Then the fault is in the sentence most like its quote."""
    if span := finding.quote_span or locate(finding.quote, draft):
        return span
    words = set(content_words(finding.quote))
    shared = {span: len(words.intersection(content_words(draft[slice(*span)]))) for span in sentences}
    best = max(shared, key=shared.__getitem__, default=None)
    return best if best and shared[best] * 2 >= len(words) > 0 else None


def _mended(draft: str, sentence: Span, faults: Sequence[tuple[Span, Finding]], source: Source) -> list[str]:
    mended = []
    for span, finding in faults:
        if finding.kind != "contradicted" or finding.passage_span is None:
            continue
        start, end = finding.passage_span
        for passage in (one for one in source.passages if one.span[0] < end and start < one.span[1]):
            if not passage.from_record:
                mended.append(_quoted(source, passage))
            elif status := _STATUS.fullmatch(source.quote(passage)):
                mended.append(f"The status of your transaction is: {status[1]}")
            elif len(faults) == 1:
                mended += _with_recorded_figure(draft, sentence, span, source.quote(passage))
    return mended


def _with_recorded_figure(draft: str, sentence: Span, fault: Span, field: str) -> list[str]:
    """A line of the record is no sentence to send, but its figure can take the wrong one's place."""
    wrong, right = read_figures(draft[slice(*fault)]), read_figures(field)
    if len(wrong) != 1 or len(right) != 1 or wrong[0].kind != right[0].kind:
        return []
    shift = fault[0] - sentence[0]
    span = (wrong[0].span[0] + shift, wrong[0].span[1] + shift)
    text = substituted(draft[slice(*sentence)], [(span, field[slice(*right[0].span)])])
    first_claim = next((part for part in read_draft(text, "") if part.role == "claim"), None)
    return [text[first_claim.span[0] :]] if first_claim else []


def _greeting(draft: str, parts: Sequence[Part]) -> list[str]:
    opening = draft[slice(*parts[0].span)] if len(parts) > 1 and parts[0].role == "courtesy" else ""
    return [opening] if opening and not _CELEBRATES.match(opening) else []


def _without_verdict(draft: str, parts: Sequence[Part], sentence: Span) -> list[str]:
    """ "Yes" and "Good news" belonged to the answer that was wrong."""
    if not parts or not (parts[0].role in {"yes", "no"} or _CELEBRATES.match(draft, sentence[0])):
        return [draft[slice(*sentence)]]
    rest = [part for part in parts if part.role in {"claim", "question", "unknown"}]
    return [draft[rest[0].span[0] : sentence[1]]] if rest else []


def _quoted(source: Source, passage: Passage) -> str:
    return _finished(" ".join(source.quote(passage).split()))


def _finished(text: str) -> str:
    text = text.rstrip(",;: ")
    return text[:1].upper() + text[1:] + ("" if text.rstrip("\"”')").endswith((".", "!", "?")) else ".")
