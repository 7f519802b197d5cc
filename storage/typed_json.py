"""JSON whose numbers keep their spelling, so that an amount of 12.50 or a 20-digit id survives."""

import json
from typing import Any

from judgeboard.storage.limits import parse_json


class Number(str):
    """A JSON number, as it was written."""


def read_typed(text: str, where: str) -> Any:
    """NaN, which pandas writes for an empty cell, reads as null. Raises InputError."""
    parse_json(text, where)
    return json.loads(
        text,
        parse_int=Number,
        parse_float=Number,
        parse_constant=lambda name: None if name == "NaN" else name,
        strict=False,
    )


def write_typed(value: Any, margin: str = "\n") -> str:
    """Laid out as `json.dumps` does with an indent of 1."""
    inner = margin + " "
    if isinstance(value, Number):
        return str(value)
    if isinstance(value, dict) and value:
        members = (f"{inner}{write_typed(key)}: {write_typed(item, inner)}" for key, item in value.items())
        return "{" + ",".join(members) + margin + "}"
    if isinstance(value, list) and value:
        return "[" + ",".join(inner + write_typed(item, inner) for item in value) + margin + "]"
    return json.dumps(value, ensure_ascii=False)
