"""Storing a run that arrives as scores alone, with no text."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, Table, insert, select

from judgeboard.storage.clinical.score import Why
from judgeboard.storage.clinical.scorings import Scoring, open_scoring, summarise
from judgeboard.storage.database import Database
from judgeboard.storage.errors import InputError
from judgeboard.storage.schema import timestamp
from judgeboard.storage.schema.clinical import captures, items, prompts, runs, scores

_ITEM_STATUS = {Why.WAITING: "pending", Why.NO_PROMPT: "skipped", Why.PRUNED: "skipped", Why.FAILED: "error"}


def import_run(
    database: Database,
    name: str,
    judge: tuple[str, str],
    rubric: tuple[str, str],
    entries: Sequence[Mapping[str, Any]],
    *,
    sample: bool,
) -> Scoring:
    digest, now = database.digest(judge, rubric[0], entries), timestamp()
    with database.write() as connection:
        if existing := connection.execute(select(runs).filter_by(name=name, sample=sample)).first():
            if existing.import_digest != digest:
                raise InputError(
                    f'A run named "{name}" exists already. Import this file under another run id.'
                )
            return open_scoring(connection, existing.id, *judge, rubric)
        rows = _Rows(connection)
        run_id = rows.id_of(runs, name, name=name, created_at=now, sample=sample, import_digest=digest)
        scoring = open_scoring(connection, run_id, *judge, rubric)
        seen: Counter[object] = Counter()
        score_rows = []
        for entry in entries:
            named = {"name": entry["prompt_name"], "digest": entry["prompt_version"] or ""}
            described = {"group": entry["group"] or "", "label": entry["label"] or ""}
            prompt_id = rows.id_of(prompts, tuple(named.values()), run_id=run_id, **named, **described)
            subject = (entry["rubric"], prompt_id, entry["case"], entry["output"])
            # With no `output` ids, a repeated entry is the same patient's next output.
            seen[subject, entry["dimension"]] += 1
            identity = database.digest(run_id, subject, seen[subject, entry["dimension"]])
            capture_id = None
            if entry["rubric"] == "output_quality":
                about = {"case": entry["case"] or identity[:10], "transcript_digest": entry["transcript"]}
                capture_id = rows.id_of(
                    captures,
                    identity,
                    run_id=run_id,
                    prompt_id=prompt_id,
                    digest=identity,
                    captured_at=now,
                    pruned=True,
                    **about,
                )
            item_id = rows.id_of(
                items,
                identity,
                scoring_id=scoring.id,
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
            kept = {
                key: entry[key]
                for key in ("dimension", "status", "score", "person_score", "critical", "unstable", "why")
            }
            score_rows.append({**kept, "item_id": item_id, "checks": json.dumps(entry["checks"])})
        connection.execute(insert(scores), score_rows)
        summarise(connection, scoring.id)
    return scoring


class _Rows:
    """Inserts a row the first time that its key is seen."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._ids: dict[tuple[str, object], int] = {}

    def id_of(self, table: Table, key: object, /, **values: Any) -> int:
        if (table.name, key) not in self._ids:
            self._ids[table.name, key] = self._connection.execute(insert(table), values).lastrowid
        return self._ids[table.name, key]
