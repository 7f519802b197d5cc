"""Mending a draft with no generator model: correct a figure in place, or drop a whole sentence.

No source text is ever copied, since a passage may be a table row, another plan's terms or a note for staff.
"""

import re
from collections.abc import Sequence
from itertools import takewhile

from judgeboard.judges.gate.applicable import Rivals
from judgeboard.judges.gate.figure_standing import Mention, figures_in, trace_figures
from judgeboard.judges.gate.guards.leftovers import reasoning_blocks
from judgeboard.judges.gate.reading import draft_passages
from judgeboard.judges.gate.verdict import Case, Finding
from judgeboard.judges.text.derivation import same_quantity
from judgeboard.judges.text.passages import Passage
from judgeboard.judges.text.patterns import any_of
from judgeboard.judges.text.quotes import Span
from judgeboard.judges.text.retrieval import content_words

_Edit = tuple[Span, str]
_MOST_SENTENCES = 2
_LEAST_WORDS_SAID = 3
_LEANS_ON_THE_LAST = any_of(
    r"^\W*(?:and|but|so|or|also|plus|then|however|otherwise|instead|therefore|still|yet|either|both)\b",
    r"^(?:because|if so|if not)\b",
    r"^(?:\S+ ){0,3}?(?:it|its|that|this|these|those|they|them|their|there(?! is| are|'s))\b",
    r"\b(?:also|too|as well|instead|though|either|the same|another|the (?:other|rest))\b",
)
_LIMITS_THE_REST = any_of(
    r"\b(?:but|however|though|unless|only|except|provided|must|need|not|no|cannot)\b|n't\b"
)
_AS_ADJECTIVE = re.compile(r"\w-(?:business|working|calendar|hour|day|week|month|year)")


class CannotMendError(Exception):
    """Its message tells the lead why."""


def mended(case: Case, findings: Sequence[Finding]) -> str:
    """The draft with every finding dealt with, and its layout kept. Raises CannotMendError."""
    blocks = list(reasoning_blocks(case.draft))
    sentences = [
        one for one in draft_passages(case.draft) if not any(_overlap(one.span, block) for block in blocks)
    ]
    spans = [finding.quote_span for finding in findings if finding.quote_span]
    if not findings or len(spans) < len(findings):
        raise CannotMendError("The judge did not say exactly which words are wrong.")
    faulty = [sentence for sentence in sentences if any(_overlap(sentence.span, span) for span in spans)]
    if len(faulty) > _MOST_SENTENCES or not (faulty or blocks):
        raise CannotMendError("Too much of the draft is wrong.")
    rivals = Rivals(case)
    corrections = {sentence: _correction(case, sentence, spans, rivals) for sentence in faulty}
    dropped = [sentence for sentence, correction in corrections.items() if correction is None]
    if dropped and not _can_drop(dropped, sentences, case):
        raise CannotMendError("No figure can be corrected, and what is wrong cannot be left out.")
    edits = [
        *filter(None, corrections.values()),
        *((span, "") for span in (*blocks, *(one.span for one in dropped))),
    ]
    text = _edited(case.draft, edits)
    _require_rest_unchanged(text, [sentence for sentence in sentences if sentence not in dropped], faulty)
    return text


def _overlap(first: Span, second: Span) -> bool:
    return first[0] < second[1] and second[0] < first[1]


def _correction(case: Case, sentence: Passage, faults: Sequence[Span], rivals: Rivals) -> _Edit | None:
    """The sentence must have just one wrong figure, which one public passage gives outright."""
    mentions = [
        one for one in trace_figures(case) if one.quote[0] not in "aA"
    ]  # "A day" is a turn of phrase.
    suspects = (
        one for one in mentions if one.passage == sentence and any(_overlap(one.span, at) for at in faults)
    )
    found = ((one, rivals.applicable(one)) for one in suspects)
    wrong = [(one, right) for one, right in found if right and not same_quantity(one.figure, right.figure)]
    if len(wrong) != 1:
        return None
    [(mention, right)] = wrong
    if right.passage.internal or not right.is_outright or mention.standing in ("customers", "denied"):
        return None
    # A figure that is repeated, or is part of a sum, cannot be changed alone.
    for other in (one for one in mentions if one != mention and one.figure.kind == mention.figure.kind):
        is_repeated = same_quantity(other.figure, mention.figure) or same_quantity(other.figure, right.figure)
        if is_repeated or other.standing in ("derived", "missing"):
            return None
    return _replacing(case.draft, mention, right.quote)


