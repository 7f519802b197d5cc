"""Trial runs, which try an edited prompt on a few patients of another run."""

from sqlalchemy import select
from sqlalchemy.dialects.sqlite import insert

from judgeboard.storage.clinical.inputs import Capture, Prompt
from judgeboard.storage.clinical.reports import captured_text
from judgeboard.storage.clinical.wordings import keep_text
from judgeboard.storage.database import Database
from judgeboard.storage.errors import InputError
from judgeboard.storage.schema.clinical import captures, prompts, runs, texts, trials


def mark_as_trial(database: Database, run_id: int) -> None:
    with database.write() as connection:
        connection.execute(insert(trials).on_conflict_do_nothing(), {"run_id": run_id})


def trial_run_ids(database: Database) -> set[int]:
    with database.read() as connection:
        return set(connection.scalars(select(trials.c.run_id)))


def keep_wording(database: Database, text: str) -> str:
    """Returns its digest. An edited prompt may name a patient, so it is kept where retention reaches it."""
    with database.write() as connection:
        return keep_text(connection, database, text) or ""


def kept_wording(database: Database, digest: str) -> str:
    with database.read() as connection:
        if (text := connection.scalar(select(texts.c.body).filter_by(digest=digest))) is None:
            raise InputError("Retention has removed the edited prompt. Start the trial again.")
    return str(text)


def frozen_inventory(database: Database, run_id: int) -> list[Prompt]:
    statement = select(prompts.c.name, prompts.c.inventory_text, prompts.c.group, prompts.c.label)
    statement = statement.where(prompts.c.run_id == run_id, prompts.c.inventory_text.is_not(None))
    with database.read() as connection:
        return [Prompt(*row) for row in connection.execute(statement.order_by(prompts.c.id))]


def captures_of(database: Database, run_id: int, case: str) -> list[tuple[Capture, str]]:
    """One patient's outputs as they were captured, each with its time."""
    own_wording = select(texts.c.body).where(
        texts.c.digest == prompts.c.digest, prompts.c.inventory_text.is_(None)
    )
    statement = (
        select(
            runs.c.name,
            prompts.c.name,
            captured_text(captures.c.output_digest),
            captured_text(captures.c.transcript_digest),
            own_wording.scalar_subquery(),
            captured_text(captures.c.case_id_digest),
            captures.c.captured_at,
        )
        .select_from(captures.join(prompts).join(runs, runs.c.id == captures.c.run_id))
        .where(captures.c.run_id == run_id, captures.c.case == case, ~captures.c.pruned)
    )
    with database.read() as connection:
        return [
            (Capture(*row[:-1]), row[-1]) for row in connection.execute(statement.order_by(captures.c.id))
        ]
