"""Storing a run that arrives as scores alone, with no text."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, Table, insert, select, update

from judgeboard.storage.batches import delete_in_batches, in_batches
from judgeboard.storage.clinical.score import Why
from judgeboard.storage.clinical.scorings import Scoring, open_scoring, summarise
from judgeboard.storage.database import Database
from judgeboard.storage.errors import InputError
from judgeboard.storage.schema import UNFINISHED_IMPORT, timestamp
from judgeboard.storage.schema.clinical import captures, items, prompts, runs, scores

_ITEM_STATUS = {Why.WAITING: "pending", Why.NO_PROMPT: "skipped", Why.PRUNED: "skipped", Why.FAILED: "error"}
_KEPT = [column.name for column in scores.c if column.name not in ("item_id", "checks")]


def import_run(
    database: Database,
    name: str,
    judge: tuple[str, str],
    rubric: tuple[str, str],
    entries: Sequence[Mapping[str, Any]],
    *,
    sample: bool,
) -> Scoring:
    """It is written in short steps, and appears only when it is whole."""
    digest = database.digest(judge, rubric[0], entries)
    with database.lock("import"):
        _remove_unfinished(database)
        with database.write() as connection:
            if existing := _same_run(connection, name, sample, digest):
                return open_scoring(connection, existing, *judge, rubric)
            hidden = {"name": f"{UNFINISHED_IMPORT} {digest}", "import_digest": UNFINISHED_IMPORT}
            run_id = connection.execute(
                insert(runs), {**hidden, "created_at": timestamp(), "sample": sample}
            ).lastrowid
            scoring = open_scoring(connection, run_id, *judge, rubric)
        in_batches(database, entries, _Importer(database, scoring).add, most=5000)
        with database.write() as connection:
            _same_run(
                connection, name, sample, digest
            )  # A run may have been scored under the name meanwhile.
            connection.execute(update(runs).filter_by(id=run_id).values(name=name, import_digest=digest))
            summarise(connection, scoring.id)
            return open_scoring(connection, run_id, *judge, rubric)


def _same_run(connection: Connection, name: str, sample: bool, digest: str) -> int | None:
    existing = connection.execute(select(runs).filter_by(name=name, sample=sample)).first()
    if existing and existing.import_digest != digest:
        raise InputError(f'A run named "{name}" exists already. Import this file under another run id.')
    return existing.id if existing else None


def _remove_unfinished(database: Database) -> None:
    unfinished = runs.c.import_digest == UNFINISHED_IMPORT
    delete_in_batches(database, captures, captures.c.run_id.in_(select(runs.c.id).where(unfinished)))
    delete_in_batches(database, runs, unfinished)


class _Importer:
    def __init__(self, database: Database, scoring: Scoring) -> None:
        self._database, self._scoring = database, scoring
        self._ids: dict[tuple[str, object], int] = {}
        self._seen: Counter[object] = Counter()

    def add(self, connection: Connection, entries: Sequence[Mapping[str, Any]]) -> None:
        rows = [
            {name: entry.get(name) for name in _KEPT}
            | {"item_id": self._item_of(connection, entry), "checks": json.dumps(entry["checks"])}
            for entry in entries
        ]
        connection.execute(insert(scores), rows)

    def _item_of(self, connection: Connection, entry: Mapping[str, Any]) -> int:
        def id_of(table: Table, key: object, /, **values: Any) -> int:
            """Inserts the row the first time that its key is seen."""
            if (table.name, key) not in self._ids:
                self._ids[table.name, key] = connection.execute(insert(table), values).lastrowid
            return self._ids[table.name, key]

        run_id = self._scoring.run_id
        named = {"name": entry["prompt_name"], "digest": entry["prompt_version"] or ""}
        described = {"group": entry["group"] or "", "label": entry["label"] or ""}
        prompt_id = id_of(prompts, tuple(named.values()), run_id=run_id, **named, **described)
        subject = (entry["rubric"], prompt_id, entry["case"], entry["output"])
        # With no `output` ids, a repeated entry is the same patient's next output.
        self._seen[subject, entry["dimension"]] += 1
        identity = self._database.digest(run_id, subject, self._seen[subject, entry["dimension"]])
        capture_id = None
        if entry["rubric"] == "output_quality":
            capture_id = id_of(
                captures,
                identity,
                run_id=run_id,
                prompt_id=prompt_id,
                digest=identity,
                captured_at=self._scoring.created_at,
                pruned=True,
                case=entry["case"] or identity[:10],
                transcript_digest=entry["transcript"],
            )
        return id_of(
            items,
            identity,
            scoring_id=self._scoring.id,
            prompt_id=prompt_id,
            capture_id=capture_id,
            kind="output" if capture_id else "prompt",
            status=_ITEM_STATUS.get(entry["why"], "done"),
            content_digest=identity,
            text_digest=identity,
            cause=entry["cause"],
            whole_report=entry["whole_report"],
            speaks_of_risk=entry["speaks_of_risk"],
        )