def _replacing(draft: str, mention: Mention, right: str) -> _Edit | None:
    """Only the part that differs is replaced, so that emphasis around a number or its unit stays whole."""
    old, new = (re.findall(r"[\d.,–-]+|\w+|\W", text) for text in (mention.quote, right))
    if bool(_AS_ADJECTIVE.search(right)) != bool(_AS_ADJECTIVE.search(mention.quote)):  # "A 30 days wait"
        return None
    lead = _shared_length(old[:-1], new[:-1])
    tail = _shared_length(old[:0:-1], new[:0:-1])
    start, end = mention.figure.span[0] + lead, mention.figure.span[1] - tail
    if start >= end:
        return None
    span = mention.passage.trace.original((start, end))
    is_plain = draft[slice(*span)] == mention.passage.text[start:end]
    return (span, right[lead : len(right) - tail]) if is_plain else None


def _shared_length(first: Sequence[str], second: Sequence[str]) -> int:
    shared = takewhile(lambda pair: pair[0] == pair[1], zip(first, second, strict=False))
    return sum(len(token) for token, _ in shared)


def _can_drop(dropped: Sequence[Passage], sentences: Sequence[Passage], case: Case) -> bool:
    """What is left must read as it was written, and hold all that the draft said on the question."""
    kept = [sentence for sentence in sentences if sentence not in dropped]
    # A figure of the customer's case is part of the answer. An invented "£10 credit" is not.
    if any(one.passage in dropped and _bears_on_the_case(one) for one in trace_figures(case)):
        return False
    for sentence in dropped:
        place = sentences.index(sentence)
        following = next((one for one in sentences[place + 1 :] if one in kept), None)
        stands_alone = sentence.kind == "sentence" and sentence.text.endswith((".", "!", "?"))
        if not stands_alone or _LIMITS_THE_REST.search(sentence.text):
            return False
        if following and (following.kind != "sentence" or _LEANS_ON_THE_LAST.search(following.text)):
            return False
    # An answer comes first and its extras after it, so the answer must stand before anything that goes.
    opening = sentences[: sentences.index(dropped[0])]
    asked, said = set(content_words(case.question)), _words(opening)
    answers = len(said) >= _LEAST_WORDS_SAID and (not asked or not asked.isdisjoint(said))
    return answers and asked & _words(dropped) <= _words(kept) and len(_words(dropped)) <= len(_words(kept))


def _bears_on_the_case(mention: Mention) -> bool:
    is_beside_another = len(figures_in(mention.passage.text)) > 1
    return is_beside_another or mention.standing in ("stated", "customers")


def _words(sentences: Sequence[Passage]) -> set[str]:
    return {word for sentence in sentences for word in content_words(sentence.text)}


def _edited(draft: str, edits: Sequence[_Edit]) -> str:
    for (start, end), new in sorted(edits, reverse=True):
        before, after = draft[:start], draft[end:]
        if not new:
            after = after.lstrip(" \t")
            if after.startswith(("\r", "\n")) or not after:
                before = before.rstrip(" \t")
                after = after.lstrip("\r\n") if before.endswith("\n") else after
        draft = before + new + after
    return draft.strip()


def _require_rest_unchanged(text: str, kept: Sequence[Passage], faulty: Sequence[Passage]) -> None:
    """Cutting through emphasis or a link would leave stray marks, which show when the result is read again."""
    read = draft_passages(text)
    if len(read) != len(kept) or any(
        new.text != old.text for new, old in zip(read, kept, strict=True) if old not in faulty
    ):
        raise CannotMendError("What is wrong cannot be cut out cleanly.")
