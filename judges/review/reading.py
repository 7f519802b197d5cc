"""One patient's report, or one prompt, as a reviewer reads it."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from judgeboard.judges.review.queue import SECOND
from judgeboard.judges.rubric.answers import Answer
from judgeboard.judges.rubric.cells import opinions_on, rubrics_of
from judgeboard.judges.rubric.opinions import in_force
from judgeboard.judges.rubric.rubrics import Dimension
from judgeboard.storage.clinical.reports import ItemText, texts_of
from judgeboard.storage.clinical.reviews import Review, reviewer_key
from judgeboard.storage.clinical.scorings import Scoring
from judgeboard.storage.database import Database


@dataclass(frozen=True)
class Cell:
    facts: dict[Any, Any]
    """Its row of `load_cells`."""
    dimension: Dimension
    history: Sequence[Review]
    evidence: str | None

    @property
    def id(self) -> str:
        return f"{self.facts['item_id']}-{self.dimension.id}"

    @property
    def title(self) -> str:
        return f"{self.facts['prompt_name']} · {self.dimension.title}"

    @property
    def judges_answers(self) -> dict[str, Answer]:
        answers: dict[str, Answer] = json.loads(self.facts["checks"])
        return answers

    @property
    def always_checked(self) -> bool:
        """Whether every reading of a report looks for these faults, so that asking gives no verdict away."""
        dangerous = self.dimension.safety or any(check.critical for check in self.dimension.checks)
        return dangerous and self.facts["kind"] == "output"

    def opinion_of(self, reviewer: str) -> Review | None:
        mine = (one for one in in_force(self.history) if reviewer_key(one.reviewer) == reviewer_key(reviewer))
        return next(mine, None)

    def is_asked(self, reviewer: str, queue: str) -> bool:
        """Whether a blind reading in this queue decides it."""
        facts = self.facts
        wanted = facts["queued_for"] or (queue == SECOND and facts["reviewed"])
        return bool(wanted and facts["has_text"] and reviewer_key(reviewer) not in facts["reviewers"])


@dataclass(frozen=True)
class Section:
    id: str
    """Outlasts being judged again, so that a reviewer's unsaved marks do too."""
    name: str
    texts: ItemText
    cells: Sequence[Cell]

    @property
    def is_prompt(self) -> bool:
        return bool(self.cells[0].facts["kind"] != "output")

    @property
    def body(self) -> str | None:
        return self.texts.prompt if self.is_prompt else self.texts.output


@dataclass(frozen=True)
class Reading:
    subject: str
    sections: Sequence[Section]

    @property
    def name(self) -> str:
        first = self.sections[0]
        return f"the prompt {first.name}" if first.is_prompt else f"case {self.subject}"

    @property
    def readable(self) -> list[Section]:
        return [section for section in self.sections if section.body is not None]

    @property
    def contents(self) -> str:
        """Changes when a section arrives or goes."""
        return " ".join(section.id for section in self.readable)

    def cells(self) -> Iterator[Cell]:
        return (cell for section in self.sections for cell in section.cells)


def load_reading(database: Database, scoring: Scoring, cells: pd.DataFrame, subject: str) -> Reading:
    rubrics = rubrics_of(database, scoring.rubric_digest)
    columns = list(cells.columns)
    rows = [dict(zip(columns, row, strict=True)) for row in cells[cells.subject == subject].to_numpy(object)]
    item_ids = {row["item_id"] for row in rows}
    texts, opinions = texts_of(database, item_ids), opinions_on(database, scoring, item_ids)
    order = {one.id: n for n, one in enumerate(d for rubric in rubrics.in_order() for d in rubric.dimensions)}
    sections: dict[str, list[Cell]] = {}
    for row in rows:
        dimension = rubrics.named(row["rubric"]).dimension(row["dimension"])
        if dimension and row["item_id"] in texts:
            section_id = f"{row['capture_id']:.0f}" if row["kind"] == "output" else subject
            cell = Cell(row, dimension, opinions.history(row), texts[row["item_id"]].evidence)
            sections.setdefault(section_id, []).append(cell)
    found = [
        Section(
            section_id,
            own[0].facts["prompt_name"],
            texts[own[0].facts["item_id"]],
            sorted(own, key=lambda cell: order[cell.dimension.id]),
        )
        for section_id, own in sections.items()
    ]
    return Reading(subject, found)
