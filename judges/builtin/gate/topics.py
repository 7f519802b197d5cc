"""What a question is about, and what kind of answer it calls for."""

import re

from judgeboard.judges.text.dates import read_dates
from judgeboard.judges.text.figures import read_figures
from judgeboard.judges.text.patterns import any_of
from judgeboard.judges.text.retrieval import content_words

_COMMONPLACE = """
    account bank card payment pay paid money transaction customer get got make made go going come take need want
    know tell say said like just really actually help hi hello thanks happen thing anything now long much many
    arrive receive apply use used day business time new back
"""
_COMMONPLACE_STEMS = frozenset(content_words(_COMMONPLACE))
_NAME = re.compile(r"(?:(?<=\bto )|(?<=\bat )|(?<=\bfrom ))[A-Z][a-z]+(?: [A-Z][a-z]+)*")
_ASKS_WHEN = any_of(
    r"(?:^|[.?!,] |\b(?:and|so|but) )when (?:\w+ly )?(?:will|would|do|does|can|is|are|should|did)\b",
    r"\bhow (?:long|soon|quickly|fast)\b",
    r"\b(?:what|which) (?:day|date|time)\b",
)
_ASKS_HOW_MUCH = any_of(
    r"\bhow (?:much|many)\b", r"\bwhat(?:'s| is| was) the (?:\w+ )?(?:cost|total|rate|limit)\b"
)
_ASKS_SOMETHING_ELSE = any_of(r"\?.*\?", r"\b(?:why|who|where|and (?:what|how|can|will|is|do))\b")
_SAYS_WHEN = any_of(
    r"\b(?:immediate\w*|instant\w*|straight ?away|right away|tonight|tomorrow|overnight|already)\b",
    r"\b(?:until|once|as soon as|when|after|before|\w*day|week|month|year|maturity)s?\b",
    r"\b(?:cancell?ed|declined|rejected|refused|reversed|returned|failed)\b",
)
_SAYS_HOW_MUCH = any_of(r"\b(?:free|nothing|no \w+|in full|waive\w*|unlimited|depends|decide\w*)\b", r"n't\b")


def topic_words(text: str) -> set[str]:
    """Without figures, names and the words that any message to a bank holds."""
    words = content_words(_NAME.sub("", text))
    return {word for word in words if word not in _COMMONPLACE_STEMS and not word[0].isdigit()}


def gives_kind_of_answer(question: str, answer: str) -> bool | None:
    """Whether a "when" gets a time and a "how much" an amount. None if the question asks for neither, or for more."""
    kinds = {figure.kind for figure in read_figures(answer)}
    checks = []
    if _ASKS_WHEN.search(question):
        checks.append(bool(kinds & {"period", "time"} or read_dates(answer) or _SAYS_WHEN.search(answer)))
    if _ASKS_HOW_MUCH.search(question):
        checks.append(bool(kinds or _SAYS_HOW_MUCH.search(answer)))
    if any(checks):
        return True
    return False if checks and not _ASKS_SOMETHING_ELSE.search(question) else None
