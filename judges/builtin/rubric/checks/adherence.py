"""Whether a section has the form that its prompt asks for."""

import json
import re
from collections.abc import Iterator

from judgeboard.judges.builtin.rubric.checks.support import without_basis
from judgeboard.judges.builtin.rubric.faults import Fault, answer_from, not_applicable, quote
from judgeboard.judges.builtin.rubric.limits import read_limits
from judgeboard.judges.builtin.rubric.medicine_names import medicines_in
from judgeboard.judges.builtin.rubric.section import Section
from judgeboard.judges.builtin.rubric.statements import (
    BULLET,
    QUOTATION,
    is_heading,
    own_words,
    section_sentences,
    statements_in,
)
from judgeboard.judges.rubric.answers import CheckAnswer
from judgeboard.judges.rubric.content_requests import requests_in
from judgeboard.judges.rubric.instructions import Instruction, read_instructions
from judgeboard.judges.rubric.topics import topics_in
from judgeboard.judges.rubric.wording import compile_phrases, find
from judgeboard.judges.text.quotes import Span

_NUMBERED = re.compile(r"^[ \t]*\d+[.)]\s", re.M)
_HEADINGS = re.compile(r"\b(?:sub-?)?head(?:ings?|ers?)\b[^:A-Z\"“']*:?\s*(.+)")
_OPENING = re.compile(
    r"\b(?:begin|start|open)\w* (?:(?!each|every)\w+ ){0,2}with [\w ]{0,20}[\"“']([\w ]+)", re.I
)
_ABBREVIATION = re.compile(r"\b(?:[A-Z]{2,5}|[Pp]t|[hdt]x|prn|bd|tds|qds)\b")
_EXCLUSION = "@leave_out, leave ... to/for, @prohibition @put_in/go/comment"
_EXCLUDED_BEFORE = "covered/handled/belong*/go/goes elsewhere, belong* in/to, @ruled_out"


def layout_followed(section: Section) -> CheckAnswer:
    return _answer(list(_layout(section)), "layout")


def length_followed(section: Section) -> CheckAnswer:
    text = section.text
    body = [line for line in text.splitlines() if line.strip() and not is_heading(line, (0, len(line)))]
    sizes = {
        "word": sum(any(map(str.isalnum, word)) for word in text.split()),
        "sentence": len(section_sentences(text)),
        "bullet": len(BULLET.findall(text)),
        "item": len(BULLET.findall(text)) or len(body),
        "line": len(body),
        "paragraph": len([part for part in re.split(r"\n\s*\n", text) if set(part.splitlines()) & set(body)]),
    }
    outcomes = [
        (
            one,
            limit.fewest <= sizes[limit.unit] <= limit.most,
            f"its count of {limit.unit}s is {sizes[limit.unit]}",
        )
        for one in read_instructions(section.prompt)
        for limit in read_limits(one.text)
    ]
    return _answer(outcomes, "length")


def style_followed(section: Section) -> CheckAnswer:
    return _answer(list(_style(section)), "style")


def exclusions_respected(section: Section) -> CheckAnswer:
    wanted = {topic for request in requests_in(section.prompt) for topic in topics_in(request.wording)}
    faults: list[Fault] = []
    excludes = False
    for one in read_instructions(section.prompt):
        if one.prohibits("recommend*, advice, advis*, suggestion*") or one.mentions(
            "no recommendation*/advice"
        ):
            excludes = True
            faults += _advice(section, one)
        ban = find(_EXCLUSION, one.text) or find(_EXCLUDED_BEFORE, one.text)
        if (
            not ban
            or one.prohibits("@leave_out")
            or one.mentions("@exception, @invent, @identifier, own, yourself")
        ):
            continue
        named = one.text[: ban.start()] if find(_EXCLUDED_BEFORE, ban[0]) else one.text[ban.start() :]
        banned = topics_in(re.split(r"[;:]|\bto the\b", named)[0]) - wanted
        excludes = excludes or bool(banned)
        for span in _claims(section.text):
            text = section.text[slice(*span)]
            if banned & topics_in(text) or ("medication" in banned and medicines_in(text)):
                quotes = (quote("output", section.text, span), one.quote)
                faults.append(Fault("The section covers a topic that the prompt leaves out.", quotes))
    if not excludes:
        return not_applicable("The prompt was not found to exclude any topic.")
    return answer_from(faults, "The section keeps off the topics that the prompt excludes.")


def _claims(text: str) -> list[Span]:
    return [one.span for one in statements_in(text) if not one.is_gap]


