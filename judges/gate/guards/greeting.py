"""Calling the customer by someone else's name."""

import re
import unicodedata
from collections.abc import Iterator

from judgeboard.judges.gate.reading import draft_passages, source_passages
from judgeboard.judges.gate.verdict import Case, Finding
from judgeboard.judges.text.dates import MONTHS
from judgeboard.judges.text.patterns import any_of

_NAME = r"(?P<name>[A-ZÀ-ÞĀ-Ž][^\W\d_A-Z][\w'’-]*(?: [A-ZÀ-ÞĀ-Ž][^\W\d_A-Z][\w'’-]*){0,2})"
_TITLE = r"(?:(?:Mr|Mrs|Ms|Mx|Miss|Dr|Prof)\.? )"
_HELLO = r"(?i:hi|hello|hey|dear|good (?:morning|afternoon|evening)|thanks|thank you|welcome back)(?: there| again)?"
_GREETED = (
    re.compile(rf"^{_HELLO},? {_TITLE}?{_NAME}(?= ?[,.!:;–—-]|$)"),
    re.compile(rf"(?:^|, ){_TITLE}{_NAME}(?=[,.!?:]|$)"),
)
_MAY_BE_ADDRESSED = re.compile(rf"^[^,]*, {_NAME}(?=[.!:]|,? (?:but|and) (?:I|we|you)\b|$)")
_NO_NAME = any_of(
    r"(?:(?:valued|there|customer|client|member|sir|madam|friend|all|everyone|team|again|user) ?)+"
)
_NAMES_THE_CUSTOMER = any_of(r"name|\b(?:customer|client|user|member|owner|\w*holder|passenger)s?(?: \d+)?$")
_NAMES_ANOTHER = any_of(
    r"payee|recipient|beneficiary|merchant|sender|counterparty|agent|product|plan|promotion|bank|tool|transaction"
)
_INTRODUCTION = re.compile(
    r"(?:\b(?:name(?:'s|’s| is|:)|I am|I['’]?m|this is|it['’]?s|call me|thanks|regards|cheers)[,:]?\s+|[–—] ?)"
    r"(\w+(?: \w+)?)|\b(\w+(?: \w+)?) here\b|[.!?\n]\W{0,3}(\w+)\W{0,3}\Z",
    re.I,
)
_OPENING_SENTENCES = 2
_SHORTEST_NICKNAME = 3


def wrong_name(case: Case) -> Iterator[Finding]:
    """Only where the case gives the customer's name. Elsewhere it is the judge's to weigh."""
    for passage in draft_passages(case.draft)[:_OPENING_SENTENCES]:
        greeted = next(filter(None, (pattern.search(passage.text) for pattern in _GREETED)), None)
        if (
            not greeted
            and (greeted := _MAY_BE_ADDRESSED.search(passage.text))
            and not _is_a_person(greeted, case)
        ):
            continue
        if greeted and not _NO_NAME.fullmatch(greeted["name"]) and _is_anothers(greeted["name"], case):
            span = passage.trace.original(greeted.span("name"))
            yield case.fault(
                span, f"The draft calls the customer {greeted['name']}, which is not their name."
            )


def _is_a_person(addressed: re.Match[str], case: Case) -> bool:
    """The word after a comma may be a day, a place or a product. Those are in the case, or in the calendar."""
    name = addressed["name"]
    is_known = name.lower() in f"{case.grounds.text} {case.question}".lower()
    return not (is_known or " " in name or name in MONTHS or name.endswith("day"))


def _is_anothers(name: str, case: Case) -> bool:
    fields = [one for one in source_passages(case.grounds) if one.from_record]
    recorded = [
        one.text
        for one in fields
        if _NAMES_THE_CUSTOMER.search(one.label) and not _NAMES_ANOTHER.search(one.label)
    ]
    said = [case.question, *(turn.content for turn in case.grounds.history if turn.role == "user")]
    # An id such as "cus_481" is no name.
    names = [text for text in recorded if not re.search(r"[\d_]", text)]
    if not names and not any(re.search(r"\bmy name(?:'s|’s| is)", text, re.I) for text in said):
        return False
    introduced = [part for text in said for found in _INTRODUCTION.findall(text) for part in found]
    introduced += [handle for text in said for handle in re.findall(r"\b\w+[._]\w+", text)]
    prose = [one.text for one in fields if not one.label]
    own = _folded_words(" ".join([*recorded, *introduced, *prose]))
    return not all(
        any(known == word or (len(word) >= _SHORTEST_NICKNAME and known.startswith(word)) for known in own)
        for word in _folded_words(name)
    )


def _folded_words(text: str) -> set[str]:
    letters = (
        letter
        for letter in unicodedata.normalize("NFKD", text.casefold())
        if not unicodedata.combining(letter)
    )
    return set(re.findall(r"[^\W\d_]+", "".join(letters)))
