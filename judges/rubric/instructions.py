"""Reading a prompt as instructions, and telling what each one orders from what it prohibits."""

import re
from dataclasses import dataclass
from functools import lru_cache

from judgeboard.judges.rubric.answers import Quote
from judgeboard.judges.rubric.wording import find, find_all, without
from judgeboard.judges.text.quotes import Span
from judgeboard.judges.text.sentences import split_sentences

_BULLET = re.compile(r"\s*(?:[-*•–]|\(?\w{1,2}[.)])\s+")
_LONGEST_HEADING = 5
_ASIDE = re.compile(r"^,[^,]*,")
_CONDITION = re.compile(r"\b(?:if|when|whenever|where|unless)\b[^,;:]*[,:]", re.I)
_TURN = re.compile(r"[;—]|\s[–-]\s|,\s+(?:and|so)\s")


@dataclass(frozen=True)
class Instruction:
    quote: Quote
    text: str
    """Its words, after the lead-in of its list ("Do not:") if it needs one to make sense."""

    def orders(self, phrases: str) -> bool:
        return any(not self._is_negated(match.span()) for match in find_all(phrases, self.text))

    def prohibits(self, phrases: str) -> bool:
        return any(self._is_negated(match.span()) for match in find_all(phrases, self.text))

    def mentions(self, phrases: str) -> bool:
        return find(phrases, self.text) is not None

    def _is_negated(self, span: Span) -> bool:
        before, after = self.text[: span[0]], self.text[span[1] :]
        if find("@ruled_out", _TURN.split(after)[0]):
            return True
        before = without("@empty_negation", _CONDITION.sub(" ", _TURN.split(before)[-1]))
        negations = find_all("@prohibition", before)
        if not negations:
            return False
        scope, rest = _ASIDE.sub("", before[negations[-1].end() :]), self.text[span[0] :]
        # "Do not guess, infer or invent" runs on. "Do not leave gaps, fill them" does not.
        starts_afresh = "," in scope and not find("or, nor, and", _TURN.split(scope + rest)[0])
        opening = " ".join(rest.split()[:1])
        return not (starts_afresh and find("^ @command", rest)) and not find("@new_order", scope + opening)


@lru_cache(maxsize=512)
def read_instructions(prompt: str) -> tuple[Instruction, ...]:
    """Each sentence and list item of the prompt."""
    instructions = []
    lead_in = ""
    for start, end in split_sentences(prompt):
        words = prompt[start:end]
        margin = prompt[prompt.rfind("\n", 0, start) + 1 : start]
        if not _BULLET.match(margin):
            lead_in = ""
        continues = lead_in and _BULLET.fullmatch(margin) and not _stands_alone(words, lead_in)
        text = f"{lead_in} {words}" if continues else words
        instructions.append(Instruction(Quote("prompt", words, (start, end)), " ".join(text.split())))
        is_heading = len(words.split()) <= _LONGEST_HEADING and not words.endswith((".", "!", "?"))
        if (is_heading or words.rstrip("*").endswith(":")) and not _BULLET.match(margin):
            lead_in = words.strip("*: ")
    return tuple(instructions)


def _stands_alone(item: str, lead_in: str) -> bool:
    is_banned = find("@prohibition do? $, @prohibition do? any? of? the following $", lead_in)
    return bool(find("^ @prohibition", item) or (find("^ @command/if", item) and not is_banned))
