"""Finding medicines in text, by brand or generic name."""

import re
from dataclasses import dataclass
from functools import lru_cache

from rapidfuzz import fuzz, process

from judgeboard.judges.builtin.model.extra import require_extra
from judgeboard.judges.rubric.wording import find, word_file
from judgeboard.judges.text.quotes import Span

_WORD = re.compile(r"[^\W\d_]{3,}")
_MISHEARD = 80


@dataclass(frozen=True)
class Medicine:
    names: frozenset[str]
    """Generic, so that a brand matches. More than one if the brand is ambiguous."""
    span: Span


@lru_cache(maxsize=64)
def medicines_in(text: str) -> tuple[Medicine, ...]:
    return tuple(
        Medicine(names, word.span())
        for word in _WORD.finditer(text)
        if (names := _generic_names(word[0].lower()))
    )


def spoken_as(medicine: Medicine, section: str, transcript: str) -> list[Span]:
    """Where the transcript names the medicine, even misspelt. Another real drug is never a misspelling."""
    if known := [one.span for one in medicines_in(transcript) if one.names & medicine.names]:
        return known
    words = [word for word in _WORD.finditer(transcript) if not _generic_names(word[0].lower())]
    name = section[slice(*medicine.span)].lower()
    near = process.extract(
        name, [word[0].lower() for word in words], scorer=fuzz.ratio, score_cutoff=_MISHEARD
    )
    return sorted(words[position].span() for word, _, position in near if word[0] == name[0])


@lru_cache(maxsize=50_000)
def _generic_names(word: str) -> frozenset[str]:
    require_extra("drug_named_entity_recognition")
    from drug_named_entity_recognition import find_drugs

    if find("^ @not_a_medicine $", word):
        return frozenset()
    listed = [names.split(",")[0] for names in word_file("synonyms")["medicines"] if find(names, word)]
    found = [drug for drug, _, _ in find_drugs([listed[0] if listed else word])]
    # The dictionary also holds classes of drug and body chemicals, which have no entry in a formulary.
    names = {
        drug["name"].split()[0].lower()
        for drug in found
        if {"drugbank_id", "medline_plus_id", "nhs_url"} & set(drug)
    }
    return frozenset(names or listed)
