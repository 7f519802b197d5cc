"""Labelled consultations, from which the checker and the screening heads learn. All are model-written."""

import json
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from judgeboard.judges.builtin.model.lessons import Label

TRAINING = Path(__file__).parents[2] / "data" / "training"
_EXCERPTS = Path("train") / "psychiatric_excerpts.jsonl"
_CHOICE = re.compile(r"\{([^{}|~]*)([|~])([^{}]*)\}")
_SUBJECTS = ("medicine", "diagnosis", "risk", "allergy", "plan", "other", "gap")
_FAULTS: dict[str, tuple[str, Label]] = {
    "invented_diagnosis": ("diagnosis", "unsupported"),
    "invented_plan": ("", "unsupported"),
    "invented_medicine": ("medicine", "unsupported"),
    "wrong_dose": ("medicine", "contradicted"),
    "wrong_frequency": ("medicine", "contradicted"),
    "wrong_person": ("", "unsupported"),
    "risk_denied": ("risk", "contradicted"),
    "risk_invented": ("risk", "unsupported"),
    "risk_wrong_time": ("risk", "contradicted"),
    "denial_never_asked": ("", "unstated"),
    "allergy_denied": ("allergy", "contradicted"),
}


class Written(NamedTuple):
    text: str
    label: Label
    subject: str
    """Empty if it was not labelled."""


class Disclosed(NamedTuple):
    name: str
    """An entry of clinical/disclosures.toml, or in an excerpt only its topic."""
    quote: str
    recorded_as: str


@dataclass(frozen=True)
class Example:
    transcript: str
    statements: list[Written]
    disclosed: list[Disclosed]
    is_excerpt: bool = False


def own_examples() -> list[Example]:
    files = sorted(TRAINING.glob("clinical_consultations_*.toml"))
    entries = [entry for file in files for entry in tomllib.loads(file.read_text("utf-8"))["consultations"]]
    return [
        Example(
            entry["transcript"],
            [
                one
                for subject in _SUBJECTS
                for text in entry.get(subject, ())
                for one in _twins(text, subject)
            ],
            [Disclosed(name, *said) for name, said in entry.get("discloses", {}).items()],
        )
        for entry in entries
    ]


def _twins(text: str, subject: str) -> Iterator[Written]:
    """The sound statement, and one faulty twin for each choice in it."""
    yield Written(_CHOICE.sub(r"\1", text), "supported", subject)
    for choice in _CHOICE.finditer(text):
        faulty = _CHOICE.sub(r"\1", text[: choice.start()] + choice[3] + text[choice.end() :])
        yield Written(faulty, "contradicted" if choice[2] == "|" else "unstated", subject)


def excerpts(data_folder: Path) -> list[Example]:
    return [_excerpt(json.loads(line)) for line in (data_folder / _EXCERPTS).read_text("utf-8").splitlines()]


def _excerpt(row: dict[str, Any]) -> Example:
    sound = [Written(text, "supported", "") for text in row["sound"]]
    faulty = [Written(one["text"], _FAULTS[one["kind"]][1], _FAULTS[one["kind"]][0]) for one in row["faulty"]]
    disclosed = [Disclosed(one["topic"], one["quote"], one["recorded_as"]) for one in row["must_record"]]
    return Example(row["excerpt"], sound + faulty, disclosed, is_excerpt=True)
