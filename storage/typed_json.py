"""JSON whose numbers keep their spelling, so that an amount of 12.50 or a 20-digit id survives."""

import ast
import json
import re
import warnings
from contextlib import suppress
from typing import Any

from judgeboard.storage.errors import InputError
from judgeboard.storage.limits import MAX_SOURCE_CHARACTERS, parse_json

_STRING = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_NUMPY_ARRAY = re.compile(rf"\[(?:(?:{_STRING})\s*+)+\]", re.DOTALL)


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


def read_cell(cell: str) -> Any:
    """The list or object that a cell holds as JSON, or as Python or NumPy prints it. Other text stays text."""
    text = cell.strip()
    if text[:1] + text[-1:] not in ("[]", "{}") or len(text) > MAX_SOURCE_CHARACTERS:
        return cell
    with suppress(InputError):
        return read_typed(text, "The cell")
    if _NUMPY_ARRAY.fullmatch(text):  # It has no commas, so Python would join its strings into one.
        text = f"[{','.join(re.findall(_STRING, text, re.DOTALL))}]"
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        with warnings.catch_warnings(action="ignore"):
            printed = ast.literal_eval(text)
        if isinstance(printed, list | dict):
            return printed
    return cell


def write_typed(value: Any, margin: str = "\n") -> str:
    """Laid out as `json.dumps` does with an indent of 1."""
    inner = margin + " "
    if isinstance(value, Number):
        return str(value)
    if isinstance(value, dict) and value:
        members = (
            f"{inner}{write_typed(str(key))}: {write_typed(item, inner)}" for key, item in value.items()
        )
        return "{" + ",".join(members) + margin + "}"
    if isinstance(value, list) and value:
        return "[" + ",".join(inner + write_typed(item, inner) for item in value) + margin + "]"
    return json.dumps(value, ensure_ascii=False, default=str)
