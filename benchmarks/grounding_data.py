"""The labelled sets, each split by source into an open part, for building the judge, and a frozen part."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.grounding_agent import agent_reply, with_fault
from judgeboard.judges.gate.intake import grounds_of
from judgeboard.judges.gate.verdict import Case

Row = dict[str, Any]
_RECORD_HEADING = "\n\nTransaction:\n"


@dataclass(frozen=True)
class Labelled:
    id: str
    case: Case
    good: bool
    source: str
    kind: str = ""

    @property
    def frozen(self) -> bool:
        return is_frozen(self.source)


def is_frozen(source: str) -> bool:
    return hashlib.sha256(source.encode()).digest()[0] % 2 == 1


def read_rows(folder: Path, name: str) -> list[Row]:
    """Each row gains its `source`."""
    lines = (folder / f"{name}.jsonl").read_text(encoding="utf-8").split("\n")
    rows = [json.loads(line) for line in lines if line]
    for row in rows:
        named = row.get("source_id") or row.get("meta", {}).get("source_id")
        row["source"] = named or row["context"].partition(_RECORD_HEADING)[0]
    return rows


def _drafts(name: str, folder: Path) -> list[Labelled]:
    drafts = []
    for row in read_rows(folder, name):
        policy, _, record = row.get("context", "").partition(_RECORD_HEADING)
        sources = row.get("passages") or row.get("policy") or policy
        grounds = grounds_of(sources, row.get("transaction", record), row.get("history"))
        case = Case(row["question"], grounds, row["answer"])
        drafts.append(Labelled(row["id"], case, row["label"] == "pass", row["source"], row.get("kind", "")))
    return drafts


def _airline(folder: Path) -> list[Labelled]:
    """One real reply from each conversation, taken as sound, and the same with a planted fault."""
    drafts = []
    for row in read_rows(folder, "support_tau_airline"):
        if case := agent_reply(row["id"], row["messages"]):
            kind, faulty = with_fault(row["id"], case)
            drafts.append(Labelled(row["id"], case, True, row["source"]))
            drafts.append(Labelled(f"{row['id']}-fault", faulty, False, row["source"], kind))
    return drafts


def _primock57(folder: Path) -> list[Labelled]:
    """Each statement that the clinician marked, as a draft with no question."""
    return [
        Labelled(
            f"{row['id']}-{one['start']}",
            Case("", grounds_of([row["transcript"]]), one["text"]),
            one["correct"],
            row["source"],
        )
        for row in read_rows(folder, "clinical_primock57")
        for one in row["human"]["statements"]
        if one["correct"] is not None
    ]


SETS: dict[str, Callable[[Path], list[Labelled]]] = {
    "bank": partial(_drafts, "support_bank"),
    "airline": _airline,
    "mtrag": partial(_drafts, "support_mtrag"),
    "payments": partial(_drafts, "grounding_payments"),
    "summedits": partial(_drafts, "grounding_summedits"),
    "primock57": _primock57,
    "begin": partial(_drafts, "grounding_begin"),
    "sharc": partial(_drafts, "grounding_sharc"),
}
