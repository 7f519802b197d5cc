"""Finding the one passage that gives this customer's figure for what a sentence speaks of."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from judgeboard.judges.deadline import check_deadline
from judgeboard.judges.gate.figure_standing import Mention, figures_in, is_bare
from judgeboard.judges.gate.reading import SourcePassage, source_passages
from judgeboard.judges.gate.verdict import Case
from judgeboard.judges.text.derivation import same_quantity
from judgeboard.judges.text.figures import Figure
from judgeboard.judges.text.retrieval import content_words, words_but_figures

_PHRASE_BREAK = re.compile(r"[,;:] | (?:and|but|plus|so|along with) ")
_OUTRIGHT = 0.6
"""The share of a phrase's words that a passage must have to be saying the same thing."""
_WORKED_FROM = {"money": ("money", "percent"), "percent": ("percent",), "period": ("period",)}
_NAME = re.compile(
    r"(?<=[\w,] )[A-Z][a-z]+|\b[A-Z][a-z]+(?= [A-Z]| card)|\b\w+(?= (?:account|plan|tier|customer|member|user)s?\b)"
)
_PLAN_FIELD = re.compile(
    r"\b(?:plan|product|tier|package|membership|(?:account|card)(?: type| class)?)(?: name)?$"
)


@dataclass(frozen=True)
class Rival:
    """A figure of the source that could stand where one of the draft's does."""

    figure: Figure
    passage: SourcePassage
    fits: frozenset[str]
    """The words that its passage shares with the sentence, the question and the record."""
    applies: bool
    """Whether its passage is on the sentence's subject, and for no other plan or product than the customer's."""
    is_outright: bool
    """Whether its passage says what the sentence says, with no other figure to work it out from."""

    @property
    def quote(self) -> str:
        return self.passage.text[slice(*self.figure.span)]


class Rivals:
    def __init__(self, case: Case) -> None:
        passages = source_passages(case.grounds)
        fields = [passage for passage in passages if passage.from_record]
        self._passages = [passage for passage in passages if figures_in(passage.text)]
        self._words_of = cache(words_but_figures)
        self._asked = words_but_figures(case.question)
        self._own = {word for field in fields for word in content_words(field.text)}
        plans = (words_but_figures(field.text) for field in fields if _PLAN_FIELD.search(field.label))
        self._plans = list(filter(None, plans))
        # The fields of one object, or the lines of one record, describe each other.
        self._described: dict[int, set[str]] = {}
        for field in fields:
            self._described.setdefault(field.group, set()).update(content_words(field.text))

    def applicable(self, mention: Mention) -> Rival | None:
        """None unless one figure fits the case at least as well as every other, in every respect."""
        rivals = list(self._rivals(mention))
        widest: list[frozenset[str]] = []
        for fits in sorted({one.fits for one in rivals}, key=len, reverse=True):
            if not any(fits < other for other in widest):
                widest.append(fits)
        best = [one for one in rivals if one.fits in widest]
        chosen = min((one for one in best if one.applies), key=lambda one: one.passage.internal, default=None)
        return chosen if chosen and all(same_quantity(one.figure, chosen.figure) for one in best) else None

    def _rivals(self, mention: Mention) -> Iterator[Rival]:
        subject, kind = _subject_of(mention), mention.figure.kind
        spoken = words_but_figures(mention.passage.in_context) | self._asked
        known = spoken | self._own
        others = [one for one in figures_in(mention.passage.text) if one != mention.figure]
        for passage in self._passages:
            check_deadline()
            described = self._described[passage.group] if passage.from_record else set()
            words = self._words_of(passage.in_context) | described
            # Half of what the phrase says must be there, helped by the question where the phrase says little.
            shared = len(subject & words) + bool((self._asked - subject) & words)
            is_on_subject = shared >= max(len(subject) / 2, min(len(subject | self._asked), 2), 1)
            # The customer's own plan may word the same thing differently.
            if not (is_on_subject or any(plan <= words for plan in self._plans if not passage.from_record)):
                continue
            fits = frozenset(words & (spoken if passage.from_record else known))
            applies = is_on_subject and (passage.from_record or self._is_for_customer(passage, words, known))
            measures = [one for one in figures_in(passage.text) if one.kind in _WORKED_FROM[kind]]
            is_outright = len(measures) == 1 and len(subject & words) >= _OUTRIGHT * len(subject)
            for figure in figures_in(passage.text):
                is_bare_amount = kind == "money" and passage.label and is_bare(figure, passage.text)
                if (figure.kind == kind or is_bare_amount) and not any(
                    same_quantity(figure, one) for one in others
                ):
                    yield Rival(figure, passage, fits, applies, is_outright and figure.kind == kind)

    def _is_for_customer(self, passage: SourcePassage, words: set[str], known: set[str]) -> bool:
        places = [*passage.headings, passage.lead_in, *passage.label.split(", ")]
        names = " ".join(name for part in (*places, passage.text) for name in _NAME.findall(part))
        if not known.issuperset(content_words(names)):
            return False
        # A heading or row that the case does not explain may be another plan's name.
        is_explained = known.issuperset(content_words(" ".join(places)))
        return is_explained or not self._plans or any(plan <= words for plan in self._plans)


def _subject_of(mention: Mention) -> set[str]:
    """The words of the phrase in which the figure stands."""
    text, (start, end) = mention.passage.text, mention.figure.span
    before, after = _PHRASE_BREAK.split(text[:start])[-1], _PHRASE_BREAK.split(text[end:])[0]
    return words_but_figures(f"{mention.passage.label} {before} {after}")
