"""Masking the card numbers and secrets in what was stored before the gate masked them."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import Connection, select, update

from judgeboard.storage import chain
from judgeboard.storage.batches import in_batches
from judgeboard.storage.changes import record_removal
from judgeboard.storage.database import Database
from judgeboard.storage.masking import masked_case
from judgeboard.storage.payments import copies
from judgeboard.storage.payments.bodies import WORDLESS_IN_RESULT
from judgeboard.storage.payments.case_history import masked_detail
from judgeboard.storage.payments.grounds import Grounds
from judgeboard.storage.payments.records import RECORDS, Record, select_records
from judgeboard.storage.payments.rewriting import rewrite_actions, rewrite_records
from judgeboard.storage.schema import jobs
from judgeboard.storage.schema.calibrations import calibration_texts
from judgeboard.storage.schema.records import case_actions, gate_records
from judgeboard.storage.schema.scenarios import scenarios
from judgeboard.storage.scrub import removing_text

_UNMASKED_UNTIL = "unmasked_until"
"""The upgrade sets it to the last record's `seq`."""
_READ_AT_ONCE = 500


@dataclass(frozen=True)
class OldSecrets:
    record_ids: list[str]
    """Those with a secret in the case, or in what a lead typed about it."""
    scenarios: dict[int, dict[str, Any]]
    """The masked values of each that has one."""
    labelled: list[tuple[dict[str, int], dict[str, Any]]]
    """The key and masked values of each labelled case that has one."""

    def __bool__(self) -> bool:
        return bool(self.record_ids or self.scenarios or self.labelled)


def find_old_secrets(database: Database) -> OldSecrets:
    if (last := database.setting(_UNMASKED_UNTIL)) is None:
        return OldSecrets([], {}, [])
    with database.read() as connection:
        details = connection.execute(select(case_actions.c.record_id, case_actions.c.detail))
        found = {record_id: None for record_id, detail in details if masked_detail(detail) != detail}
        saved, labelled = dict(_masked_scenarios(connection)), list(_masked_labelled_cases(connection))
    for start in range(0, last, _READ_AT_ONCE):
        with database.read() as connection:
            some = RECORDS.where(gate_records.c.seq.between(start + 1, min(start + _READ_AT_ONCE, last)))
            records = select_records(connection, some)
        found |= {record.id: None for record in records if _masked(record) is not record}
    return OldSecrets(list(found), saved, labelled)


def mask_old_secrets(database: Database, found: OldSecrets, person: str) -> None:
    def mask(connection: Connection, ids: Sequence[str]) -> None:
        amended: chain.Amended = {}
        records = select_records(connection, RECORDS.where(gate_records.c.id.in_(ids)))
        rewrite_records(connection, [new for old in records if (new := _masked(old)) is not old], amended)
        rewrite_actions(connection, ids, masked_detail, amended)
        chain.append_change(connection, "amendment", "payments", person, {"for": "masking"}, amended)

    def mask_labelled(connection: Connection, cases: Sequence[tuple[dict[str, int], dict[str, Any]]]) -> None:
        for key, values in cases:
            connection.execute(update(calibration_texts).filter_by(**key).values(values))

    with removing_text(database, any_due=bool(found)):
        if found:
            counts = {"records": len(found.record_ids), "scenarios": len(found.scenarios)}
            record_removal(
                database, "masking", "payments", person, counts | {"labelled": len(found.labelled)}
            )
            with database.write() as connection:
                _rewrite_scenarios(connection, found.scenarios)
            in_batches(database, found.labelled, mask_labelled)
            in_batches(database, found.record_ids, mask)
        if database.setting(_UNMASKED_UNTIL) is not None:
            database.save_setting(_UNMASKED_UNTIL, None)


def _masked_scenarios(connection: Connection) -> Iterator[tuple[int, dict[str, Any]]]:
    for row in connection.execute(select(scenarios)):
        case = (row.question, Grounds.from_dict(row.grounds), [row.draft or "", row.final_answer or ""])
        if (safe := masked_case(*case)) != case:
            question, grounds, (draft, answer) = safe
            written = {"draft": row.draft and draft, "final_answer": row.final_answer and answer}
            yield row.id, {"question": question, "grounds": grounds.to_dict(), **written}


def _masked_labelled_cases(connection: Connection) -> Iterator[tuple[dict[str, int], dict[str, Any]]]:
    for row in connection.execute(copies.LABELLED_DRAFTS):
        case = (
            row.body["question"],
            Grounds.from_dict(row.body["grounds"]),
            [row.body["answer"], row.reason or ""],
        )
        if (safe := masked_case(*case)) != case:
            question, grounds, (answer, reason) = safe
            body = {"question": question, "grounds": grounds.to_dict(), "answer": answer}
            key = {"calibration_id": row.calibration_id, "position": row.position}
            yield key, {"body": body, "reason": row.reason and reason}


def _rewrite_scenarios(connection: Connection, masked: dict[int, dict[str, Any]]) -> None:
    """A replay's job kept the policies that it tried, so one that held a card number goes from there too."""
    unsafe = []
    for scenario_id, values in masked.items():
        if stored := connection.scalar(select(scenarios.c.grounds).filter_by(id=scenario_id)):
            unsafe += [one["text"] for one in stored["context"] if one not in values["grounds"]["context"]]
            connection.execute(update(scenarios).filter_by(id=scenario_id).values(values))
    for job_id, values in list(copies.cleared_jobs(connection, unsafe)):
        connection.execute(update(jobs).filter_by(id=job_id).values(values))


def _masked(record: Record) -> Record:
    """The same record, if there is nothing to mask."""
    result = json.loads(record.result)
    places = list(_texts_in(result))
    case = (record.question, record.grounds, [holder[name] for holder, name in places])
    if (safe := masked_case(*case)) == case:
        return record
    question, grounds, texts = safe
    for (holder, name), text in zip(places, texts, strict=True):
        holder[name] = text
    judged = ""
    for stage in result["audit"]:
        judged = stage.get("output") or judged
        _move_highlights(stage, judged, grounds.text)
    _move_highlights(result["evaluation"], result["audit"][0].get("output") or "", grounds.text)
    return replace(record, question=question, grounds=grounds, result=json.dumps(result))


def _texts_in(value: Any) -> Iterator[tuple[dict[str, Any], str]]:
    if isinstance(value, list):
        for one in value:
            yield from _texts_in(one)
    elif isinstance(value, dict):
        for name, one in value.items():
            if isinstance(one, str) and name not in ("id", "kind", *WORDLESS_IN_RESULT):
                yield value, name
            yield from _texts_in(one)


def _move_highlights(verdict: dict[str, Any], judged: str, source: str) -> None:
    """A mask is not as long as what it hides."""
    for finding in verdict.get("findings", []):
        for name, text in (("quote", judged), ("passage", source)):
            if (span := finding.get(f"{name}_span")) and text[slice(*span)] != finding[name]:
                start = text.find(finding[name])
                finding[f"{name}_span"] = [start, start + len(finding[name])] if start >= 0 else None
    for vote in verdict.get("votes", []):
        _move_highlights(vote, judged, source)
