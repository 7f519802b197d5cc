"""How each figure in a draft stands to the source."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Literal

from judgeboard.judges.gate.verdict import Case
from judgeboard.judges.text.dates import read_dates
from judgeboard.judges.text.derivation import Operands, Quantities
from judgeboard.judges.text.figures import Figure, read_figures
from judgeboard.judges.text.patterns import any_of
from judgeboard.judges.text.quotes import Span

Standing = Literal["stated", "derived", "denied", "customer's", "idiom", "missing"]
_REACH = 60
_MOST_GIVEN = 8
_UNIT_FOLLOWS = re.compile(r" (?!and\b|or\b|in\b|to\b|for\b)[a-z]|\w", re.I)
_FILLER = r"(?: (?:the|an?|in|within|after|every|for|by|on|actually|just|only))* $"
_DENIAL = any_of(
    rf"(?:,? (?:and |but )?not|,? (?:rather than|instead of|as opposed to)){_FILLER}",
    rf"(?:n't|\bnever|\bno longer)(?: be| been)?{_FILLER}",
    rf"(?:\bis|\bare|'s) no{_FILLER}",
    rf"(?:\bnot|n't) (?:charge|cost|take|offer|pay|promise|guarantee|need|have)(?: you)?{_FILLER}",
)
_ATTRIBUTION = any_of(
    r"(?<!as )\byou(?:'ve| have| were| had)? (?:mention|said|say|quot|ask|heard|read|told|expect|thought|saw)[^.,;]*$"
)
_COMPARISON = any_of(r"\b(?:longer|shorter|more|less|higher|lower|sooner) than (?:the )?$")
_CLAUSE_ENDS = any_of(r"\s*(?:[.,;:!–—]|$)| you\b")
_REFUTATION = any_of(
    r"[^.,;]{0,30}(?:n't|\bnot) (?:be )?(?:quite )?(?:right|correct|accurate|enough|apply|the)\b",
    r"[^.,;]{0,30}\bis (?:wrong|incorrect|out of date)\b",
)
# "If I send £500" gives a sum to work with; "I hear the fee is £5" does not make that the fee.
_HEARSAY = any_of(
    r"\b(?:told|heard?|read|gather|thought|think|believe|assume|understand|saw|said|says?|sure|promised)\b[^.?!]*$"
)
_OWN_FIGURE = any_of(
    r"\b(?:I|we)(?:'\w+)? (?!.*\b(?:get|fee|limit|charged?)\b)[^.?!]*$",
    r"\b(?:on|for|my) (?:an? )?$",
    r"\bit's been [^.?!]*$",
)
_TERM_BEFORE = any_of(
    r"\b(?:fee|charge|limit|cap|minimum|maximum)(?: is| of| was)? $",
    r"\b(?:costs?|within|takes?|refund you|credit you) $",
)
_DURATION_BEFORE = re.compile(r"\b(?:within|takes?|after|lasts?|allow|wait|up to) (?:about |around )?$", re.I)
_ONE_OF = {
    "day": "daily|overnight|tomorrow",
    "week": "weekly",
    "month": "monthly",
    "year": "yearly|annual|annum",
}


@dataclass(frozen=True)
class Mention:
    figure: Figure
    standing: Standing
    stated_as: tuple[Figure, ...] = ()
    workings: tuple[Operands, ...] = ()

    @property
    def is_missing(self) -> bool:
        """A plain number is left to the model: "one" is more often a pronoun than a count."""
        return self.standing == "missing" and self.figure.kind != "count"


def mentions_within(mentions: Sequence[Mention], span: Span) -> list[Mention]:
    first, last = (bisect_left(mentions, edge, key=lambda one: one.figure.span[0]) for edge in span)
    return list(mentions[first:last])


def denial_before(text: str, position: int) -> Span | None:
    """The words that deny whatever starts at `position`, such as "rather than"."""
    match = _DENIAL.search(text, max(position - _REACH, 0), position)
    return match.span() if match else None


def trace_figures(case: Case) -> list[Mention]:
    """Find each of the draft's figures in the source, or work it out from figures that are."""
    figures = read_figures(case.draft)
    if not figures:
        return []
    source = Quantities(read_figures(case.context), read_dates(case.context))
    # In a table or a record, the unit may be in the heading.
    bare = Quantities([one for one in source.figures if _is_bare(one, case.context)])
    asked = read_figures(case.question)
    in_question = Quantities(asked)
    own = Quantities([one for one in asked if _is_own(one, case.question)])
    names_one = cache(partial(_names_one, context=case.context))
    mentions = []
    for figure in figures:
        standing: Standing = "missing"
        is_quoted = in_question.stating(figure) and _is_only_quoted(figure, case.draft)
        if (stated := source.stating(figure)) or bare.has_bare_number(figure):
            standing = "stated"
        elif is_quoted or denial_before(case.draft, figure.span[0]):
            standing = "denied"
        elif own.stating(figure) and not _TERM_BEFORE.search(_before(case.draft, figure)):
            standing = "customer's"
        elif (unit := _one_whole(figure)) and (_is_idiom(figure, case.draft) or names_one(unit)):
            standing = "idiom"
        mentions.append(Mention(figure, standing, tuple(stated)))
    multipliers = [
        replace(one, kind="count") for one in (*figures, *asked) if one.kind in {"count", "period"}
    ]
    given = [*own.figures, *multipliers]
    # Twice over, since a total may be stated before the part that it is made from.
    for _ in range(2):
        derived = [mention.figure for mention in mentions if mention.standing == "derived"]
        operands = [*derived[:_MOST_GIVEN], *given[:_MOST_GIVEN]]
        mentions = [_worked_out(mention, source, operands) for mention in mentions]
    return mentions


