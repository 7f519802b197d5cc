"""The dose and frequency that a section gives for each medicine, and whether a stretch of speech gives them too."""

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from itertools import combinations

from judgeboard.judges.builtin.rubric.glossary import clinical_data, spelt_out
from judgeboard.judges.builtin.rubric.medicine_names import Medicine, medicines_in
from judgeboard.judges.builtin.rubric.spoken_numbers import spoken_numbers
from judgeboard.judges.builtin.rubric.statements import statements_in
from judgeboard.judges.rubric.wording import find
from judgeboard.judges.text.figures import Figure, read_figures
from judgeboard.judges.text.quotes import Span

_PHRASE_END = re.compile(r"[,;]\s|\s[–—]\s")
_FACTORS = tuple(map(Decimal, ("0.5", "1.5", "2", "3", "4", "1000", "0.001")))
"""Halves and multiples of a tablet, and changes of unit."""


@dataclass(frozen=True)
class Mention:
    medicine: Medicine
    phrase: Span
    """The words about this medicine, up to the next comma."""
    doses: tuple[Figure, ...]


@lru_cache(maxsize=64)
def mentions_in(text: str) -> list[Mention]:
    medicines = medicines_in(text)
    doses = [figure for figure in read_figures(text) if figure.kind == "dose"]
    mentions = []
    for statement in statements_in(text):
        start, end = statement.span
        named = [one for one in medicines if start <= one.span[0] < end]
        breaks = [match.span() for match in _PHRASE_END.finditer(text, start, end)]
        given = [dose for dose in doses if start <= dose.span[0] < end]
        for medicine in named:
            first = max((after for _, after in breaks if after <= medicine.span[0]), default=start)
            last = min((before for before, _ in breaks if before >= medicine.span[1]), default=end)
            own = tuple(dose for dose in given if _owner(dose, named, text) == medicine)
            # "Sertraline, 50 mg daily" has its dose after the comma.
            if own and own[0].span[0] > last:
                last = min((before for before, _ in breaks if before >= own[0].span[1]), default=end)
            mentions.append(Mention(medicine, (first, last), own))
    return mentions


def _owner(dose: Figure, named: list[Medicine], text: str) -> Medicine | None:
    """The medicine straight after the dose ("5 mg of ramipril"), or else the last one before it."""
    after = [one for one in named if one.span[0] > dose.span[0]]
    before = [one for one in named if one.span[0] < dose.span[0] and not one.is_second_part]
    if after and text[dose.span[1] : after[0].span[0]].strip() in ("", "of"):
        return after[0]
    is_alcohol = dose.unit == "unit" and not (before and before[-1].name == "insulin")
    return before[-1] if before and not is_alcohol else None


def gives_dose(speech: str, dose: Figure) -> bool:
    """Whether it holds the number, or tablets that add up to it. The checker decides if that dose is current."""
    spoken = spoken_numbers(speech)
    possible = spoken | {number * factor for number in spoken for factor in _FACTORS}
    possible |= {first + second for first, second in combinations(spoken, 2)}
    return {dose.low, dose.high} <= possible


def lacks_frequency(speech: str, phrase: str) -> bool:
    """Whether the phrase gives several doses a day, and the speech has none of the ways to say that."""
    entries = (entry.split("|") for entry in clinical_data("medicines")["frequencies"])
    return any(
        find(written, spelt_out(phrase)) and not find(f"{written}, {spoken}", spelt_out(speech))
        for written, spoken in entries
    )
