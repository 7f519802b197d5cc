"""Taking a whole run out of the database."""

from typing import Any

from sqlalchemy import delete, select, union_all

from judgeboard.storage.batches import delete_in_batches
from judgeboard.storage.changes import record_change
from judgeboard.storage.clinical.erasure import erase
from judgeboard.storage.clinical.runs import Run, load_captures
from judgeboard.storage.database import Database
from judgeboard.storage.schema.clinical import captures, items, review_notes, reviews, runs, scorings


def remove_run(database: Database, name: str, run: Run | None, staged_files: int, person: str) -> None:
    """`run` is None if it was only ever staged. The record comes first, so no deletion goes unrecorded."""
    ids = [capture.id for capture in load_captures(database, run.id)] if run else []
    with database.write() as connection:
        record_change(connection, "run", name, person, {"outputs": len(ids), "staged": staged_files}, None)
    if not run:
        return
    delete_in_batches(database, review_notes, review_notes.c.review_id.in_(_only_about(run)))
    erase(database, ids, cutoff="")
    delete_in_batches(database, captures, captures.c.run_id == run.id)
    with database.write() as connection:
        connection.execute(delete(runs).filter_by(id=run.id))


def _only_about(run: Run) -> Any:
    """Reviews of its outputs and prompts. A review holds for the same text in any run, so those stay."""
    theirs = items.c.scoring_id.in_(select(scorings.c.id).filter_by(run_id=run.id))
    here, elsewhere = (
        union_all(*(select(digest).where(which) for digest in (items.c.content_digest, items.c.text_digest)))
        for which in (theirs, ~theirs)
    )
    about = reviews.c.content_digest
    return select(reviews.c.id).where(~reviews.c.sample, about.in_(here), about.not_in(elsewhere))
