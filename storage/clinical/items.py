"""Items, the units of judging, and their results."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import Connection, bindparam, delete, insert, select, update

from judgeboard.storage.clinical.score import Score
from judgeboard.storage.clinical.scorings import LATEST_FIRST, mark_changed
from judgeboard.storage.database import Database
from judgeboard.storage.schema.clinical import captures, item_texts, items, runs, scores, scorings, trials

ItemKey = tuple[str, int, int | None]
"""An item's kind, prompt id and capture id."""
_RESULT_COLUMNS = (
    "cache_key",
    "cause",
    "error",
    "judged_at",
    "cached",
    "milliseconds",
    "input_tokens",
    "output_tokens",
    "cost",
)


@dataclass(frozen=True)
class StoredItem:
    id: int
    status: str
    """pending, done, error, or skipped when there is nothing to judge it from."""
    content_digest: str
    cached: bool | None


@dataclass(frozen=True)
class ItemResult:
    status: str
    scores: Mapping[str, Score]
    checks: Mapping[str, str] = field(default_factory=dict)
    """For each dimension, the answer to each of its checks, as JSON."""
    evidence: str | None = None
    raw_reply: str = ""
    provenance: Mapping[str, Any] = field(default_factory=dict)


def stored_items(connection: Connection, scoring_id: int) -> dict[ItemKey, StoredItem]:
    rows = connection.execute(select(items).filter_by(scoring_id=scoring_id))
    return {
        (row.kind, row.prompt_id, row.capture_id): StoredItem(
            row.id, row.status, row.content_digest, row.cached
        )
        for row in rows
    }


def replace_items(
    connection: Connection, scoring_id: int, outdated: Iterable[int], new: Sequence[Mapping[str, Any]]
) -> list[int]:
    """Drop `outdated` with their scores, and add `new` as pending. Returns the new ids, in order."""
    if gone := [{"gone": item_id} for item_id in outdated]:
        connection.execute(delete(items).where(items.c.id == bindparam("gone")), gone)
        mark_changed(connection, scoring_id)
    if not new:
        return []
    connection.execute(insert(items), [{**row, "scoring_id": scoring_id, "status": "pending"} for row in new])
    newest = select(items.c.id).order_by(items.c.id.desc()).limit(len(new))  # Ids only ever rise.
    return sorted(connection.scalars(newest))


def store_results(connection: Connection, scoring_id: int, results: Mapping[int, ItemResult]) -> None:
    """Each result takes the place of whatever its item held, so a score is never doubled."""
    if not results:
        return
    changes = [
        {"item": item_id, "status": result.status, **dict.fromkeys(_RESULT_COLUMNS), **result.provenance}
        for item_id, result in results.items()
    ]
    connection.execute(update(items).where(items.c.id == bindparam("item")), changes)
    score_rows = [
        {
            **vars(score),
            "item_id": item_id,
            "dimension": dimension,
            "unstable": False,
            "checks": result.checks.get(dimension, "{}"),
        }
        for item_id, result in results.items()
        for dimension, score in result.scores.items()
    ]
    text_rows = [
        {"item_id": item_id, "evidence": result.evidence, "raw_reply": result.raw_reply}
        for item_id, result in results.items()
        if result.evidence is not None
    ]
    for table, rows in ((scores, score_rows), (item_texts, text_rows)):
        if rows:
            connection.execute(insert(table).prefix_with("OR REPLACE"), rows)
    mark_changed(connection, scoring_id)


def cached_replies(database: Database, cache_keys: Iterable[str]) -> dict[str, tuple[str, str]]:
    """The evidence and raw reply stored under each key. The cache is the results themselves, so it prunes with them."""
    statement = select(item_texts.c.evidence, item_texts.c.raw_reply).join(items)
    statement = statement.where(items.c.cache_key == bindparam("key")).order_by(items.c.id).limit(1)
    with database.read() as connection:
        found = {key: connection.execute(statement, {"key": key}).first() for key in cache_keys}
    return {key: (row.evidence, row.raw_reply) for key, row in found.items() if row}


def flag_unstable(database: Database, scoring_ids: Sequence[int], cells: Iterable[tuple[int, str]]) -> None:
    """Flag these (item id, dimension) cells of the scorings, and no others."""
    theirs = scores.c.item_id.in_(select(items.c.id).where(items.c.scoring_id.in_(scoring_ids)))
    one = update(scores).where(scores.c.item_id == bindparam("item"), scores.c.dimension == bindparam("name"))
    with database.write() as connection:
        connection.execute(update(scores).where(theirs, scores.c.unstable).values(unstable=False))
        if rows := [{"item": item_id, "name": dimension} for item_id, dimension in cells]:
            connection.execute(one.values(unstable=True), rows)
        for scoring_id in scoring_ids:
            mark_changed(connection, scoring_id)


def has_results(database: Database, scoring_id: int) -> bool:
    """Whether the judge has answered. The duplication pass is left out, since it may need no judge."""
    judged = (
        select(items.c.id)
        .filter_by(scoring_id=scoring_id, status="done")
        .where(items.c.kind != "duplication")
    )
    with database.read() as connection:
        return connection.scalar(judged.limit(1)) is not None


def unfinished_runs(database: Database, lasting_causes: Sequence[str]) -> set[str]:
    """Runs whose latest scoring lacks an output, or holds an item that another try could score."""
    latest = select(scorings.c.id).where(scorings.c.run_id == runs.c.id, scorings.c.repeat == 1)
    latest_id = latest.order_by(*LATEST_FIRST).limit(1).correlate(runs).scalar_subquery()
    worth_a_try = (items.c.status == "pending") | (
        (items.c.status == "error") & items.c.cause.not_in(lasting_causes)
    )
    open_item = select(items.c.id).where(items.c.scoring_id == latest_id, worth_a_try).exists()
    planned = select(items.c.id).where(items.c.capture_id == captures.c.id).exists()
    unplanned = (
        select(captures.c.id).where(captures.c.run_id == runs.c.id, ~captures.c.pruned, ~planned).exists()
    )
    statement = select(runs.c.name).where(
        ~runs.c.sample,
        runs.c.import_digest.is_(None),
        runs.c.id.not_in(select(trials.c.run_id)),
        open_item | unplanned,
    )
    with database.read() as connection:
        return set(connection.scalars(statement))


def known_captures(database: Database) -> dict[str, bool]:
    """For each stored capture's digest, whether it was skipped for want of a prompt."""
    skipped = (
        select(items.c.id).where(items.c.capture_id == captures.c.id, items.c.status == "skipped").exists()
    )
    with database.read() as connection:
        rows = connection.execute(select(captures.c.digest, skipped).where(~captures.c.pruned))
        return dict(rows.all())
