"""Turning a draft's claims into statements that the model can test one at a time."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from judgeboard.judges.builtin.gate.courtesy import commits
from judgeboard.judges.builtin.gate.figure_mentions import Mention, denial_before, mentions_within
from judgeboard.judges.builtin.gate.parts import Part
from judgeboard.judges.builtin.gate.wording import as_sentence, substituted
from judgeboard.judges.gate.verdict import Case
from judgeboard.judges.text.derivation import same_quantity
from judgeboard.judges.text.quotes import Span
from judgeboard.judges.text.sentences import split_sentences

_ASIDE = re.compile(r",| (?:rather|instead|as|and|but)\b")
_LEANS_BACK = re.compile(
    r"^(?:\w+ )?(?:it|that|this|these|they|yours|doing so)\b|\b(?:from|after) (?:then|that)\b", re.I
)
_PLAIN_QUESTION = re.compile(
    r"(?:wh\w+|how|if|can|could|will|would|do|does|did|has|have|is|am|are|should)\b.*\?", re.I
)


@dataclass(frozen=True)
class Claim:
    span: Span
    text: str
    mentions: tuple[Mention, ...] = ()
    antecedent: str = ""
    """What a claim such as "It takes a week" refers back to."""


def claims_in(case: Case, parts: Sequence[Part], mentions: Sequence[Mention]) -> list[Claim]:
    """One claim for each run of asserting clauses in a sentence, which keeps a result with its condition."""
    runs: list[tuple[Span, list[Mention]]] = []
    open_sentence: Span | None = None
    for part in parts:
        inside = mentions_within(mentions, part.span)
        asserts = part.role == "claim" and not _only_denies(case.draft, part, inside)
        if asserts and open_sentence == part.sentence:
            runs[-1] = ((runs[-1][0][0], part.span[1]), runs[-1][1] + inside)
        elif asserts:
            runs.append((part.span, inside))
        open_sentence = part.sentence if asserts else None
    claims: list[Claim] = []
    for span, inside in runs:
        changes = [change for mention in inside if (change := _change(mention, case))]
        shifted = [((max(start - span[0], 0), end - span[0]), words) for (start, end), words in changes]
        text = as_sentence(substituted(case.draft[slice(*span)], shifted).rstrip("?!"))
        follows_sound_claim = claims and not any(mention.is_missing for mention in claims[-1].mentions)
        before = claims[-1].text if follows_sound_claim else _what_was_asked(case.question)
        claims.append(Claim(span, text, tuple(inside), before if _LEANS_BACK.search(text) else ""))
    return claims


def _only_denies(draft: str, part: Part, mentions: Sequence[Mention]) -> bool:
    """Whether the clause is there to reject a figure ("It isn't £12"), and asserts nothing beside."""
    figures = [mention for mention in mentions if mention.figure.kind != "count"]
    if not figures or any(mention.standing != "denied" for mention in figures):
        return False
    start, end = figures[-1].figure.span
    denial = denial_before(draft, start)
    rest = draft[end : part.span[1]]
    return not (denial and _ASIDE.match(draft, denial[0])) and (not commits(rest) or "n't" in rest)


def _change(mention: Mention, case: Case) -> tuple[Span, str] | None:
    """Code has settled these figures, and the model would only stumble on them."""
    figure = mention.figure
    denial = denial_before(case.draft, figure.span[0])
    if mention.standing == "denied" and denial and _ASIDE.match(case.draft, denial[0]):
        return (denial[0], figure.span[1]), ""
    if mention.standing in {"derived", "customer's"} and figure.kind in {"money", "period"}:
        return figure.span, "an amount" if figure.kind == "money" else "some time"
    restated = [one for one in mention.stated_as if same_quantity(one, figure)]
    is_article = case.draft[figure.span[0]] in "aA" and figure.high == 1
    if (
        figure.kind == "period"
        and restated
        and all(one.low != figure.low for one in restated)
        and not is_article
    ):
        return figure.span, case.context[slice(*restated[0].span)]
    return None


def _what_was_asked(question: str) -> str:
    """Only the questions in the customer's message: what they merely state is no evidence."""
    sentences = (question[slice(*span)] for span in split_sentences(question))
    asked = [sentence for sentence in sentences if _PLAIN_QUESTION.fullmatch(sentence)]
    return f'The customer asks: "{" ".join(asked[:2])}"' if asked else ""
