"""Noticing that a draft promises what the policy allows only on a condition."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from judgeboard.judges.builtin.gate.source import Passage, Source
from judgeboard.judges.builtin.gate.wording import as_sentence
from judgeboard.judges.text.retrieval import content_words, words_but_figures

_CONDITIONAL = re.compile(
    r"(?:Only )?If (?P<leading>.+?), (?P<then>.+)"
    r"|(?P<outcome>.+?),? (?:only (?:if|when|once|after)|provided(?: that)?|(?:as|so) long as|if) "
    r"(?P<trailing>.+?)(?:[,;] .*)?"
)
_PROVISO = re.compile(r"(?:That|This|It) (?:\w+ ){0,2}only (?:\w+ ){0,2}(?:if|when|while|once|after) (.+)")
_HEDGE = re.compile(
    r"\b(?:if|unless|once|when|provided|as long as|should|only|until|would|not|no|never|cannot)\b|n't|'d\b",
    re.I,
)
_LEAST_SHARED_WORDS = 2


@dataclass(frozen=True)
class Condition:
    text: str
    passage: Passage


def dropped_conditions(claim: str, draft: str, source: Source) -> Iterator[Condition]:
    """The conditions on rules that the claim repeats, of which the draft nowhere speaks."""
    if _HEDGE.search(claim):
        return
    words, said = set(content_words(claim)), set(content_words(draft))
    enough = max(_LEAST_SHARED_WORDS, len(words_but_figures(claim)) / 2)
    unexplained = set(words)
    for passage in source.ranked(claim, limit=2):
        if not passage.from_record and (rule := _CONDITIONAL.fullmatch(_with_proviso(passage, source))):
            outcome = set(content_words(rule["then"] or rule["outcome"]))
            condition = rule["leading"] or rule["trailing"]
            needed = set(content_words(condition)) - outcome - words
            if (
                len(outcome & words) >= enough
                and outcome & unexplained
                and len(needed & said) * 2 < len(needed)
            ):
                yield Condition(as_sentence(condition), passage)
        if not passage.from_record:
            unexplained -= set(content_words(passage.text))


def _with_proviso(rule: Passage, source: Source) -> str:
    """A rule may leave its condition to the next sentence: "That is only possible while it is pending"."""
    provisos = (_PROVISO.fullmatch(passage.text) for passage in source.after(rule, 1))
    return next((f"{rule.text.rstrip('.')} only if {one[1]}" for one in provisos if one), rule.text)
