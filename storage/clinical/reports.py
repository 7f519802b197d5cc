"""The text of a patient's whole report, and finding a patient by the id that their clinic uses."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from sqlalchemy import func, select

from judgeboard.storage.clinical.runs import opaque_case
from judgeboard.storage.database import Database
from judgeboard.storage.schema.clinical import captures, item_texts, items, prompts, runs, texts
from judgeboard.storage.tables import tidy


@dataclass(frozen=True)
class ItemText:
    """Text is None where it was never captured, or has been removed."""

    prompt: str | None
    output: str | None
    transcript: str | None
    case_id: str | None
    evidence: str | None


def captured_text(digest: Any) -> Any:
    return select(texts.c.body).where(texts.c.digest == digest, ~captures.c.pruned).scalar_subquery()


_WORDING = select(texts.c.body).where(texts.c.digest == prompts.c.digest).scalar_subquery()
ITEM_TEXTS = select(
    func.coalesce(prompts.c.inventory_text, _WORDING),
    *(captured_text(captures.c[f"{name}_digest"]) for name in ("output", "transcript", "case_id")),
    item_texts.c.evidence,
).select_from(
    items.join(prompts).outerjoin(captures, captures.c.id == items.c.capture_id).outerjoin(item_texts)
)


def texts_of(database: Database, item_ids: Collection[int]) -> dict[int, ItemText]:
    with database.read() as connection:
        rows = connection.execute(ITEM_TEXTS.add_columns(items.c.id).where(items.c.id.in_(item_ids)))
        return {row.id: ItemText(*row[:-1]) for row in rows}


def find_cases(database: Database, run_id: int, typed: str) -> list[str]:
    """The run's opaque cases for a patient's own id, or for an opaque one.

    An exact match wins. Otherwise capitals, spaces and punctuation are ignored, as in "943 476 5919".
    """
    statement = (
        select(captures.c.case, texts.c.body)
        .outerjoin(texts, (texts.c.digest == captures.c.case_id_digest) & ~captures.c.pruned)
        .where(captures.c.run_id == run_id)
    )
    with database.read() as connection:
        known = connection.execute(statement.distinct()).all()
    exact = {opaque_case(database, tidy(typed)), typed.strip()} & {case for case, _ in known}
    return sorted(exact or {case for case, own in known if own and _bare(own) == _bare(typed)})


def runs_holding(database: Database, typed: str) -> list[str]:
    """The names of the runs that hold the patient with exactly this id, newest first."""
    holding = select(captures.c.run_id).where(captures.c.case == opaque_case(database, tidy(typed)))
    with database.read() as connection:
        return list(
            connection.scalars(select(runs.c.name).where(runs.c.id.in_(holding)).order_by(runs.c.id.desc()))
        )


def _bare(case_id: str) -> str:
    return "".join(filter(str.isalnum, case_id.casefold()))
