"""Finding medicines in a section, and the places where a transcript names them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from rapidfuzz import fuzz

from judgeboard.judges.builtin.rubric.glossary import WORD, clinical_data, generic_names
from judgeboard.judges.rubric.wording import find
from judgeboard.judges.text.quotes import Span

_MISHEARD = 80
_SHORTEST_UNLISTED = 7
_DOSE_FOLLOWS = re.compile(r" (?:[A-Z]{2} )?\d[\d.]* ?(?:mg|mcg|micrograms?|milligrams?)\b")


@dataclass(frozen=True)
class Medicine:
    name: str
    """Generic and in lower case."""
    span: Span
    is_certain: bool
    """False for an unlisted word that only stands before a dose, and for a part that a brand's name may cover."""
    is_second_part: bool = False
    """As in "buprenorphine/naloxone", whose dose is that of the first part."""


def medicines_in(text: str) -> list[Medicine]:
    endings = tuple(clinical_data("medicines")["endings"].split())
    found: list[Medicine] = []
    for match in WORD.finditer(text):
        word = match[0].lower()
        if word in generic_names() or (word.endswith(endings) and len(word) >= _SHORTEST_UNLISTED):
            is_joined = bool(found) and text[found[-1].span[1] : match.start()] in ("-", "/")
            found.append(Medicine(generic_names().get(word, word), match.span(), not is_joined, is_joined))
        elif len(word) >= _SHORTEST_UNLISTED and _DOSE_FOLLOWS.match(text, match.end()):
            follows_one = bool(found) and match.start() - found[-1].span[1] < len(" oral ")
            if not (follows_one or find("@not_current, continu*, maximum, minimum, *ly, *ed, *ing", word)):
                found.append(Medicine(word, match.span(), False))
    return found


def naming(medicine: Medicine, exchanges: Sequence[str]) -> list[int]:
    """The exchanges that name the medicine, even misheard or split in two. Another real drug is no mishearing."""
    names = {name for name, generic in generic_names().items() if generic == medicine.name} | {medicine.name}
    return [number for number, text in enumerate(exchanges) if _names(text, names)]


def _names(text: str, names: set[str]) -> bool:
    words = re.findall(r"(?:co-)?[^\W\d_]+", text.lower())
    unlisted = [word for word in words if word not in generic_names()]
    heard = [*unlisted, *map("".join, pairwise(unlisted))]
    return not names.isdisjoint(words) or any(
        word[0] == name[0] and fuzz.ratio(word, name) >= _MISHEARD for word in heard for name in names
    )
