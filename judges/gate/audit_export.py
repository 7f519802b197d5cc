"""The audit trail as a file: JSON Lines, CSV, or the input of a Bedrock evaluation job."""

import json
import random
from collections.abc import Iterator
from dataclasses import asdict, replace
from itertools import islice
from typing import Any

from judgeboard.judges.gate.result import GateResult
from judgeboard.storage.database import Database
from judgeboard.storage.errors import InputError
from judgeboard.storage.payments.actions import actions_on
from judgeboard.storage.payments.records import Record, load_record
from judgeboard.storage.payments.search import Search, each_record, record_ids
from judgeboard.storage.sheets import write_sheet

FORMATS = ("jsonl", "csv", "bedrock")
BEDROCK_PROMPTS = 1000
BEDROCK_SOURCE = "judgeboard"
"""A job takes responses under one name, which must be given as its inference source."""
_FACTS = (
    *("id", "created_at", "origin", "purpose", "leads_to", "reference", "customer"),
    *("outcome", "judge", "milliseconds", "cost", "erased_at", "question"),
)
_HEADINGS = (
    *_FACTS,
    *("context", "transaction", "history", "draft", "final_answer"),
    *("verdict", "confidence", "threshold", "reason", "escalation", "actions", "audit"),
)


def audit_file(
    database: Database, search: Search, file_format: str, sample: int | None = None
) -> Iterator[bytes]:
    """The file in pieces. A request that cannot be met raises InputError before any."""
    if search.first_day and search.last_day and search.first_day > search.last_day:
        raise InputError("The first day is after the last.")
    if file_format == "bedrock":
        return map(_line, _bedrock_rows(database, search, sample))
    if sample:
        raise InputError("A sample can be taken only for the bedrock format.")
    if file_format not in FORMATS:
        raise InputError(f"The audit can be written as {', '.join(FORMATS)}, but not as {file_format}.")
    rows = (_row(database, record) for record in each_record(database, search))
    return map(_line, rows) if file_format == "jsonl" else _csv(rows)


def _row(database: Database, record: Record) -> dict[str, Any]:
    result = json.loads(record.result)
    return {
        **{name: getattr(record, name) for name in _FACTS},
        **record.grounds.to_dict(),
        "draft": result["audit"][0].get("output"),
        "final_answer": result["answer"],
        **{name: result["evaluation"].get(name) for name in ("verdict", "confidence", "threshold", "reason")},
        "escalation": result["escalation"],
        "actions": [asdict(action) for action in actions_on(database, record.id)],
        "audit": result["audit"],
    }


def _line(row: dict[str, Any]) -> bytes:
    return json.dumps(row).encode() + b"\n"


def _csv(rows: Iterator[dict[str, Any]]) -> Iterator[bytes]:
    heading = write_sheet("csv", _HEADINGS, [])
    yield heading
    while some := list(islice(rows, 200)):
        cells = ([_cell(row[name]) for name in _HEADINGS] for row in some)
        yield write_sheet("csv", _HEADINGS, cells).removeprefix(heading)


def _cell(value: Any) -> Any:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list) else value


def _bedrock_rows(database: Database, search: Search, sample: int | None) -> Iterator[dict[str, Any]]:
    """Only answers that the gate let through. A holding message is not an answer to score."""
    search = replace(search, origin=search.origin or "live", erased=False)
    sent = [one for one in ("delivered", "rewritten") if search.outcome in (None, one)]
    ids = [record_id for one in sent for record_id in record_ids(database, replace(search, outcome=one))]
    if not ids:
        raise InputError(
            "No delivered or rewritten answer matches, so there is nothing for Bedrock to score."
        )
    if sample:
        ids = random.Random(0).sample(ids, min(sample, len(ids)))
    if len(ids) > BEDROCK_PROMPTS:
        raise InputError(
            f"{len(ids):,} answers match, and a Bedrock evaluation job takes {BEDROCK_PROMPTS:,}. "
            f"Choose fewer days, or run `judgeboard export --audit` with --sample {BEDROCK_PROMPTS}."
        )
    return (_bedrock_row(record) for record_id in ids if (record := load_record(database, record_id)))


def _bedrock_row(record: Record) -> dict[str, Any]:
    """Bedrock's judge sees only the prompt and the response, so the sources go in the prompt."""
    speakers = {"user": "Customer", "assistant": "Assistant"}
    turns = [f"{speakers[turn.role]}: {turn.content}" for turn in record.grounds.history]
    said = "\n".join([*turns, f"Customer: {record.question}"] if record.question else turns)
    answer = GateResult.from_json(record.result).answer
    return {
        "prompt": f"Answer the customer from these sources alone.\n\n{record.grounds.text}\n\n{said}".strip(),
        "category": record.outcome,
        "modelResponses": [{"response": answer, "modelIdentifier": BEDROCK_SOURCE}],
    }
