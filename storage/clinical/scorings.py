"""Scorings: one judge, rubric and repeat over one run."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, case, delete, exists, func, select, update
from sqlalchemy.dialects.sqlite import insert

from judgeboard.storage.database import Database
from judgeboard.storage.errors import InputError
from judgeboard.storage.schema import timestamp
from judgeboard.storage.schema.clinical import items, rubric_sets, runs, scores, scorings, summaries, trials

RUBRIC_OF_ITEM = case((items.c.kind == "output", "output_quality"), else_="prompt_quality")
# One in which nothing was judged, such as a mistyped model's, never displaces one with scores.
LATEST_FIRST = (
    exists().where(items.c.scoring_id == scorings.c.id, items.c.status == "done").correlate(scorings).desc(),
    scorings.c.updated_at.desc(),
    scorings.c.id.desc(),
)


@dataclass(frozen=True)
class Scoring:
    id: int
    run_id: int
    judge: str
    created_at: str
    updated_at: str
    judge_version: str | None
    """None while the judge has never been reached."""
    rubric_digest: str
    repeat: int
    revision: int
    """Goes up whenever a score changes."""
    run_name: str
    sample: bool


def _select(connection: Connection, **equal: Any) -> list[Scoring]:
    statement = select(scorings, runs.c.name.label("run_name"), runs.c.sample).join(runs)
    statement = statement.where(*(scorings.c[name] == value for name, value in equal.items()))
    statement = statement.order_by(scorings.c.repeat, *LATEST_FIRST)
    return [Scoring(**row) for row in connection.execute(statement).mappings()]


def list_scorings(database: Database, **equal: Any) -> list[Scoring]:
    """Latest first, with repeats after the scorings that they repeat."""
    with database.read() as connection:
        return _select(connection, **equal)


def latest_scoring(database: Database, run_id: int, judge: str | None = None) -> Scoring:
    if not (found := [one for one in list_scorings(database, run_id=run_id) if judge in (None, one.judge)]):
        raise InputError(f"That run has not been scored{f' by {judge}' if judge else ''} yet.")
    return found[0]


def open_scoring(
    connection: Connection,
    run_id: int,
    judge: str,
    version: str | None,
    rubric: tuple[str, str],
    repeat: int = 1,
) -> Scoring:
    """Find the scoring or begin it, and make it the run's latest. `rubric` is its digest and its JSON.

    A judge that is down has no known version: its errors join its latest scoring.
    """
    keep_rubrics(connection, rubric)
    identity = {"run_id": run_id, "judge": judge, "rubric_digest": rubric[0], "repeat": repeat}
    alike = _select(connection, **identity)
    found = next((one for one in alike if version is None or one.judge_version in (version, None)), None)
    now = timestamp()
    if found:
        changes = {"updated_at": now, "judge_version": version or found.judge_version}
        connection.execute(update(scorings).filter_by(id=found.id).values(changes))
        return _select(connection, id=found.id)[0]
    statement = insert(scorings).values(
        **identity, judge_version=version, created_at=now, updated_at=now, revision=0
    )
    return _select(connection, id=connection.execute(statement).lastrowid)[0]


def keep_rubrics(connection: Connection, rubric: tuple[str, str]) -> None:
    connection.execute(insert(rubric_sets).values(rubric).on_conflict_do_nothing())


def rubric_definition(database: Database, digest: str) -> str:
    with database.read() as connection:
        return str(connection.scalar(select(rubric_sets.c.definition).filter_by(digest=digest)))


def mark_changed(connection: Connection, scoring_id: int) -> None:
    connection.execute(update(scorings).filter_by(id=scoring_id).values(revision=scorings.c.revision + 1))


def summarise(connection: Connection, scoring_id: int) -> None:
    counts = (func.count().filter(scores.c.status == status) for status in ("scored", "not_scored", "error"))
    figures = (func.avg(scores.c.score), func.min(scores.c.score), *counts)
    rows = select(items.c.scoring_id, RUBRIC_OF_ITEM.label("rubric"), scores.c.dimension, *figures).join(
        scores
    )
    rows = rows.where(items.c.scoring_id == scoring_id).group_by("rubric", scores.c.dimension)
    connection.execute(delete(summaries).filter_by(scoring_id=scoring_id))
    connection.execute(insert(summaries).from_select(list(summaries.c), rows))


def summary_rows(database: Database, scoring_id: int) -> list[Any]:
    statement = select(summaries).filter_by(scoring_id=scoring_id)
    with database.read() as connection:
        return list(connection.execute(statement.order_by(summaries.c.rubric.desc(), summaries.c.dimension)))


def trend(
    database: Database, rubric: str, dimension: str, *, sample: bool, latest: int | None = None
) -> list[dict[str, Any]]:
    """One dimension's figures in the latest scoring of every run, or of the `latest` runs. Oldest run first."""
    statement = (
        select(runs.c.name.label("run"), scorings.c.judge, scorings.c.rubric_digest, *list(summaries.c)[3:])
        .select_from(summaries.join(scorings).join(runs))
        .where(summaries.c.rubric == rubric, summaries.c.dimension == dimension)
        .where(scorings.c.repeat == 1, runs.c.sample == sample, runs.c.id.not_in(select(trials.c.run_id)))
    )
    recent = statement.with_only_columns(runs.c.id).distinct().order_by(runs.c.id.desc()).limit(latest)
    statement = statement.where(runs.c.id.in_(recent.correlate(None)))
    statement = statement.order_by(runs.c.id, summaries.c.scored > 0, scorings.c.updated_at)
    with database.read() as connection:
        return list({row["run"]: dict(row) for row in connection.execute(statement).mappings()}.values())
