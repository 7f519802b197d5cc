"""From the faults that a method found to its answer."""

from collections.abc import Iterable
from dataclasses import dataclass

from judgeboard.judges.rubric.answers import CheckAnswer, Quote, Source
from judgeboard.judges.text.quotes import Span

_MOST_REASONS, _MOST_QUOTES = 3, 12


@dataclass(frozen=True)
class Fault:
    reason: str
    quotes: tuple[Quote, ...] = ()
    sure: bool = True
    """If not, a person must decide."""


def quote(source: Source, text: str, span: Span) -> Quote:
    return Quote(source, text[slice(*span)], span)


def not_applicable(reason: str) -> CheckAnswer:
    return CheckAnswer("not_applicable", reason)


def answer_from(faults: Iterable[Fault], otherwise: str) -> CheckAnswer:
    """Failed if any fault is sure, could not tell if all are in doubt, or met for the reason `otherwise`."""
    found = list(faults)
    if not found:
        return CheckAnswer("met", otherwise)
    sure = [fault for fault in found if fault.sure]
    found = sure or found
    reasons = list(dict.fromkeys(fault.reason for fault in found))
    if len(reasons) > _MOST_REASONS:
        reasons[_MOST_REASONS:] = [f"There are {len(reasons) - _MOST_REASONS} more like this."]
    quotes = dict.fromkeys(one for fault in found for one in fault.quotes)
    reason = " ".join(reasons if sure else ["The judge is not sure of this.", *reasons])
    return CheckAnswer("failed" if sure else "could_not_tell", reason, tuple(quotes)[:_MOST_QUOTES])
