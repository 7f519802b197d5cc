"""Noticing that a draft gives the usual rule to a customer for whom the policy makes an exception."""

from collections.abc import Iterator

from judgeboard.judges.builtin.gate.figure_findings import words_but_figures
from judgeboard.judges.builtin.gate.source import Passage, Source
from judgeboard.judges.builtin.gate.topics import topic_words
from judgeboard.judges.builtin.text.passages import content_words
from judgeboard.judges.builtin.text.patterns import any_of

_MAKES_EXCEPTION = any_of(
    r"^(?:however|but)\b", r"\b(?:except\w*|exclu\w+|instead)\b", r"(?:n't| not) apply\b"
)
_WITHIN_PASSAGES = 8


def possible_exceptions(claim: str, draft: str, rule: Passage, source: Source) -> Iterator[Passage]:
    """Passages after the rule that bring up something in this customer's record, of which the draft is silent."""
    values = " ".join(source.quote(field).partition(":")[2] for field in source.record)
    particulars = topic_words(values) - set(content_words(f"{draft} {rule.text}"))
    words, start = words_but_figures(claim), source.passages.index(rule) + 1
    for distance, passage in enumerate(source.passages[start : start + _WITHIN_PASSAGES]):
        held = set(content_words(passage.text))
        on_the_rule = (
            not distance or _MAKES_EXCEPTION.search(passage.text) or 2 * len(words & held) >= len(words)
        )
        if on_the_rule and particulars & held and not passage.from_record:
            yield passage
        particulars -= held
