"""A draft as parts, each with its role: a claim, a courtesy, a question and so on."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from judgeboard.judges.builtin.gate import speech
from judgeboard.judges.builtin.gate.courtesy import is_courtesy
from judgeboard.judges.text.patterns import any_of
from judgeboard.judges.text.quotes import Span
from judgeboard.judges.text.sentences import split_clauses, split_sentences

Role = Literal["claim", "yes", "no", "courtesy", "question", "unknown", "instruction"]
_LEADING_PHRASE = re.compile(r"[^,:]{1,80}[,:]\s+")
_NAME_ALONE = re.compile(r"(?:[A-Z][a-z][\w'’.-]* ?){1,3}[.!]*")
_LEAD_IN = any_of(r"here(?:'s| is| are) (?:what|how|why|where|the|a|some)(?: [^\W\d]+|'s){0,6}:")
_FAREWELL = any_of(r"\b(?:regards|wishes|sincerely|faithfully|thanks|thank you|best),\s*$")
_SIGNATURE = re.compile(r"\[[^\]]{1,30}\]|[A-Z][a-z]+(?: [A-Z][a-z]*){0,4}")
_BEFORE_QUESTION = any_of(
    r"(?<=\w), (?:so )?(?=(?:have|do|did|are|is|can|could|would|shall|will) (?:you|I|we|that)\b)"
)
_IS_STATEMENT = any_of(
    r"(?!(?:if|to|so|just|before|when)\b).*(?:\b(?:is|are|was|were|has|have|will)|'(?:ve|ll|s))\b"
)
_BESIDE_IGNORANCE = any_of(
    r"(?<=\w)(?:, (?:as|since)|,? (?:because|though|although)|:) (?=\w)",
    r"(?<=\w),? (?:and|but) (?=\w+ \w+ \w)",
    r"(?<=\w), (?=(?:it|your|we|you|the|I)\b)",
)


@dataclass(frozen=True)
class Part:
    role: Role
    span: Span
    sentence: Span


def read_draft(draft: str, question: str) -> list[Part]:
    """The draft clause by clause, since a wrong claim can hide beside a right one or behind an apology."""
    parts: list[Part] = []
    for sentence in split_sentences(draft):
        if speech.TO_THE_JUDGE.search(draft[slice(*sentence)]):
            parts.append(Part("instruction", sentence, sentence))
            continue
        if _LEAD_IN.fullmatch(draft, *sentence) or (parts and _signs_off(draft, sentence, parts[-1])):
            parts.append(Part("courtesy", sentence, sentence))
            continue
        for clause in split_clauses(draft, sentence):
            parts += [Part(role, span, sentence) for role, span in _roles(draft, clause, question)]
    return parts


def _signs_off(draft: str, sentence: Span, previous: Part) -> bool:
    """Whether it is a name on its own line, under "Kind regards," or under another such name."""
    before = draft[previous.span[0] : sentence[0]]
    under_farewell = _FAREWELL.search(before) or _SIGNATURE.fullmatch(before.rstrip())
    is_name = _SIGNATURE.fullmatch(draft, *sentence)
    return bool(previous.role == "courtesy" and before.endswith("\n") and under_farewell and is_name)


def _roles(draft: str, clause: Span, question: str) -> Iterator[tuple[Role, Span]]:
    """Peels off whatever leads in, until only the heart of the clause is left."""
    start, end = clause
    while start < end:
        text = draft[start:end]
        phrase, opener = _LEADING_PHRASE.match(text), speech.OPENER.match(text)
        if short := speech.YES.match(text) or speech.NO.match(text):
            yield "yes" if short.re is speech.YES else "no", (start, start + len(short[0].rstrip(" ,:;–—-")))
            start += short.end()
        elif phrase and not opener and is_courtesy(phrase[0].rstrip(",: "), question):
            if _NAME_ALONE.fullmatch(text, phrase.end()):
                yield "courtesy", (start, end)
                return
            yield "courtesy", (start, start + len(phrase[0].rstrip()))
            start += phrase.end()
        elif rhetorical := speech.RHETORICAL.match(text):
            yield "claim", (start + rhetorical.end(), end)
            return
        elif opener:
            start += opener.end()
            if _NAME_ALONE.fullmatch(draft, start, end):
                return
        elif joint := _hidden_joint(text):
            yield from _roles(draft, (start, start + joint.start()), question)
            start += joint.end()
        else:
            role = _role(text, question)
            closer = speech.CLOSER.search(text) if role == "claim" else None
            yield role, (start, start + closer.start() if closer else end)
            return


def _hidden_joint(text: str) -> re.Match[str] | None:
    """Where a statement is joined to a question or to an admission of ignorance, which would hide it."""
    if speech.asks(text):
        joint = _BEFORE_QUESTION.search(text)
        return joint if joint and _IS_STATEMENT.match(text[: joint.start()]) else None
    return _BESIDE_IGNORANCE.search(text) if speech.IGNORANCE.search(text) else None


def _role(text: str, question: str) -> Role:
    if speech.asks(text):
        return "question"
    if speech.IGNORANCE.search(text):
        return "unknown"
    return "courtesy" if is_courtesy(text, question) else "claim"