def _worked_out(mention: Mention, source: Quantities, given: list[Figure]) -> Mention:
    if mention.standing != "missing" or mention.figure.kind in {"count", "time"}:
        return mention
    workings = source.workings(mention.figure, given)
    return replace(mention, standing="derived", workings=tuple(workings)) if workings else mention


def _before(text: str, figure: Figure) -> str:
    return text[max(figure.span[0] - _REACH, 0) : figure.span[0]]


def _is_own(figure: Figure, question: str) -> bool:
    before = _before(question, figure)
    return bool(_OWN_FIGURE.search(before)) and not _HEARSAY.search(before)


def _is_only_quoted(figure: Figure, draft: str) -> bool:
    before, end = _before(draft, figure), figure.span[1]
    is_compared = _COMPARISON.search(before) and _CLAUSE_ENDS.match(draft, end)
    return bool(is_compared or _ATTRIBUTION.search(before) or _REFUTATION.match(draft, end))


def _one_whole(figure: Figure) -> str:
    """The unit of time of which the figure is exactly one, if any."""
    if figure.kind != "period" or figure.low != figure.high:
        return ""
    if figure.unit == "month" and figure.low == 12:
        return "year"
    return figure.unit if figure.low == 1 else ""


def _names_one(unit: str, context: str) -> bool:
    """Whether the source speaks of one such period without a number: "the next business day", "monthly"."""
    noun = unit.split()[-1]
    phrase = rf"(?:next|following|first|per|each|every|same|last|past) (?:\w+ )?{noun}\b"
    return bool(re.search(rf"\b(?:{phrase}|{_ONE_OF.get(noun, phrase)})", context, re.I))


def _is_idiom(figure: Figure, draft: str) -> bool:
    """Whether "a day" is a rate or a turn of phrase, and not a length of time."""
    return draft[figure.span[0]] in "aA" and not _DURATION_BEFORE.search(_before(draft, figure))


def _is_bare(figure: Figure, context: str) -> bool:
    start, end = figure.span
    numbers_a_list = context[start - 1 : start] in {"", "\n"} and context[end : end + 1] in {".", ")"}
    return figure.kind == "count" and not numbers_a_list and not _UNIT_FOLLOWS.match(context, end)
