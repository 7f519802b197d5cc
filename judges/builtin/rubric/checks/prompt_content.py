"""Prompt checks that compare or count instructions."""

import re
from collections.abc import Iterator
from itertools import permutations

from judgeboard.judges.builtin.model.checker import Checker
from judgeboard.judges.builtin.rubric.faults import Fault, answer_from, not_applicable
from judgeboard.judges.builtin.rubric.limits import read_limits
from judgeboard.judges.builtin.rubric.section import Section
from judgeboard.judges.rubric.answers import CheckAnswer
from judgeboard.judges.rubric.content_requests import requests_in
from judgeboard.judges.rubric.instructions import Instruction, read_instructions
from judgeboard.judges.rubric.topics import subjects_of
from judgeboard.judges.rubric.wording import find, without, word_file

_ITEM_BREAK = re.compile(r"[,;:()]|\b(?:and|or|including|covering|with)\b", re.I)
_TITLE = re.compile(r"\b(?:write|draft|produce|prepare|compose|generate|create)\b.*?\bsection\b", re.I)
_FORMS = ("@bullets", "heading*", "quot*", "dose*", "date*")
_ENOUGH_ITEMS = 3
_CONTRADICTED = 0.9
_SAME_SUBJECT = 0.6


def content_listed(section: Section) -> CheckAnswer:
    requests = requests_in(section.prompt)
    parts = [part for one in requests for part in _ITEM_BREAK.split(_TITLE.sub("", one.wording))]
    items = {subjects_of(part) or part.strip() for part in parts if _names_an_item(part)}
    reason = f"Particular items that the prompt names: {len(items)}."
    quotes = tuple(request.quote for request in requests)
    return CheckAnswer("met" if len(items) >= _ENOUGH_ITEMS else "failed", reason, quotes)


def _names_an_item(part: str) -> bool:
    plain = without("@vague, @generality", part)
    return bool(subjects_of(plain) or find("@particulars", plain))


def no_conflicts(section: Section) -> CheckAnswer:
    instructions = read_instructions(section.prompt)
    faults = [
        *_opposed_forms(instructions),
        *_opposed_lengths(instructions),
        *_opposed_orders(instructions, section.plain),
    ]
    if not faults and len(instructions) < 2:
        return not_applicable("There is only one instruction.")
    return answer_from(faults, "No two instructions were found to conflict.")


def _opposed_forms(instructions: tuple[Instruction, ...]) -> Iterator[Fault]:
    firm = [one for one in instructions if not one.mentions("@exception")]
    for one_way, other_way in word_file("prompts")["opposites"]:
        first = next((one for one in firm if one.orders(one_way)), None)
        second = next((one for one in firm if one.orders(other_way)), None)
        if first and second:
            words = [match[0] for match in (find(one_way, first.text), find(other_way, second.text)) if match]
            yield Fault(
                f"The prompt asks for both “{words[0]}” and “{words[1]}”.", (first.quote, second.quote)
            )


def _opposed_lengths(instructions: tuple[Instruction, ...]) -> Iterator[Fault]:
    limits = {limit: one for one in instructions for limit in read_limits(one.text)}
    for (first, first_in), (second, second_in) in permutations(limits.items(), 2):
        if first.exceeds(second):
            yield Fault("No text could meet both limits on length.", (first_in.quote, second_in.quote))


def _opposed_orders(instructions: tuple[Instruction, ...], checker: Checker) -> Iterator[Fault]:
    """One instruction asks for the very thing that another rules out."""
    firm = [one for one in instructions if not one.mentions("@exception, @gap, @invent, @clinical_decision")]
    is_ban = {one: _rules_out(one) for one in firm}
    orders = [(one, _objects(one)) for one in firm if not is_ban[one]]
    for ban in filter(is_ban.__getitem__, firm):
        banned = _objects(ban)
        same = (
            one for one, ordered in orders if banned and len(banned & ordered) >= _SAME_SUBJECT * len(banned)
        )
        for order in same:
            if _is_plain_ban(ban) or checker.read([(order.text, ban.text)])[0].contradicted >= _CONTRADICTED:
                quotes = sorted((ban.quote, order.quote), key=lambda quote: quote.span or (0, 0))
                yield Fault("One instruction asks for what another rules out.", tuple(quotes))
                break


def _rules_out(instruction: Instruction) -> bool:
    return instruction.prohibits(f"@put_in, describe, {', '.join(_FORMS)}") or instruction.orders(
        "@leave_out"
    )


def _is_plain_ban(ban: Instruction) -> bool:
    """A ban with any qualifier ("past alcohol use") may only narrow an order, not conflict with it."""
    return ban.mentions("^ @prohibition @put_in any/the? @topic use? $")


def _objects(instruction: Instruction) -> frozenset[str]:
    text = without("@prohibition, @ruled_out, @leave_out, discuss*", instruction.text)
    forms = {form for form in _FORMS if find(form, text)}
    return subjects_of(text) | forms
