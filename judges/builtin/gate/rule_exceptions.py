"""Noticing that a draft gives the usual rule to a customer for whom the source makes an exception."""

import re
from collections.abc import Iterator, Sequence

from judgeboard.judges.builtin.gate.source import Passage, Source
from judgeboard.judges.builtin.gate.topics import topic_words
from judgeboard.judges.text.patterns import any_of
from judgeboard.judges.text.retrieval import content_words, words_but_figures

_QUALIFIES = any_of(
    r"^(?:however|but)\b|\b(?:except\w*|exempt\w*|exclu\w+|instead)\b|(?:n't| not|no longer) apply\b",
    r"\b(?:reversed|overturned|withdrawn|revoked|superseded)\b",
)
_DENIED = any_of(r"\b(?:not?|non|never|without|formerly)[ -][\w -]+")
_FLAG = re.compile(r"\W*(?:true|yes)\W*", re.I)
_STATUS = any_of(r"\W*status\b")
_REFUSED = any_of(
    r"\b(?:declin|reject|refus|deni|unsuccessful)\w*", r"\bturned down\b", r"(?:n't|\bnot) go through"
)
_PROMISES_MONEY = any_of(
    r"(?:\bwill|'ll|\bis|\bshould) (?:be |being )?(?:paid|sent|credited|refunded|arrive|reach|land|on its way)\b"
)
_WITHIN_PASSAGES = 8


def is_qualified(excerpt: Sequence[Passage], source: Source) -> bool:
    """Whether a passage soon after the excerpt's start, and not in it, may take back what it says."""
    following = source.after(min(excerpt, key=lambda passage: passage.span), _WITHIN_PASSAGES)
    return any(_QUALIFIES.search(passage.text) for passage in following if passage not in excerpt)


def possible_exceptions(
    claim: str, draft: str, excerpt: Sequence[Passage], source: Source
) -> Iterator[Passage]:
    """Passages that bring up something in this customer's record, of which the draft and its rule are silent."""
    if not (rule := next((passage for passage in excerpt if not passage.from_record), None)):
        return
    particulars = _particulars(source) - set(content_words(f"{draft} {rule.text}"))
    words = words_but_figures(claim)
    for distance, passage in enumerate(source.after(rule, _WITHIN_PASSAGES)):
        held = set(content_words(passage.text))
        on_the_rule = not distance or _QUALIFIES.search(passage.text) or 2 * len(words & held) >= len(words)
        if on_the_rule and particulars & held and not passage.from_record:
            yield passage
        particulars -= held


def ignored_refusal(claim: str, draft: str, excerpt: Sequence[Passage], source: Source) -> Passage | None:
    """The status, if it is a refusal that neither the draft nor its rule speaks of, and the claim promises money."""
    rules = " ".join(passage.text for passage in excerpt if not passage.from_record)
    if not _PROMISES_MONEY.search(claim) or _REFUSED.search(f"{draft} {rules}"):
        return None
    statuses = (field for field in source.record if _STATUS.match(source.quote(field)))
    return next((field for field in statuses if _REFUSED.search(_DENIED.sub("", field.text))), None)


def _particulars(source: Source) -> set[str]:
    """What the record affirms: a field's value, or the name of one that is true, but not "not abroad"."""
    affirmed = []
    for field in source.record:
        name, _, value = source.quote(field).partition(":")
        affirmed.append(value if value and not _FLAG.fullmatch(value) else name.replace("_", " "))
    return topic_words(_DENIED.sub("", ". ".join(affirmed)))
