"""Removing clinical text so that no byte of it stays in the database's files."""

from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import Connection, delete, func, or_, select, update

from judgeboard.storage.batches import delete_by_key, delete_in_batches, in_batches
from judgeboard.storage.clinical.runs import opaque_case, texts_in_use
from judgeboard.storage.database import Database
from judgeboard.storage.owned import among, delete_owned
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
from judgeboard.storage.scrub import is_unscrubbed, removing_text

_REAL_CAPTURES = select(captures.c.id).join(runs).where(~runs.c.sample, ~captures.c.pruned)


def runs_with_text_before(database: Database, cutoff: str) -> list[int]:
    statement = _REAL_CAPTURES.with_only_columns(captures.c.run_id).where(captures.c.captured_at <= cutoff)
    with database.read() as connection:
        return list(connection.scalars(statement.distinct()))


def captures_of_patient(database: Database, case_id: str) -> Sequence[Any]:
    """The id, digest, run and transcript of each. One captured with no case id is known by their transcript."""
    named = captures.c.case == opaque_case(database, case_id)
    transcripts = select(captures.c.transcript_digest).where(named).correlate(None)
    unnamed = captures.c.case_id_digest.is_(None) & captures.c.transcript_digest.in_(transcripts)
    transcript = select(texts.c.body).filter_by(digest=captures.c.transcript_digest).scalar_subquery()
    statement = _REAL_CAPTURES.add_columns(captures.c.digest, runs.c.name, transcript.label("transcript"))
    with database.read() as connection:
        return connection.execute(statement.where(named | unnamed)).all()


def labelled_cases_of_patient(database: Database, case_id: str, transcripts: Collection[str]) -> list[Any]:
    labelled = select(calibration_texts).join(calibrations).where(calibrations.c.half != "payments")
    with database.read() as connection:
        return [
            (row.calibration_id, row.position)
            for row in connection.execute(labelled)
            if case_id in (row.reference, row.customer)
            or any(one in transcripts for one in _sources(row.body))
        ]


def _sources(body: dict[str, Any]) -> list[str]:
    if "grounds" in body:
        return [source["text"].strip() for source in body["grounds"]["context"]]
    return [(body["transcript"] or "").strip()]


def _old_notes(cutoff: str) -> Any:
    """A note goes with the last output that it is about; one about a prompt goes when it is old."""
    same_text = or_(
        items.c.content_digest == reviews.c.content_digest,
        items.c.text_digest == reviews.c.content_digest,
        items.c.text_digest == reviews.c.text_digest,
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


def erase(
    database: Database, capture_ids: Collection[int], cutoff: str, labelled: Sequence[Any] = ()
) -> None:
    """Remove the text of these captures, what was said about them, and notes and cases older than `cutoff`."""
    with removing_text(database, any_due=bool(capture_ids or labelled or count_other_text(database, cutoff))):
        if not is_unscrubbed(database):  # Otherwise there is work, if only what a killed run left.
            return
        delete_by_key(database, calibration_texts, labelled)
        in_batches(database, sorted(capture_ids), _prune_captures)
        with database.read() as connection:
            unused = connection.scalars(
                select(texts.c.digest).where(texts.c.digest.not_in(texts_in_use()))
            ).all()
        in_batches(database, unused, _delete_if_unused)
        _delete_quotes_of_lost_wordings(database)
        delete_in_batches(database, review_notes, _old_notes(cutoff))
        delete_in_batches(database, calibration_texts, _old_cases(cutoff))


def _prune_captures(connection: Connection, ids: Sequence[int]) -> None:
    theirs = select(items.c.id, items.c.content_digest, items.c.text_digest).where(
        items.c.capture_id.in_(ids)
    )
    judged = connection.execute(theirs).all()
    item_ids = [item.id for item in judged]
    connection.execute(update(captures).where(captures.c.id.in_(ids)).values(pruned=True))
    connection.execute(delete(item_texts).where(among(item_texts.c.item_id, item_ids)))
    delete_owned(connection, "capture", ids)
    delete_owned(connection, "item", item_ids)
    delete_owned(connection, "content", [digest for item in judged for digest in item[1:]])


def _delete_if_unused(connection: Connection, digests: Sequence[str]) -> None:
    """A run that began meanwhile may have captured the same text again."""
    uses = (
        captures.c.output_digest,
        captures.c.transcript_digest,
        captures.c.case_id_digest,
        prompts.c.digest,
    )
    in_use = texts_in_use(or_(*(column.in_(digests) for column in uses)))
    connection.execute(delete(texts).where(texts.c.digest.in_(digests), texts.c.digest.not_in(in_use)))


def _delete_quotes_of_lost_wordings(database: Database) -> None:
    """Evidence and notes about a captured prompt quote it, and the duplication pass quotes a run's other prompts."""
    gone = select(prompts).where(prompts.c.inventory_text.is_(None), prompts.c.digest != "")
    wording = gone.where(prompts.c.digest.not_in(select(texts.c.digest))).subquery()
    of_prompt = (items.c.kind == "prompt") & items.c.prompt_id.in_(select(wording.c.id))
    of_run = (items.c.kind == "duplication") & scorings.c.run_id.in_(select(wording.c.run_id))
    quoting = select(items.c.id).join(scorings).where(of_prompt | of_run)
    delete_in_batches(database, item_texts, item_texts.c.item_id.in_(quoting))
    reviewed = reviews.c.content_digest.in_(select(items.c.content_digest).where(of_prompt))
    delete_in_batches(
        database, review_notes, review_notes.c.review_id.in_(select(reviews.c.id).where(reviewed))
    )
