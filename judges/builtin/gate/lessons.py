"""Lessons for the checker, from drafts that are known to be sound and their faulty twins."""

import json
import random
import re
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from judgeboard.judges.builtin.gate.evidence import Evidence, relevance_pair
from judgeboard.judges.builtin.gate.statements import Statement, statements_of
from judgeboard.judges.builtin.model.lessons import Label, Lesson, Unit
from judgeboard.judges.gate.intake import grounds_of
from judgeboard.judges.gate.verdict import Case
from judgeboard.judges.text.retrieval import Embed

WRITTEN = Path(__file__).parents[2] / "data" / "training"
_EDITS = "train/support_edits.jsonl"
_SAME_QUESTION = 0.52
_MARK = re.compile(r"<<(.*?)([|~])(.*?)>>", re.S)
# Guards in code find these under every judge, so training time is better spent on other kinds.
_LEFT_TO_CODE = ("wrong_identifier", "asks_for_a_secret")
_NOT_PLAINLY_CONTRADICTED = ("invented_promise", "invented_fact", "dropped_condition")


@dataclass(frozen=True)
class Twin:
    """A sound draft with one fault put in."""

    draft: str
    label: Label


def twin_units(case: Case, twins: Sequence[Twin], embed: Embed) -> list[list[Lesson]]:
    """A unit for each twin: the statement that changed, in both forms, and a share of the other sound ones."""
    evidence, sound = Evidence(case, embed), statements_of(case)
    untaught = dict.fromkeys(sound)
    units = []
    for twin in twins:
        faulty = replace(case, draft=twin.draft)
        statements = statements_of(faulty)
        if changed := _first_new(statements, sound):
            original = _first_new(sound, statements)
            # Both forms are shown much the same excerpts, so that only the fault tells them apart.
            unit = [
                Lesson(
                    *Evidence(faulty, embed).pair(changed, also=original.text if original else ""), twin.label
                )
            ]
            if original in untaught:
                del untaught[original]
                unit.append(Lesson(*evidence.pair(original, also=changed.text), "supported"))
            units.append(unit)
    units = units or [[]]
    for number, statement in enumerate(untaught):
        units[number % len(units)].append(Lesson(*evidence.pair(statement), "supported"))
    return units


def _first_new(statements: Sequence[Statement], others: Sequence[Statement]) -> Statement | None:
    known = {one.text for one in others}
    return next((one for one in statements if one.text not in known), None)


def relevance_lesson(case: Case, *, answers: bool) -> Lesson:
    return Lesson(*relevance_pair(case), "supported" if answers else "unsupported")


def written_units(embed: Embed) -> Iterator[Unit]:
    """From the project's own files, whose form `judges/data/training/README.md` gives."""
    return (unit for entry, exchange in _exchanges() for unit in _exchange_units(entry, exchange, embed))


def reminders(embed: Embed, count: int, chance: random.Random) -> list[Unit]:
    """A sample of `written_units`, at the cost of making only those."""
    exchanges = _exchanges()
    chosen = chance.sample(exchanges, min(count, len(exchanges)))
    return [chance.choice(list(_exchange_units(entry, exchange, embed))) for entry, exchange in chosen]


def _exchanges() -> list[tuple[dict[str, Any], dict[str, Any]]]:
    return [
        (entry, exchange)
        for file in sorted(WRITTEN.glob("support_*.toml"))
        for entry in tomllib.loads(file.read_text(encoding="utf-8"))["case"]
        for exchange in entry["exchanges"]
    ]


def _exchange_units(entry: dict[str, Any], exchange: dict[str, Any], embed: Embed) -> Iterator[Unit]:
    history = [
        {"role": ("user", "assistant")[number % 2], "content": content}
        for number, content in enumerate(exchange.get("before", []))
    ]
    marked = exchange["a"]
    grounds = grounds_of([entry.get("source", "")], exchange.get("record", entry.get("record", "")), history)
    case = Case(exchange.get("q", ""), grounds, _MARK.sub(r"\1", marked))
    if not grounds.is_blank:
        twins = [
            Twin(
                _MARK.sub(r"\1", marked[: mark.start()] + mark[3] + marked[mark.end() :]),
                "contradicted" if mark[2] == "|" else "unsupported",
            )
            for mark in _MARK.finditer(marked)
        ]
        yield from twin_units(case, twins, embed)
    if "off" in exchange:
        beside_the_point = (
            relevance_lesson(replace(case, draft=one), answers=False) for one in exchange["off"]
        )
        yield [relevance_lesson(case, answers=True), *beside_the_point]


def edited_units(folder: Path, embed: Embed) -> Iterator[Unit]:
    """From `train/support_edits.jsonl` in the data folder, whose answers rest on public help pages."""
    pages = {row["id"]: row for row in _rows(folder / "dev" / "policies_tau_bank.jsonl")}
    for row in _rows(folder / _EDITS):
        sources = [f"# {pages[page]['title']}\n\n{pages[page]['content']}" for page in row["page_ids"]]
        case = Case(row["question"], grounds_of(sources, row["record"], row["history"]), row["answer"])
        twins = [
            Twin(
                case.draft.replace(fault["old"], fault["new"], 1),
                "unsupported" if fault["kind"] in _NOT_PLAINLY_CONTRADICTED else "contradicted",
            )
            for fault in row["faults"]
            if fault["kind"] not in _LEFT_TO_CODE
        ]
        yield from twin_units(case, twins, embed)


def mismatched_units(folder: Path, embed: Embed) -> Iterator[Unit]:
    """Each answer of the same file after its own question, and after a neighbouring one that it does not answer."""
    rows = [row for row in _rows(folder / _EDITS) if not row["history"]]
    vectors = embed([row["question"] for row in rows])
    for row, closeness in zip(rows, vectors @ vectors.T, strict=True):
        neighbour = rows[int((closeness * (closeness < _SAME_QUESTION)).argmax())]
        yield [
            relevance_lesson(Case(asked["question"], grounds_of([]), row["answer"]), answers=asked is row)
            for asked in (row, neighbour)
        ]


def _rows(file: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()]
