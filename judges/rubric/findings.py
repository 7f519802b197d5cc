"""What someone must be told about a scoring: its critical findings, its queue, and what was never judged."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from judgeboard.judges.plurals import counted
from judgeboard.judges.rubric.cells import cell_records
from judgeboard.storage.clinical.cells import count_outputs
from judgeboard.storage.clinical.score import Why
from judgeboard.storage.clinical.scorings import Scoring
from judgeboard.storage.database import Database

STATES = {
    "open": "not yet settled by a person",
    "confirmed": "confirmed by a person",
    "added": "found by a person and missed by the judge",
    "overturned": "overturned by a person",
}


@dataclass(frozen=True)
class Finding:
    """A cell in which a critical check failed. None of it is clinical text."""

    case: str | None
    """Opaque. None for a finding about a prompt."""
    prompt_name: str
    dimension: str
    checks: tuple[str, ...]
    state: str
    score: int | None
    person_score: int | None
    item_id: int


@dataclass(frozen=True)
class Findings:
    critical: list[Finding]
    patients: int
    outputs: int
    unjudged_outputs: int
    """Never put to the judge, or put to it in vain."""
    without_transcript: int
    safety_scored: int
    safety_unscored: int
    queue_cells: int
    queue_patients: int

    @classmethod
    def of(cls, database: Database, scoring: Scoring) -> "Findings":
        return cls.among(cell_records(database, scoring), count_outputs(database, scoring.run_id).total)

    @classmethod
    def among(cls, records: Iterable[Mapping[str, Any]], outputs: int) -> "Findings":
        cells = list(records)
        of_outputs = [cell for cell in cells if cell["kind"] == "output"]
        judged = [cell for cell in of_outputs if cell["item_status"] == "done" and cell["status"] != "error"]
        awaiting = [cell for cell in cells if cell["awaiting"]]
        critical = [_finding(cell) for cell in cells if cell["finding"]]
        return cls(
            critical=sorted(
                critical, key=lambda one: (one.state == "overturned", not one.case, one.case or "")
            ),
            patients=len({cell["case"] for cell in of_outputs}),
            outputs=outputs,
            unjudged_outputs=outputs - len({cell["item_id"] for cell in judged}),
            without_transcript=len({cell["item_id"] for cell in judged if cell["why"] == Why.NO_TRANSCRIPT}),
            safety_scored=sum(cell["safety"] and cell["shown"] is not None for cell in judged),
            safety_unscored=sum(cell["unknown"] and not cell["reviewed"] for cell in judged),
            queue_cells=len({(cell["content_digest"], cell["dimension"]) for cell in awaiting}),
            queue_patients=len({cell["case"] for cell in awaiting if cell["case"]}),
        )

    @property
    def standing(self) -> list[Finding]:
        return [finding for finding in self.critical if finding.state != "overturned"]

    @property
    def blind_spots(self) -> list[str]:
        """Why finding nothing would not show that there is nothing."""
        if not self.outputs:
            return ["The run has no outputs."]
        found = []
        if self.unjudged_outputs:
            found.append(f"Not judged: {self.unjudged_outputs:,} of {counted(self.outputs, 'output')}.")
        if self.without_transcript:
            found.append(
                f"Not checked for safety, with no transcript: {counted(self.without_transcript, 'output')}."
            )
        return found or ["No output has a safety score."] * (not self.safety_scored)

    def counts(self) -> dict[str, int]:
        states = Counter(finding.state for finding in self.critical)
        figures = {name: value for name, value in vars(self).items() if name != "critical"}
        return {"critical": len(self.standing), **{state: states[state] for state in STATES}, **figures}

    def headline(self) -> str:
        if standing := self.standing:
            sections = len({one.item_id for one in standing if one.case})
            patients = len({one.case for one in standing if one.case})
            prompts = len({one.item_id for one in standing if not one.case})
            places = [f"{counted(sections, 'section')} of {counted(patients, 'patient')}"] * bool(sections)
            places += [counted(prompts, "prompt")] * bool(prompts)
            return f"{counted(len(standing), 'critical finding')}, in {' and '.join(places)}."
        if self.blind_spots:
            return "Cannot tell whether there are critical findings."
        return "No critical finding stands." if self.critical else "No critical finding."

    def summary(self) -> list[str]:
        lines = [self.headline(), *self.blind_spots]
        if self.safety_unscored:
            lines.append(f"The judge gave no score for {counted(self.safety_unscored, 'safety cell')}.")
        queue = f"{counted(self.queue_cells, 'cell')}, for {counted(self.queue_patients, 'patient')}"
        return [*lines, f"Waiting for a person: {queue}."] if self.queue_cells else lines


def _finding(cell: Mapping[str, Any]) -> Finding:
    return Finding(
        **{
            name: cell[name]
            for name in ("case", "prompt_name", "dimension", "score", "person_score", "item_id")
        },
        checks=tuple(sorted(cell["person_checks"] or cell["critical_checks"])),
        state=cell["finding"],
    )
