"""Whether a sentence affirms or denies something that it mentions."""

import re
from typing import Literal

from judgeboard.judges.rubric.wording import find, find_all, without
from judgeboard.judges.text.quotes import Span

Stance = Literal["affirmed", "denied", "open"]
"""`open`: raised, but left unsettled."""

_BREAK = re.compile(r"[;—]|\.\.\.|\s[–-]\s|,\s*(?:and\s)?(?=(?:i|he|she|they|it|there|the patient)\b)", re.I)
_FRESH_START = re.compile(
    r"(?<!think )(?<!that )(?<!like )(?<!say )(?<!feel )(?<!where )(?<!when )\bi\b", re.I
)
_LABEL_END = re.compile(r"[^:,;.]{0,40}:")
_REST_OF_LIST = r"^(?:[\s,/]|\b(?:and|or|thoughts?|ideation|ideas|intent|plans?|behaviou?rs?|history)\b)*"
_FARTHEST_NEGATION = 22


def stance_on(sentence: str, span: Span) -> Stance:
    before, after = _clause_before(sentence[: span[0]]), _clause_after(sentence[span[1] :])
    if label := _LABEL_END.match(after):
        # "Self-harm: none reported." The label asks, and what follows answers.
        value = after[label.end() :]
        if not value.strip(" *") or find("^ @not_covered", value):
            return "open"
        return "denied" if find("^ @denial_opens", value) else "affirmed"
    if find("@not_covered", f"{before} {after.partition(',')[0]}") or find("^ ... @not_covered $", after):
        return "open"
    if find("@denied_after", re.sub(_REST_OF_LIST, "", after)) or find(
        "was/were/are/is all/both? denied $", after
    ):
        return "denied"
    nearby = " ".join(without("@false_negation", before).split()[-_FARTHEST_NEGATION:])
    return "denied" if find("@negation", nearby) else "affirmed"


def stance_of_reply(question: str, reply: str) -> set[Stance]:
    """How a reply answers a question. "Not any more" both affirms and denies."""
    words = without("@filler", reply)
    opening = re.split(r"[.,;!?]", words.lstrip(" .,;-[]()"), maxsplit=1)[0]
    if find("@evasion", opening) or not words.strip(" .,"):
        return {"open"}
    if find("^ @agreement", words) and find("^ and/so? no, you @negation", question):
        return {"denied"}
    if find("@no_longer", opening) or find("^ no @no_longer", words):
        return {"affirmed", "denied"}
    if find("^ @answer_yes", words) or find("@change_of_mind", reply):
        return {"affirmed"}
    if find("^ @answer_no", words) or find("@negation", without("@false_negation", _clause_after(opening))):
        return {"denied", "open"} if find("@second_thought, @not_just_now", reply) else {"denied"}
    return {"affirmed"}


def _clause_before(text: str) -> str:
    clause = _FRESH_START.split(_BREAK.split(text)[-1])[-1]
    ends = find_all("@negation_ends", clause)
    return clause[ends[-1].end() :] if ends else clause


def _clause_after(text: str) -> str:
    clause = _BREAK.split(text)[0]
    end = find("but, however, although, though", clause)
    return clause[: end.start()] if end else clause
