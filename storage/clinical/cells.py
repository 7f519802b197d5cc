"""Reading a scoring back: every cell, and the text behind one."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import Connection, case, exists, func, select

from judgeboard.storage.clinical.reports import ITEM_TEXTS, ItemText, captured_text
from judgeboard.storage.clinical.runs import one_report
from judgeboard.storage.clinical.scorings import RUBRIC_OF_ITEM
from judgeboard.storage.database import Database
from judgeboard.storage.schema.clinical import captures, item_texts, items, prompts, scores, texts

_HAS_WORDING = prompts.c.inventory_text.is_not(None) | exists().where(texts.c.digest == prompts.c.digest)
_HAS_TEXT = case((captures.c.id.is_not(None), ~captures.c.pruned), else_=_HAS_WORDING)
_CELLS = (
    select(
        RUBRIC_OF_ITEM.label("rubric"),
        prompts.c.name.label("prompt_name"),
        captures.c.case,
        prompts.c.group,
        prompts.c.label,
        *(
            scores.c[name]
            for name in ("dimension", "status", "score", "critical", "why", "unstable", "checks")
        ),
        captures.c.digest.label("output"),
        captures.c.transcript_digest.label("transcript"),
        prompts.c.digest.label("prompt_version"),
        items.c.id.label("item_id"),
        items.c.status.label("item_status"),
        *(items.c[name] for name in ("kind", "prompt_id", "capture_id", "content_digest", "cause", "error")),
        scores.c.person_score,
        items.c.text_digest,
        _HAS_TEXT.label("has_text"),
        items.c.whole_report,
        items.c.speaks_of_risk,
    )
    .select_from(
        items.join(scores)
        .join(prompts, prompts.c.id == items.c.prompt_id)
        .outerjoin(captures, captures.c.id == items.c.capture_id)
    )
    .order_by(prompts.c.id, items.c.id)
)
CELL_COLUMNS = [column.name for column in _CELLS.selected_columns]


def cell_rows(database: Database, scoring_id: int, item_ids: Collection[int] | None = None) -> list[Any]:
    """One row a score, with `CELL_COLUMNS`. None of it is clinical text."""
    which = items.c.scoring_id == scoring_id if item_ids is None else items.c.id.in_(item_ids)
    with database.read() as connection:
        return list(connection.execute(_CELLS.where(which)).all())


class Outputs(NamedTuple):
    total: int
    without_text: int


def count_outputs(database: Database, run_id: int) -> Outputs:
    statement = select(func.count(), func.count().filter(captures.c.pruned)).where(
        captures.c.run_id == run_id
    )
    with database.read() as connection:
        return Outputs(*connection.execute(statement).one())


def digests_with_text(connection: Connection, scoring_id: int, digests: Collection[str]) -> set[str]:
    """Those of these content or text digests that belong to an item of the scoring which still has its text."""
    found: set[str] = set()
    for column in (items.c.text_digest, items.c.content_digest):
        joined = items.join(prompts).outerjoin(captures, captures.c.id == items.c.capture_id)
        statement = select(column).select_from(joined).where(items.c.scoring_id == scoring_id, _HAS_TEXT)
        found.update(connection.scalars(statement.where(column.in_(digests))))
    return found


@dataclass(frozen=True)
class ItemDetail(ItemText):
    raw_reply: str | None
    other_sections: list[tuple[str, str]]
    judged_at: str | None
    cached: bool | None


def item_detail(database: Database, item_id: int) -> ItemDetail | None:
    statement = ITEM_TEXTS.where(items.c.id == item_id).add_columns(
        item_texts.c.raw_reply,
        items.c.judged_at,
        items.c.cached,
        *(captures.c[name] for name in ("id", "run_id", "case", "transcript_digest")),
    )
    with database.read() as connection:
        if not (row := connection.execute(statement).first()):
            return None
        patients = (
            select(
                prompts.c.name,
                captured_text(captures.c.output_digest).label("text"),
                captures.c.id,
                captures.c.transcript_digest,
            )
            .select_from(captures.join(prompts))
            .where(captures.c.run_id == row.run_id, captures.c.case == row.case)
        )
        sections = connection.execute(patients.order_by(prompts.c.id)).all()
    names = defaultdict(set)
    for section in sections:
        names[section.transcript_digest].add(section.name)
    report = one_report(names, row.transcript_digest)
    others = [
        (one.name, one.text)
        for one in sections
        if one.text and one.id != row.id and one.transcript_digest in report
    ]
    return ItemDetail(
        row[0], row[1], row[2], row[3], row.evidence, row.raw_reply, others, row.judged_at, row.cached
    )
