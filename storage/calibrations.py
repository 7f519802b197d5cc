"""Labelled cases, and what a judge made of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import insert, select, update

from judgeboard.storage.database import Database
from judgeboard.storage.schema import timestamp
from judgeboard.storage.schema.calibrations import calibration_cases, calibration_texts, calibrations


@dataclass(frozen=True)
class Calibration:
    id: int
    created_at: str
    judge: str
    dataset: str
    dataset_digest: str
    half: str
    """Which half of the console may show its cases."""
    clinical: bool
    threshold: float
    judge_version: str | None
    summary: dict[str, Any] | None
    """None until every case has been judged."""


@dataclass(frozen=True)
class CaseText:
    reference: str
    question: str
    context: str
    answer: str
    reason: str | None = None


@dataclass(frozen=True)
class CaseResult:
    position: int
    label: str
    source: int
    verdict: str | None = None
    confidence: float | None = None
    seconds: float | None = None
    cost: float | None = None


def create_calibration(database: Database, cases: Sequence[tuple[CaseResult, CaseText]], **about: Any) -> int:
    with database.write() as connection:
        statement = insert(calibrations).values(created_at=timestamp(), **about).returning(calibrations.c.id)
        owner = {"calibration_id": connection.execute(statement).scalar_one()}
        connection.execute(insert(calibration_cases), [vars(result) | owner for result, _ in cases])
        texts = [{**vars(text), **owner, "position": result.position} for result, text in cases]
        connection.execute(insert(calibration_texts), texts)
    return int(owner["calibration_id"])


def update_calibration(database: Database, calibration_id: int, **values: Any) -> None:
    with database.write() as connection:
        connection.execute(update(calibrations).where(calibrations.c.id == calibration_id).values(values))


def find_calibrations(database: Database, **equal: Any) -> list[Calibration]:
    """Newest first."""
    statement = select(calibrations).filter_by(**equal).order_by(calibrations.c.id.desc())
    with database.read() as connection:
        return [Calibration(**row) for row in connection.execute(statement).mappings()]


def store_case_results(
    database: Database, calibration_id: int, judged: Sequence[tuple[CaseResult, str]]
) -> None:
    with database.write() as connection:
        for result, reason in judged:
            key = {"calibration_id": calibration_id, "position": result.position}
            connection.execute(update(calibration_cases).filter_by(**key).values(vars(result)))
            connection.execute(update(calibration_texts).filter_by(**key).values(reason=reason))


def case_results(database: Database, calibration_id: int) -> list[CaseResult]:
    statement = select(*list(calibration_cases.c)[1:]).filter_by(calibration_id=calibration_id)
    with database.read() as connection:
        return [CaseResult(**row) for row in connection.execute(statement.order_by("position")).mappings()]


def case_texts(database: Database, calibration_id: int, position: int | None = None) -> dict[int, CaseText]:
    """By position. Empty once retention has removed them."""
    statement = select(*list(calibration_texts.c)[1:]).filter_by(calibration_id=calibration_id)
    if position is not None:
        statement = statement.filter_by(position=position)
    with database.read() as connection:
        return {row[0]: CaseText(*row[1:]) for row in connection.execute(statement)}
