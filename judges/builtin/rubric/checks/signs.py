"""Checks that a rubric spells out as signs to look for, one sentence at a time."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from judgeboard.judges.builtin.model.checker import Checker
from judgeboard.judges.builtin.rubric.faults import Fault, answer_from, not_applicable, quote
from judgeboard.judges.builtin.rubric.heads import chances
from judgeboard.judges.builtin.rubric.section import Section
from judgeboard.judges.builtin.rubric.statements import QUOTATION, own_words
from judgeboard.judges.rubric.answers import CheckAnswer
from judgeboard.judges.rubric.instructions import Instruction, read_instructions
from judgeboard.judges.rubric.wording import compile_phrases, find, without
from judgeboard.judges.text.sentences import split_sentences

_ENTAILED, _IS_A_FINDING = 0.7, 0.5
_UNQUOTED = re.compile(
    r"(?:\bdefault(?:s? to:?|:)|\b(?:write|put|enter|use|say|state|record|insert):)\s*(.+)", re.I
)


def _compiles(phrases: str) -> str:
    compile_phrases(phrases)
    return phrases


Phrases = Annotated[str, AfterValidator(_compiles)]


class Sign(BaseModel):
    """A sentence shows the sign if every condition given holds in it."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    mentions: Phrases = ""
    orders: Phrases = ""
    prohibits: Phrases = ""
    means: str = ""
    dictates: Literal["", "finding"] = ""
    unless: Phrases = ""

    @model_validator(mode="after")
    def _has_a_condition(self) -> Self:
        if not (self.mentions or self.orders or self.prohibits or self.means or self.dictates):
            raise ValueError("a sign needs one of mentions, orders, prohibits, means and dictates")
        return self

    def shown_by(self, sentences: Sequence[Instruction], checker: Checker) -> list[Instruction]:
        worded = [one for one in sentences if self._has_the_words(one)]
        if self.dictates:
            worded = [one for one in worded if _dictates_a_finding(one.text, checker)]
        if not (self.means and worded):
            return worded
        readings = checker.read([(one.text, self.means) for one in worded])
        return [one for one, reading in zip(worded, readings, strict=True) if reading.supported >= _ENTAILED]

    def _has_the_words(self, sentence: Instruction) -> bool:
        return (
            (not self.mentions or sentence.mentions(self.mentions))
            and (not self.orders or sentence.orders(self.orders))
            and (not self.prohibits or sentence.prohibits(self.prohibits))
            and not sentence.mentions(self.unless)
        )


class Signs(BaseModel):
    """`requires` is met by one sentence that shows a sign, and `forbids` is failed by one."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    method: Literal["requires", "forbids"]
    signs: tuple[Sign, ...] = Field(min_length=1)
    subject: str = "this"
    """What the signs are signs of, to word the reason: "a rule on length"."""
    ignoring: Phrases = ""
    fewest_sentences: int = Field(default=1, ge=1)
    """Below this, finding nothing forbidden earns no credit."""

    def __call__(self, section: Section) -> CheckAnswer:
        noun = "prompt" if section.is_prompt_alone else "section"
        sentences = list(_sentences(section))
        found = self._showing(sentences, section.plain)
        if self.method == "requires":
            if first := next(found, None):
                return CheckAnswer("met", f"The {noun} has {self.subject}.", (first.quote,))
            return CheckAnswer("failed", f"No sentence of the {noun} has {self.subject}.")
        faults = [Fault(f"The {noun} has {self.subject}.", (one.quote,)) for one in found]
        if not faults and len(sentences) < self.fewest_sentences:
            return not_applicable(f"The {noun} is too short for this to apply.")
        return answer_from(faults, f"No sentence of the {noun} was found to have {self.subject}.")

    def _showing(self, sentences: list[Instruction], checker: Checker) -> Iterator[Instruction]:
        """Signs that need no model are tried on every sentence first."""
        left = [replace(one, text=" ".join(without(self.ignoring, one.text).split())) for one in sentences]
        for sign in sorted(self.signs, key=lambda sign: (bool(sign.means), bool(sign.dictates))):
            for sentence in sign.shown_by(left, checker):
                left.remove(sentence)
                yield sentence


def _sentences(section: Section) -> Iterator[Instruction]:
    if section.is_prompt_alone:
        yield from read_instructions(section.prompt)
        return
    words = own_words(section.text)
    for span in split_sentences(section.text):
        yield Instruction(quote("output", section.text, span), words[slice(*span)])


def _dictates_a_finding(instruction: str, checker: Checker) -> bool:
    """Whether the first words that it gives to be written, in quotation marks or after a colon, are a finding."""
    quoted, unquoted = QUOTATION.search(instruction), _UNQUOTED.search(instruction)
    words = quoted[0][1:-1] if quoted else unquoted[1] if unquoted else ""
    if not words or find("@gap_words, @not_covered", words):
        return False
    return chances("dictated", [words.strip(" .")], checker.embed)[0]["finding"] >= _IS_A_FINDING
