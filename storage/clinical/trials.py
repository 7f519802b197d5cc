"""Trial runs, which try an edited prompt on a few patients of another run."""

from sqlalchemy import select
from sqlalchemy.dialects.sqlite import insert

from judgeboard.storage.database import Database
from judgeboard.storage.schema.clinical import trials


def mark_as_trial(database: Database, run_id: int) -> None:
    with database.write() as connection:
        connection.execute(insert(trials).on_conflict_do_nothing(), {"run_id": run_id})


def trial_run_ids(database: Database) -> set[int]:
    with database.read() as connection:
        return set(connection.scalars(select(trials.c.run_id)))
