"""Lessons from a real agent's replies. The conversations are public data, and only our labels are shipped."""

import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from judgeboard.judges.builtin.gate.evidence import Evidence
from judgeboard.judges.builtin.gate.lessons import (
    WRITTEN,
    Twin,
    is_among,
    read_rows,
    relevance_lesson,
    twin_units,
)
from judgeboard.judges.builtin.gate.statements import statements_of
from judgeboard.judges.builtin.model.lessons import Lesson, Unit
from judgeboard.judges.gate.conversations import exchanges
from judgeboard.judges.gate.intake import grounds_of
from judgeboard.judges.gate.verdict import Case
from judgeboard.judges.text.retrieval import Embed


def agent_units(folder: Path, embed: Embed) -> Iterator[Unit]:
    conversations = {row["id"]: row for row in read_rows(folder / "dev" / "support_tau_airline.jsonl")}
    for number, labels in enumerate(
        tomllib.loads((WRITTEN / "airline_edits.toml").read_text("utf-8"))["reply"]
    ):
        messages = conversations[labels["conversation"]]["messages"][: labels["message"] + 1]
        case, wrong = _last_reply(messages, names_tools=bool(number % 2)), labels.get("wrong", [])
        twins = [Twin(case.draft.replace(old, new, 1), label) for old, new, label in labels.get("faults", [])]
        yield from twin_units(case, twins, embed, wrong + labels.get("unsure", []))
        faulty = (one for one in statements_of(case) if is_among(one, wrong, case))
        yield [
            relevance_lesson(case, answers=True),
            *(Lesson(*Evidence(case, embed).pair(one), "unsupported") for one in faulty),
        ]


def _last_reply(messages: list[dict[str, Any]], *, names_tools: bool) -> Case:
    *_, last = exchanges(messages)
    results = [one if names_tools else next(iter(one.values())) for one in last.tool_results]
    return Case(last.question, grounds_of(last.sources, results or "", last.history), last.reply or "")
