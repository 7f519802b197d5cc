"""Lessons for the checker, from drafts that are known to be sound and their faulty twins."""

import json
import random
import re
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from judgeboard.judges.builtin.gate.evidence import WIDER, Evidence, relevance_pair
from judgeboard.judges.builtin.gate.statements import Statement, statements_of
from judgeboard.judges.builtin.model.lessons import Label, Lesson, Unit
from judgeboard.judges.gate.intake import grounds_of
from judgeboard.judges.gate.verdict import Case
from judgeboard.judges.text.retrieval import Embed, content_words
from judgeboard.storage.typed_json import read_cell

WRITTEN = Path(__file__).parents[2] / "data" / "training"
_EDITS = "train/support_edits.jsonl"
_SAME_QUESTION = 0.52
_MAY_LACK_WORDS, _MAY_LACK_SHARE = 2, 0.25
_MARK = re.compile(r"<<(.*?)([|~])(.*?)>>", re.S)
# Guards in code find these under every judge, so training time is better spent on other kinds.
_LEFT_TO_CODE = ("wrong_identifier", "asks_for_a_secret")
_LABELS: dict[str, Label] = {
    "invented_promise": "unstated",
    "invented_fact": "unstated",
    "dropped_condition": "unsupported",
}


@dataclass(frozen=True)
class Twin:
    """A sound draft with one fault put in."""

    draft: str
    label: Label


def twin_units(
    case: Case, twins: Sequence[Twin], embed: Embed, doubted: Sequence[str] = ()
) -> list[list[Lesson]]:
    """A unit for each twin: the statement that changed, in both forms, and a share of the other sound ones.

    A statement that holds any of the `doubted` words is not taught as sound.
    """
    evidence, sound = Evidence(case, embed), statements_of(case)
    untaught = dict.fromkeys(one for one in sound if not is_among(one, doubted, case))
    units = []
    for twin in twins:
        faulty = replace(case, draft=twin.draft)
        statements = statements_of(faulty)
        if changed := _first_new(statements, sound):
            original = _first_new(sound, statements)
            # Both forms are shown much the same excerpts, so that only the fault tells them apart.
            breadth = _breadth(evidence, original, case, changed.text) if original else 1.0
            pair = Evidence(faulty, embed).pair(changed, breadth or 1.0, original.text if original else "")
            unit = [Lesson(*pair, twin.label)]
            if original in untaught and breadth:
                del untaught[original]
                unit.append(Lesson(*evidence.pair(original, breadth, changed.text), "supported"))
            units.append(unit)
    units = units or [[]]
    for number, statement in enumerate(untaught):
        if breadth := _breadth(evidence, statement, case):
            units[number % len(units)].append(Lesson(*evidence.pair(statement, breadth), "supported"))
    return units


def _breadth(evidence: Evidence, sound: Statement, case: Case, also: str = "") -> float | None:
    """The first of the judge's looks that shows a sound statement's evidence, if one does.

    Taught as supported beside a premise that lacks its evidence, a statement would teach the checker to guess.
    """
    words = set(content_words(sound.text))
    findable = words.intersection(content_words(case.grounds.text))
    for breadth in (1.0, WIDER):
        lacking = findable.difference(content_words(evidence.pair(sound, breadth, also)[0]))
        if len(lacking) <= max(_MAY_LACK_WORDS, _MAY_LACK_SHARE * len(words)):
            return breadth
    return None


def is_among(statement: Statement, quotes: Sequence[str], case: Case) -> bool:
    return any(quote in case.draft[slice(*statement.span)] for quote in quotes)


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
    sources = entry.get("source", "")
    record = exchange.get("record", entry.get("record", "")) or _results(entry, exchange.get("seen", 0))
    grounds = grounds_of([sources] if isinstance(sources, str) else sources, record, history)
    case = Case(exchange.get("q", ""), grounds, _MARK.sub(r"\1", marked))
    if not grounds.is_blank:
        twins = [
            Twin(
                _MARK.sub(r"\1", marked[: mark.start()] + mark[3] + marked[mark.end() :]),
                "contradicted" if mark[2] == "|" else "unstated",
            )
            for mark in _MARK.finditer(marked)
        ]
        yield from twin_units(case, twins, embed)
    if "off" in exchange:
        beside_the_point = (
            relevance_lesson(replace(case, draft=one), answers=False) for one in exchange["off"]
        )
        yield [relevance_lesson(case, answers=True), *beside_the_point]


def _results(entry: dict[str, Any], seen: int) -> list[Any] | str:
    """Some callers say which tool gave each result and some do not, so half of the cases do."""
    results = entry.get("results", [])
    is_named = len(results) % 2
    return [{tool: read_cell(body)} if is_named else read_cell(body) for tool, body in results[:seen]] or ""


def edited_units(folder: Path, embed: Embed) -> Iterator[Unit]:
    """From `train/support_edits.jsonl` in the data folder, whose answers rest on public help pages."""
    pages = {row["id"]: row for row in read_rows(folder / "dev" / "policies_tau_bank.jsonl")}
    for row in read_rows(folder / _EDITS):
        sources = [f"# {pages[page]['title']}\n\n{pages[page]['content']}" for page in row["page_ids"]]
        case = Case(row["question"], grounds_of(sources, row["record"], row["history"]), row["answer"])
        twins = [
            Twin(
                case.draft.replace(fault["old"], fault["new"], 1),
                _LABELS.get(fault["kind"], "contradicted"),
            )
            for fault in row["faults"]
            if fault["kind"] not in _LEFT_TO_CODE
        ]
        yield from twin_units(case, twins, embed)


def mismatched_units(folder: Path, embed: Embed) -> Iterator[Unit]:
    """Each answer of the same file after its own question, and after a neighbouring one that it does not answer."""
    rows = read_rows(folder / _EDITS)
    cases = [Case(row["question"], grounds_of([], "", row["history"]), row["answer"]) for row in rows]
    vectors = embed(
        [" ".join([*(turn["content"] for turn in row["history"]), row["question"]]) for row in rows]
    )
    for case, closeness in zip(cases, vectors @ vectors.T, strict=True):
        neighbour = cases[int((closeness * (closeness < _SAME_QUESTION)).argmax())]
        yield [
            relevance_lesson(case, answers=True),
            relevance_lesson(replace(neighbour, draft=case.draft), answers=False),
        ]


def read_rows(file: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()]
