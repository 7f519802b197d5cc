"""Labelled drafts from an airline agent's unlabelled conversations."""

import json
import random
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from judgeboard.judges.gate.intake import grounds_of
from judgeboard.judges.gate.verdict import Case

_MOST_WORDS = 110
_OPPOSITES = {
    "business": "economy",
    "one-way": "round-trip",
    "round trip": "one way",
    "gift card": "travel certificate",
    "credit card": "gift card",
    "cannot be": "can be",
    "not eligible": "eligible",
    "does not have": "has",
}
_INVENTIONS = (
    "You will also have lounge access on the day of travel.",
    "As a courtesy, your seat selection fees will be waived.",
    "A meal voucher will be waiting for you at the gate.",
)


def agent_reply(name: str, messages: list[dict[str, Any]]) -> Case | None:
    """A reply that directly follows a tool's result, with the policy and every result so far as its grounds."""
    places = [
        place
        for place, message in enumerate(messages)
        if message["role"] == "assistant"
        and messages[place - 1]["role"] == "tool"
        and 0 < len((message["content"] or "").split()) <= _MOST_WORDS
    ]
    if not places:
        return None
    place = random.Random(name).choice(places)
    asked = max(number for number in range(place) if messages[number]["role"] == "user")
    results = [
        _parsed(one["content"]) for one in messages[:place] if one["role"] == "tool" and one["content"]
    ]
    grounds = grounds_of([messages[0]["content"]], results, messages[:asked])
    return Case(messages[asked]["content"], grounds, messages[place]["content"])


def _parsed(result: str) -> Any:
    with suppress(ValueError):
        return json.loads(result)
    return result


def with_fault(name: str, case: Case) -> tuple[str, Case]:
    chance = random.Random(name)
    kind, draft = chance.choice(list(_faults(case, chance)))
    return kind, replace(case, draft=draft)


def _faults(case: Case, chance: random.Random) -> Iterator[tuple[str, str]]:
    draft = case.draft
    yield "invented_promise", f"{draft}\n\n{chance.choice(_INVENTIONS)}"
    # Another amount from the same results, so that looking the figure up is not enough.
    amounts = re.findall(r'"(?:price|amount|economy|business)": (\d+)', case.grounds.transaction)
    if others := [amount for amount in amounts if amount not in draft]:
        for said in re.findall(r"\$\d+(?![\d,])", draft)[:1]:
            yield "swapped_amount", draft.replace(said, f"${chance.choice(others)}", 1)
    for day in re.findall(r"May (\d\d)\b", draft)[:1]:
        yield "wrong_date", draft.replace(f"May {day}", f"May {int(day) - 3}", 1)
    for word in [word for word in _OPPOSITES if word in draft.lower()][:1]:
        yield "reversed_detail", re.sub(word, _OPPOSITES[word], draft, count=1, flags=re.I)
