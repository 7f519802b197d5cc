"""Runs, with the prompts and captures that belong to them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, delete, select, union
from sqlalchemy.dialects.sqlite import insert

from judgeboard.storage.clinical.inputs import Capture, Prompt
from judgeboard.storage.clinical.wordings import Wordings, keep_text
from judgeboard.storage.database import Database
from judgeboard.storage.errors import InputError
from judgeboard.storage.schema import UNFINISHED_IMPORT, timestamp
from judgeboard.storage.schema.clinical import captures, prompts, reviews, runs, sign_offs, texts


@dataclass(frozen=True)
class Run:
    id: int
    name: str
    created_at: str
    sample: bool
    import_digest: str | None


@dataclass(frozen=True)
class StoredPrompt:
    id: int
    name: str
    digest: str
    in_inventory: bool
    text: str | None


@dataclass(frozen=True)
class StoredCapture:
    id: int
    prompt_id: int
    digest: str
    case: str
    captured_at: str
    transcript_digest: str | None
    output_digest: str | None
    pruned: bool


def list_runs(database: Database, **equal: Any) -> list[Run]:
    """Newest first, with real runs before samples."""
    columns = (runs.c[name] for name in Run.__annotations__)
    statement = select(*columns).filter_by(**equal).order_by(runs.c.sample, runs.c.id.desc())
    statement = statement.where(runs.c.import_digest.is_distinct_from(UNFINISHED_IMPORT))
    with database.read() as connection:
        return [Run(*row) for row in connection.execute(statement).all()]


def find_run(database: Database, name: str) -> Run:
    if not (found := list_runs(database, name=name.strip())):
        recent = ", ".join(run.name for run in list_runs(database)[:5])
        raise InputError(f'There is no run named "{name}".' + (f" Recent runs: {recent}." if recent else ""))
    return found[0]


def capture_digest(database: Database, capture: Capture) -> str:
    return database.digest(*vars(capture).values())


def opaque_case(database: Database, identity: str) -> str:
    return f"c{database.digest('case', identity)[:10]}"


def store_run(
    database: Database,
    name: str,
    inventory: Sequence[Prompt],
    captured: Iterable[tuple[Capture, str]],
    *,
    sample: bool = False,
) -> Run:
    """Add captures, each with its time, to a run. The first call freezes the inventory."""
    require_scorable(database, name)
    with database.write() as connection:
        created = {"name": name, "sample": sample, "created_at": timestamp()}
        is_new = connection.execute(insert(runs).on_conflict_do_nothing(), created).rowcount
        run = Run(**connection.execute(select(runs).filter_by(name=name, sample=sample)).mappings().one())
        wordings = Wordings(connection, database, run.id, inventory)
        for prompt in inventory:
            if is_new or wordings.awaits(prompt):
                wordings.freeze(prompt)
        known = set(connection.scalars(select(captures.c.digest).filter_by(run_id=run.id, pruned=False)))
        for capture, captured_at in captured:
            if (identity := capture_digest(database, capture)) in known:
                continue
            row = {
                "run_id": run.id,
                "digest": identity,
                "prompt_id": wordings.used_by(capture),
                "case": opaque_case(database, capture.case_id or capture.transcript or identity),
                "captured_at": captured_at,
                "output_digest": keep_text(connection, database, capture.output),
                "transcript_digest": keep_text(connection, database, capture.transcript),
                "case_id_digest": keep_text(connection, database, capture.case_id),
                "pruned": False,
            }
            again = {"pruned": False, "captured_at": captured_at}
            connection.execute(insert(captures).on_conflict_do_update(["run_id", "digest"], set_=again), row)
    return run


def require_scorable(database: Database, name: str) -> None:
    if any(run.import_digest for run in list_runs(database, name=name, sample=False)):
        raise InputError(f'The run "{name}" was imported, so it has no text to score. Use another run id.')


def one_report(names: Mapping[str | None, Set[str]], transcript: str | None) -> set[str | None]:
    """Which of a patient's transcripts belong to the same report as this one, given the sections of each.

    A pipeline may give each section its own excerpt. A second consultation shows by repeating a section.
    """
    return {
        other
        for other, sections in names.items()
        if other == transcript or sections.isdisjoint(names[transcript])
    }


def commonest_wordings(
    prompts: Iterable[StoredPrompt], captures: Iterable[StoredCapture]
) -> dict[str, StoredPrompt]:
    uses = Counter(capture.prompt_id for capture in captures)
    return {prompt.name: prompt for prompt in sorted(prompts, key=lambda prompt: uses[prompt.id])}


def load_prompts(database: Database, run_id: int) -> list[StoredPrompt]:
    statement = select(prompts, texts.c.body).outerjoin(texts, texts.c.digest == prompts.c.digest)
    with database.read() as connection:
        return [
            StoredPrompt(
                row.id, row.name, row.digest, row.inventory_text is not None, row.inventory_text or row.body
            )
            for row in connection.execute(statement.where(prompts.c.run_id == run_id).order_by(prompts.c.id))
        ]


def load_captures(database: Database, run_id: int) -> list[StoredCapture]:
    columns = (captures.c[name] for name in StoredCapture.__annotations__)
    with database.read() as connection:
        rows = connection.execute(select(*columns).filter_by(run_id=run_id).order_by("id"))
        return [StoredCapture(*row) for row in rows]


def load_texts(database: Database, run_id: int) -> dict[str | None, str]:
    statement = select(texts).where(texts.c.digest.in_(texts_in_use(captures.c.run_id == run_id)))
    with database.read() as connection:
        return {row.digest: row.body for row in connection.execute(statement)}


def texts_in_use(*conditions: Any) -> Any:
    columns = (
        captures.c.output_digest,
        captures.c.transcript_digest,
        captures.c.case_id_digest,
        prompts.c.digest,
    )
    kept = captures.join(prompts)
    return union(
        *(
            select(column).select_from(kept).where(~captures.c.pruned, column.is_not(None), *conditions)
            for column in columns
        )
    )


def delete_unused_texts(connection: Connection) -> None:
    connection.execute(delete(texts).where(texts.c.digest.not_in(texts_in_use())))


def remove_sample_runs(connection: Connection) -> None:
    connection.execute(delete(runs).where(runs.c.sample))
    for table in (reviews, sign_offs):
        connection.execute(delete(table).where(table.c.sample))
    delete_unused_texts(connection)