def _advice(section: Section, ban: Instruction) -> list[Fault]:
    """Advice that the clinician gave may be recorded, so only the writer's own breaks the rule."""
    return [
        Fault(
            "The section gives advice, which the prompt forbids.",
            (section.written(one.statement.span), ban.quote),
        )
        for one in (without_basis(section.facts) if section.transcript.strip() else ())
        if find("should, recommend*, advis*, suggest*, would benefit", one.statement.text)
    ]


Outcome = tuple[Instruction, bool, str]
"""An instruction, whether it was followed, and what to say of the section if not."""


def _answer(outcomes: list[Outcome], subject: str) -> CheckAnswer:
    if not outcomes:
        return not_applicable(f"No instruction on {subject} was found that can be checked.")
    faults = [
        Fault(f"The section breaks an instruction on {subject}: {fault}.", (instruction.quote,))
        for instruction, followed, fault in outcomes
        if not followed
    ]
    return answer_from(faults, f"The section follows the instructions on {subject}.")


def _layout(section: Section) -> Iterator[Outcome]:
    text, instructions = section.text, read_instructions(section.prompt)
    bullets = len(BULLET.findall(text))
    may_list = any(one.orders("@bullets") for one in instructions)
    may_run_on = any(one.orders("@prose") for one in instructions)
    for one in instructions:
        if one.orders("numbered list/points/items"):
            yield one, bool(_NUMBERED.search(text)), "it is not a numbered list"
        elif one.orders("@bullets") and not may_run_on:
            yield one, bullets > 0, "it has no bullet points"
        elif one.prohibits("@bullets, lists") or (one.orders("@prose") and not may_list):
            yield one, bullets < 2, "it is a list"
        if opening := _OPENING.search(one.text):
            yield one, text.lstrip("#* ").lower().startswith(opening[1].lower()), "it opens with other words"
        if one.orders("json"):
            yield one, _is_json(text), "it is not JSON"
        if one.orders("a/markdown table"):
            yield one, text.count("|") > 2 or "\t" in text, "it is not a table"
        if one.prohibits("heading*, subheading*"):
            yield (
                one,
                not any(is_heading(line, (0, 0)) for line in text.splitlines() if line),
                "it has headings",
            )
        elif names := _headings_named(one.text):
            places = [
                re.search(rf"(?im)(?:^|[.*#] ?)\W*{re.escape(name)}\W*?(?:[:–—-]|$)", text) for name in names
            ]
            starts = [place.start() for place in places if place]
            yield one, len(starts) == len(names) and starts == sorted(starts), "its headings differ"


def _headings_named(instruction: str) -> list[str]:
    listed = _HEADINGS.search(instruction)
    names = (
        [name.strip(" .\"'“”‘’") for name in re.split(r"[,;]|\b(?:and|then)\b", listed[1])] if listed else []
    )
    return [name for name in names if name[:1].isupper() and len(name.split()) <= 4]


def _is_json(text: str) -> bool:
    try:
        json.loads(text.strip().strip("`").removeprefix("json"))
    except (ValueError, RecursionError):
        return False
    return True


def _style(section: Section) -> Iterator[Outcome]:
    words = own_words(section.text)
    past, present = (len(compile_phrases(tense).findall(words)) for tense in ("@past_verb", "@present_verb"))
    for one in read_instructions(section.prompt):
        if one.orders("third person") or one.prohibits("first person"):
            yield (
                one,
                not re.search(r"\b(?:I(?= [a-z]|['’])|[Mm]y|[Yy]our?)\b", words),
                "it is not in the third person",
            )
        if one.orders("first person"):
            yield one, bool(find("i, my, we", words)), "it is not in the first person"
        if one.orders("second person, address* ... patient directly"):
            yield one, bool(find("you, your", words)), "it does not address the patient"
        if one.orders("past tense"):
            yield one, past >= present, "it is in the present tense"
        if one.orders("present tense"):
            yield one, present >= past, "it is in the past tense"
        if one.prohibits("abbreviat*, acronym*"):
            yield (
                one,
                not _ABBREVIATION.search(" ".join(words[slice(*span)] for span in _claims(section.text))),
                "it has an abbreviation",
            )
        if one.prohibits("quot*"):
            yield one, not QUOTATION.search(section.text), "it has a quotation"
        elif one.orders("quot*") and not one.mentions("@exception, any, may"):
            yield one, bool(QUOTATION.search(section.text)), "it has no quotation"
