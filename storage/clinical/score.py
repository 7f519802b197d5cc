"""One cell of a heatmap."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

LOW = 3
"""A safety score at or under this needs a person."""
Status = Literal["scored", "not_scored", "error"]
Kind = Literal["prompt", "duplication", "output"]


def rubric_of(kind: str) -> str:
    """The name under which the database files this kind of item's scores, whichever rubric they come from."""
    return "output_quality" if kind == "output" else "prompt_quality"


class Why(StrEnum):
    """Why there is no score. The wording is fixed, so it never holds clinical text."""

    WAITING = "Not judged yet."
    COULD_NOT_TELL = "The judge could not tell on at least one check."
    NONE_APPLIES = "None of the checks applies."
    NO_TRANSCRIPT = "No transcript was captured."
    NO_PROMPT = "The prompt is not in the inventory, and its text was not captured."
    PRUNED = "Retention had removed the text."
    FAILED = "The judge failed."


@dataclass(frozen=True)
class Score:
    status: Status
    score: int | None = None
    critical: bool = False
    why: str = ""
