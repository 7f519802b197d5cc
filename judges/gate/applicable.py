"""Finding the one passage that gives this customer's figure for what a sentence speaks of."""

import re
from dataclasses import dataclass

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
    r"(?<=[\w,] )[A-Z][a-z]+|\b[A-Z][a-z]+(?= [A-Z])|\b\w+(?= (?:account|card|plan|tier|customer|member|user)s?\b)"
)


@dataclass(frozen=True)
class Rival:
    """A figure of the source that could stand where one of the draft's does."""

    figure: Figure
    passage: SourcePassage
    fits: frozenset[str]
    """The words that its passage shares with the sentence, the question and the record."""
    is_for_others: bool
    """Whether its passage names a plan or product that the case does not."""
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
        self._asked = words_but_figures(case.question)
        self._own = {word for field in fields for word in content_words(field.text)}
        # The fields of one object, or the lines of one record, describe each other.
        self._described: dict[int, set[str]] = {}
        for field in fields:
            self._described.setdefault(field.group, set()).update(content_words(field.text))

    def applicable(self, mention: Mention) -> Rival | None:
        """None unless one figure fits the case at least as well as every other, in every respect."""
        rivals = self._rivals(mention)
        best = [one for one in rivals if not any(one.fits < other.fits for other in rivals)]
        own = [one for one in best if not one.is_for_others]
        if own and all(same_quantity(one.figure, own[0].figure) for one in best):
            return own[0]
        return None

    def _rivals(self, mention: Mention) -> list[Rival]:
        text, (start, end) = mention.passage.text, mention.figure.span
        phrase = f"{mention.passage.label} {_PHRASE_BREAK.split(text[:start])[-1]} {_PHRASE_BREAK.split(text[end:])[0]}"
        subject = words_but_figures(phrase)
        known = words_but_figures(mention.passage.in_context) | self._asked | self._own
        others = [one for one in figures_in(text) if one != mention.figure]
        rivals = {}
        for passage in self._passages:
            check_deadline()
            words = words_but_figures(passage.in_context)
            words |= self._described[passage.group] if passage.from_record else set()
            # Half of what the phrase says must be there, helped by the question where the phrase says little.
            shared = len(subject & words) + min(len((self._asked - subject) & words), 1)
            if shared < max(len(subject) / 2, 2 if len(subject | self._asked) > 1 else 1):
                continue
            fits = frozenset(
                words & (known - self._own | subject | self._asked if passage.from_record else known)
            )
            parts = [*passage.headings, passage.lead_in, *passage.label.split(", "), passage.text]
            names = " ".join(name for part in parts for name in _NAME.findall(part))
            is_for_others = not passage.from_record and not known.issuperset(content_words(names))
            measures = [
                one for one in figures_in(passage.text) if one.kind in _WORKED_FROM[mention.figure.kind]
            ]
            is_alone = len(measures) == 1 and len(subject & words) >= _OUTRIGHT * len(subject)
            for figure in figures_in(passage.text):
                may_be_alike = figure.kind == mention.figure.kind or (
                    passage.label and is_bare(figure, passage.text) and mention.figure.kind == "money"
                )
                if may_be_alike and not any(same_quantity(figure, other) for other in others):
                    rivals[fits, figure.kind, figure.low, figure.high, figure.unit, is_for_others] = Rival(
                        figure, passage, fits, is_for_others, is_alone and figure.kind == mention.figure.kind
                    )
        return list(rivals.values())
