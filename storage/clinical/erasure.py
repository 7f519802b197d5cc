"""Removing clinical text so that no byte of it stays in the database's files."""

import sqlite3
from collections.abc import Collection
from contextlib import closing
from typing import Any

from sqlalchemy import bindparam, delete, func, or_, select, update

from judgeboard.storage.clinical.runs import delete_unused_texts
from judgeboard.storage.database import Database
from judgeboard.storage.errors import StorageError
from judgeboard.storage.schema.calibrations import calibration_texts, calibrations
from judgeboard.storage.schema.clinical import (
    captures,
    item_texts,
    items,
    prompts,
    review_notes,
    reviews,
    runs,
    scorings,
    texts,
)

_CHECKPOINT_TRIES = 6
_UNSCRUBBED = "unscrubbed"


def runs_with_text_before(database: Database, cutoff: str) -> list[int]:
    statement = select(captures.c.run_id).join(runs).where(~runs.c.sample, ~captures.c.pruned)
    with database.read() as connection:
        return list(connection.scalars(statement.where(captures.c.captured_at <= cutoff).distinct()))


def _old_notes(cutoff: str) -> Any:
    """A note goes with the last output that it is about; one about a prompt goes when it is old."""
    same_text = or_(
        *(column == reviews.c.content_digest for column in (items.c.content_digest, items.c.text_digest))
    )
    outputs = select(items.c.id).join(captures).where(same_text)
    due = (reviews.c.created_at <= cutoff) | outputs.exists()
    old = select(reviews.c.id).where(~reviews.c.sample, reviews.c.id == review_notes.c.review_id, due)
    return old.where(~outputs.where(~captures.c.pruned).exists()).correlate(review_notes).exists()


def _old_cases(cutoff: str) -> Any:
    old = select(calibrations.c.id).where(calibrations.c.clinical, calibrations.c.created_at <= cutoff)
    return calibration_texts.c.calibration_id.in_(old)


def count_other_text(database: Database, cutoff: str) -> int:
    """Reviewers' notes and clinical calibration cases that are due."""
    with database.read() as connection:
        return sum(
            connection.execute(select(func.count()).select_from(table).where(due)).scalar_one()
            for table, due in ((review_notes, _old_notes(cutoff)), (calibration_texts, _old_cases(cutoff)))
        )


def erase(database: Database, capture_ids: Collection[int], cutoff: str) -> None:
    """Remove the text of these captures, what was said about them, and notes and cases older than `cutoff`."""
    if capture_ids or count_other_text(database, cutoff):
        database.save_setting(_UNSCRUBBED, True)  # So that a prune which is killed is finished by the next.
    with database.write() as connection:
        if rows := [{"capture": capture_id} for capture_id in capture_ids]:
            theirs = items.c.capture_id == bindparam("capture")
            connection.execute(
                update(captures).where(captures.c.id == bindparam("capture")).values(pruned=True), rows
            )
            connection.execute(
                delete(item_texts).where(item_texts.c.item_id.in_(select(items.c.id).where(theirs))), rows
            )
            delete_unused_texts(connection)
            # Evidence about a captured prompt quotes it, and the duplication pass quotes a run's other prompts.
            gone = select(prompts).where(prompts.c.inventory_text.is_(None), prompts.c.digest != "")
            wording = gone.where(prompts.c.digest.not_in(select(texts.c.digest))).subquery()
            of_prompt = (items.c.kind == "prompt") & items.c.prompt_id.in_(select(wording.c.id))
            of_run = (items.c.kind == "duplication") & scorings.c.run_id.in_(select(wording.c.run_id))
            quoting = select(items.c.id).join(scorings).where(of_prompt | of_run)
            connection.execute(delete(item_texts).where(item_texts.c.item_id.in_(quoting)))
        connection.execute(delete(review_notes).where(_old_notes(cutoff)))
        connection.execute(delete(calibration_texts).where(_old_cases(cutoff)))
    if database.setting(_UNSCRUBBED):
        _scrub(database)
        database.save_setting(_UNSCRUBBED, False)


def _scrub(database: Database) -> None:
    """Deleted text lingers in old pages and in the write-ahead log until both are rewritten."""
    with (
        database.exclusive(),
        closing(sqlite3.connect(database.path, timeout=5, isolation_level=None)) as connection,
    ):
        connection.execute("VACUUM")
        for _ in range(_CHECKPOINT_TRIES):
            if not connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                return
    raise StorageError(
        "Another program is reading the database, so deleted text is still in its log. Prune again."
    )
