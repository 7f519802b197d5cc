"""The scores file: a scoring with no clinical text, which any runner can write and Judgeboard can import."""

import hashlib
import json
import re
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, Field, ValidationError, model_validator

from judgeboard.judges.errors import Cause
from judgeboard.judges.rubric.answers import Answer
from judgeboard.judges.rubric.cells import cell_records, failed_critical_checks, rubrics_of
from judgeboard.judges.rubric.rubrics import Identifier, Rubrics, load_rubrics
from judgeboard.judges.rubric.scoring import CRITICAL_CAP
from judgeboard.storage.clinical.imports import import_run
from judgeboard.storage.clinical.runs import opaque_case
from judgeboard.storage.clinical.score import Status, Why, rubric_of
from judgeboard.storage.clinical.scorings import Scoring
from judgeboard.storage.database import Database
from judgeboard.storage.errors import InputError
from judgeboard.storage.limits import MAX_NAME_CHARACTERS, checked_name, parse_json
from judgeboard.storage.sheets import write_sheet
from judgeboard.storage.tables import tidy
from judgeboard.storage.uploads import UserFile

FORMAT = 1
_IDENTIFYING = re.compile(r"\s|^[A-Z]*[\d/-]{6,}$")
"""A case that looks like a name or a patient's number, rather than an opaque id."""
_Name = Annotated[str, Field(min_length=1, max_length=MAX_NAME_CHARACTERS, coerce_numbers_to_str=True)]


class Entry(BaseModel):
    rubric: Identifier
    prompt_name: _Name
    case: _Name | None = None
    group: str | None = None
    label: str | None = None
    dimension: Identifier
    status: Status
    score: int | None = Field(None, ge=1, le=5)
    person_score: int | None = Field(None, ge=1, le=5)
    critical: bool = False
    """A critical check failed, for the judge or for a person."""
    unstable: bool = False
    why: str | None = None
    cause: str | None = None
    checks: dict[Identifier, Answer] = Field(default_factory=dict)
    output: _Name | None = None
    transcript: _Name | None = None
    prompt_version: _Name | None = None
    # Unknown is taken as true, which sends more to a person.
    whole_report: bool = True
    speaks_of_risk: bool = True
    finding: str | None = Field(None, exclude=True)
    """What people made of a critical finding. An import works it out again from the scores."""

    @model_validator(mode="before")
    @classmethod
    def _blank_is_absent(cls, entry: Any) -> Any:
        if isinstance(entry, dict) and isinstance(entry.get("score"), bool):
            raise ValueError("score must be a number")
        return (
            {key: value for key, value in entry.items() if value not in ("", None)}
            if isinstance(entry, dict)
            else entry
        )

    @model_validator(mode="after")
    def _scored_has_a_score(self) -> Self:
        if (self.status == "scored") != (self.score is not None):
            raise ValueError("score must be 1 to 5 when status is scored, and null otherwise")
        self.prompt_name = tidy(self.prompt_name)
        # Free text from another runner could be clinical, and retention would never remove it.
        self.why = self.why if self.why in set(Why) else ""
        self.cause = self.cause if self.cause in set(Cause) else None
        return self


class ScoresFile(BaseModel):
    run_id: _Name
    judge: _Name
    judge_version: _Name | None = None
    rubrics: Rubrics | None = None
    scores: list[Entry] = Field(min_length=1)


def scores_path(staging: Path, run_name: str) -> Path:
    stem = re.sub(r'^\.|[/\\%:*?"<>|\x00-\x1f]', lambda match: f"%{ord(match.group()):02X}", run_name)
    if len(stem.encode()) > 200:
        stem = f"{stem[:40]}-{hashlib.sha256(run_name.encode()).hexdigest()[:12]}"
    return staging / "scores" / f"{stem}_scores.json"


def _entries(database: Database, scoring: Scoring) -> list[dict[str, Any]]:
    names = list(Entry.model_fields)
    return [
        {name: cell[name] for name in names} | {"critical": cell["alarm"]}
        for cell in cell_records(database, scoring)
    ]


def scores_json(database: Database, scoring: Scoring) -> bytes:
    document = {
        "format": FORMAT,
        "run_id": scoring.run_name,
        "judge": scoring.judge,
        "judge_version": scoring.judge_version,
        "rubric_digest": scoring.rubric_digest,
        "sample": scoring.sample,
        "rubrics": rubrics_of(database, scoring.rubric_digest).model_dump(exclude_defaults=True),
        "scores": [entry | {"checks": json.loads(entry["checks"])} for entry in _entries(database, scoring)],
    }
    return json.dumps(document).encode() + b"\n"


def scores_sheet(database: Database, scoring: Scoring, file_format: str) -> bytes:
    rows = ([scoring.run_name, scoring.judge, *entry.values()] for entry in _entries(database, scoring))
    return write_sheet(file_format, ["run_id", "judge", *Entry.model_fields], rows)


def import_scores(database: Database, file: UserFile, run_name: str | None = None) -> Scoring:
    """All of the file or none of it. Importing the same file again changes nothing."""
    document = parse_json(file.text(), file.name)
    if not isinstance(document, dict) or document.get("format") not in (FORMAT, str(FORMAT)):
        raise InputError(
            f'{file.name} is not a scores file with "format": {FORMAT}. It may need a newer Judgeboard.'
        )
    try:
        parsed = ScoresFile.model_validate(document)
    except ValidationError as error:
        first = error.errors()[0]
        place = " ".join(f"entry {part + 1}" if isinstance(part, int) else part for part in first["loc"])
        raise InputError(f"{file.name}, {place}: {first['msg'].removeprefix('Value error, ')}.") from None
    rubrics = parsed.rubrics or load_rubrics()
    for number, entry in enumerate(parsed.scores, 1):
        where = f"{file.name}, scores entry {number}"
        if entry.rubric not in dict(rubrics):
            raise InputError(f"{where}: rubric must be one of {', '.join(dict(rubrics))}.")
        if not (dimension := rubrics.named(entry.rubric).dimension(entry.dimension)):
            raise InputError(f"{where}: {entry.rubric} has no dimension {entry.dimension}.")
        by_judge = bool(failed_critical_checks(dimension, entry.checks))
        entry.critical |= by_judge
        given = [entry.score] if by_judge else [entry.score, entry.person_score]
        if entry.critical and min(filter(None, given), default=0) > CRITICAL_CAP:
            raise InputError(f"{where}: a critical check failed, so the score cannot be over {CRITICAL_CAP}.")
        if entry.case and _IDENTIFYING.search(entry.case):
            entry.case = opaque_case(database, entry.case)
        entry.rubric = rubric_of(rubrics.named(entry.rubric).subject)
    return import_run(
        database,
        name=checked_name(run_name or parsed.run_id, "The run id"),
        judge=(parsed.judge, parsed.judge_version or "imported"),
        rubric=(rubrics.digest, rubrics.model_dump_json()),
        entries=[entry.model_dump() for entry in parsed.scores],
        sample=document.get("sample") is True,
    )
