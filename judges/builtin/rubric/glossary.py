"""Shorthand and the names of medicines, put into one plain form for the checker."""

import re
import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

CLINICAL_DATA = Path(__file__).parents[2] / "data" / "clinical"
WORD = re.compile(r"(?:\b[Cc]o-)?[^\W\d_]{3,}")
_SAID_TWICE = re.compile(r"\b(\w{5,}) \(\1\)", re.I)
_DURATION = re.compile(r"(?<![\d/])(\d{1,2})/(7|52|12)(?![\d/])")
_DURATION_UNITS = {"7": "day", "52": "week", "12": "month"}
# After a dose, OD is "once daily". Elsewhere it is an overdose.
_ONCE_DAILY = re.compile(r"((?:\d|mg|mcg|grams?|ml|units?|tablets?|PO)\s+)(?:OD|od|o\.d\.)(?!\w)")


@cache
def clinical_data(name: str) -> Mapping[str, Any]:
    return tomllib.loads((CLINICAL_DATA / f"{name}.toml").read_text(encoding="utf-8"))


@cache
def generic_names() -> dict[str, str]:
    """Every listed name of a medicine, with its generic name."""
    entries = [entry.split() for entry in re.split(r"[;\n]", clinical_data("medicines")["names"])]
    return {name: names[0] for names in entries for name in names}


def with_generic_names(text: str) -> str:
    def generic(word: re.Match[str]) -> str:
        name = generic_names().get(word[0].lower(), word[0].lower())
        return word[0] if name == word[0].lower() else name

    return _SAID_TWICE.sub(r"\1", WORD.sub(generic, text))


def spelt_out(statement: str) -> str:
    """A note's statement in plain words: "Zoloft 50 mg OD for 6/52" is "sertraline 50 mg once a day for 6 weeks"."""
    shorthand = clinical_data("shorthand")
    text = " ".join(statement.replace("**", "").split())
    text = _ONCE_DAILY.sub(r"\1once a day", text)
    text = _DURATION.sub(
        lambda match: f"{match[1]} {_DURATION_UNITS[match[2]]}{'s' * (match[1] != '1')}", text
    )
    text = _shorthand().sub(
        lambda match: shorthand["capitals"].get(match[0]) or shorthand["any_case"][match[0].lower()], text
    )
    return with_generic_names(text)


@cache
def _shorthand() -> re.Pattern[str]:
    any_case, capitals = (
        "|".join(map(re.escape, sorted(clinical_data("shorthand")[table], key=len, reverse=True)))
        for table in ("any_case", "capitals")
    )
    return re.compile(rf"(?<!\w)(?:(?ai:{any_case})|{capitals})(?!\w)")
