"""Which column holds which part of a case, in our own files and in those of other evaluation tools."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from judgeboard.storage.errors import InputError
from judgeboard.storage.limits import MAX_FILE_BYTES
from judgeboard.storage.tables import Row, column_key
from judgeboard.storage.typed_json import read_cell, write_typed

Layout = Mapping[str, tuple[str, ...]]
"""For each field, its columns in order of preference. Dots lead into a column's JSON."""

OURS: Layout = {
    "question": ("question",),
    "context": ("context", "policy"),
    "answer": ("answer", "draft", "response"),
}
_LAYOUTS: dict[str, Layout] = {
    "Judgeboard": OURS,
    "Ragas": {"question": ("user_input",), "context": ("retrieved_contexts",), "answer": ("response",)},
    "older Ragas": {"question": ("question",), "context": ("contexts",), "answer": ("answer",)},
    "DeepEval": {
        "question": ("input",),
        "context": ("retrieval_context", "context"),
        "answer": ("actual_output",),
    },
    "Azure": {"question": ("query",), "context": ("context",), "answer": ("response",)},
    "Azure results": {
        "question": ("inputs.query",),
        "context": ("inputs.context", "outputs.context"),
        "answer": ("inputs.response", "outputs.response"),
    },
    "Azure items": {
        "question": ("item.query",),
        "context": ("item.context",),
        "answer": ("item.response", "sample.output_text"),
    },
    # These have no place for a source, but for the reference answer or the prompt itself.
    "Bedrock": {
        "question": ("prompt",),
        "context": ("referenceResponse", "prompt"),
        "answer": ("modelResponses.0.response",),
    },
    "Bedrock results": {
        "question": ("inputRecord.prompt",),
        "context": ("inputRecord.referenceResponse", "inputRecord.prompt"),
        "answer": ("modelResponses.0.response",),
    },
}
_MIXABLE = [layout for name, layout in _LAYOUTS.items() if not name.startswith("Bedrock")]
_CONVERSATIONS = ("messages", "conversation", "turns", "conversationTurns", "inputs.conversation")
_PLAIN_FIELDS = ("transaction", "history", "id", "customer", "deadline", "label")
FIELDS = ("question", "context", "answer", "messages", *_PLAIN_FIELDS)


@dataclass(frozen=True)
class ColumnChoice:
    """What the user says about a file whose layout is not a known one."""

    columns: Mapping[str, str | None] = field(default_factory=dict)
    """The heading for any of `FIELDS`, or None to leave that field out."""
    pass_label: str | None = None
    sheet: str | None = None


def any_column(name: str, choice: ColumnChoice) -> list[str]:
    """Every heading under which the field may be found."""
    if name in choice.columns:
        paths = list(filter(None, [choice.columns[name]]))
    elif name == "messages":
        paths = list(_CONVERSATIONS)
    else:
        paths = [path for layout in _LAYOUTS.values() for path in layout.get(name, (name,))]
    return list(dict.fromkeys(heading for path in paths for heading in (path, path.partition(".")[0])))


def columns_of(row: Row, choice: ColumnChoice) -> dict[str, str]:
    """The column that each field is taken from. A row is read in the layout of which it has the most."""
    keys = set(map(column_key, row.headings))

    def has(path: str) -> bool:
        top = column_key(path.partition(".")[0])
        return column_key(path) in keys or (top in keys and cell_at(row, path) is not None)

    def first(*paths: str) -> str | None:
        present = [path for path in paths if has(path)]
        if len(present) > 1:
            return next((path for path in present if cell_at(row, path)), present[0])
        return next(iter(present), None)

    fitting = [layout for layout in _LAYOUTS.values() if layout in _MIXABLE or first(*layout["answer"])]
    best = max(fitting, key=lambda layout: sum(any(map(has, paths)) for paths in layout.values()))
    found = {
        name: next(filter(None, (first(*layout[name]) for layout in (best, *_MIXABLE))), None)
        for name in OURS
    }
    if found["question"] == found["context"]:
        found["question"] = None
    if not found["question"]:
        found["messages"] = first(*_CONVERSATIONS)
    found |= {name: first(name) for name in _PLAIN_FIELDS}
    claimed = {column_key(heading) for heading in choice.columns.values() if heading}
    unclaimed = {name: path for name, path in found.items() if path and column_key(path) not in claimed}
    return {name: path for name, path in (unclaimed | dict(choice.columns)).items() if path}


def cell_at(row: Row, path: str) -> str | None:
    top, _, rest = path.partition(".")
    if not rest or column_key(path) in row.cells:
        return row.get(path, limit=MAX_FILE_BYTES)
    value: Any = read_cell(row.get(top, limit=MAX_FILE_BYTES) or "")
    for step in rest.split("."):
        members = dict(enumerate(value)) if isinstance(value, list) else value
        if not isinstance(members, dict):
            return None
        value = next(
            (item for key, item in members.items() if column_key(str(key)) == column_key(step)), None
        )
    return None if value is None else str(value).strip() if isinstance(value, str) else write_typed(value)


def sources_in(cell: str, column: str) -> Any:
    value = read_cell(cell)
    # DeepEval saves a list in CSV with bars between its items. A Markdown table has a rule under its header.
    if (
        column_key(column) == "retrievalcontext"
        and isinstance(value, str)
        and not re.search(r"\|\s*:?--", value)
    ):
        return re.split(r"(?<=\S)\|(?=\S)", value)
    return value


def refuse_unread_drafts(unread: list[str], where: str) -> None:
    """With no draft, one is generated and delivered. That must not happen because a column has another name."""
    for heading in unread:
        key = column_key(heading)
        written = re.search(r"answer|respon|repl[yi]|output|completion|generat|predict|draft|assistant", key)
        other = re.search(
            r"expect|reference|final|truth|gold|ideal|(time|ms|id|date|tokens|count|model)$", key
        )
        if written and not other:
            raise InputError(
                f'{where}: the column "{heading[:40]}" may hold the drafts. Choose it with --answer-column, '
                "or say --answer-column none to have new drafts written."
            )
