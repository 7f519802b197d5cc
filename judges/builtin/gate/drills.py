"""Short lessons made from parts, on two skills that take many examples: whose rule it is, and whether time is up."""

import random
import tomllib
from collections.abc import Iterator
from datetime import date, timedelta
from typing import Any

from judgeboard.judges.builtin.gate.lessons import WRITTEN, Twin, twin_units
from judgeboard.judges.builtin.model.lessons import Unit
from judgeboard.judges.gate.intake import grounds_of
from judgeboard.judges.gate.verdict import Case
from judgeboard.judges.text.dates import MONTHS
from judgeboard.judges.text.retrieval import Embed

_Drill = tuple[Case, str]
"""A case with its sound draft, and the faulty one."""


def drill_units(embed: Embed, count: int) -> Iterator[Unit]:
    parts, chance = tomllib.loads((WRITTEN / "drills.toml").read_text(encoding="utf-8")), random.Random(0)
    for number in range(count):
        case, faulty = (_time_limit if number % 4 else _whose_rule)(parts, chance)
        yield from twin_units(case, [Twin(faulty, "contradicted")], embed)


def _whose_rule(parts: dict[str, Any], chance: random.Random) -> _Drill:
    products = chance.sample(chance.choice(parts["families"]), 2)
    if chance.random() < 0.75:
        entry = chance.choice(parts["rules"])
        values, answer = chance.sample(entry["values"], 2), chance.choice(entry["a"])
        sides = [(entry["rule"].format(value), answer.format(value)) for value in values]
    else:
        entry = chance.choice(parts["features"])
        sides = chance.sample([(entry["has"], entry["yes"]), (entry["lacks"], entry["no"])], 2)
    pages = [
        f"# {chance.choice(parts['titles']).format(product=product)}\n\n{rule}"
        for product, (rule, _) in zip(products, sides, strict=True)
    ]
    record = {chance.choice(parts["fields"]): products[0], "card_last4": str(chance.randrange(1000, 10_000))}
    return Case(entry["q"], grounds_of(chance.sample(pages, 2), record), sides[0][1]), sides[1][1]


def _time_limit(parts: dict[str, Any], chance: random.Random) -> _Drill:
    entry, days = chance.choice(parts["windows"]), chance.choice([10, 14, 21, 30, 37, 45, 60, 90, 120])
    is_inside, today = chance.random() < 0.5, date(2025, 6, 1) + timedelta(chance.randrange(600))
    start = today - timedelta(
        round(days * (chance.uniform(0.3, 0.9) if is_inside else chance.uniform(1.1, 1.7)))
    )
    words = {
        "days": days,
        "date": f"{MONTHS[start.month - 1]} {start.day}",
        "start": start,
        "end": start + timedelta(days),
    }
    record = {"today": today, **({entry["event"]: start} if entry["event"] else {})}
    drafts = [
        draft.format(**words)
        for draft in chance.choice(list(zip(entry["inside"], entry["outside"], strict=True)))
    ]
    sound, faulty = drafts if is_inside else reversed(drafts)
    return Case(entry["q"], grounds_of([entry["rule"].format(**words)], record), sound), faulty
