"""Reading any source, record or draft into passages, once."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from typing import Any

from judgeboard.judges.deadline import check_deadline
from judgeboard.judges.text.markup import read_markup
from judgeboard.judges.text.passages import Document, Passage
from judgeboard.judges.text.recent import recent
from judgeboard.judges.text.traced import Traced
from judgeboard.storage.errors import InputError
from judgeboard.storage.limits import parse_json

_SCALAR = re.compile(r'"(?:[^"\\]++|\\.)*+"|[^\s,:\[\]{}"]+', re.S)
_STRING_PART = re.compile(r"[^\\]+|\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.", re.S)
_MAY_HAVE_PARTS = re.compile(r"[\n<*\[{]|[.!?] ")
_PAIRS = json.JSONDecoder(object_pairs_hook=tuple, parse_int=str, parse_float=str, strict=False)
_LONGEST_KEY = 80


@recent
def read_document(text: str) -> Document:
    """JSON and JSON Lines are read by their fields, and anything else as Markdown that may hold HTML."""
    values = _json_values(text)
    if values is None:
        return read_markup(text)
    fields = _Fields(text)
    passages = (passage for value in values for passage in fields.of(value, (), next(fields.groups)))
    return Document(tuple(passages), is_json=True)


def _json_values(text: str) -> list[Any] | None:
    if not text.lstrip().startswith(("{", "[")):
        return None
    for parts in ([text], [line for line in text.split("\n") if line.strip()]):
        try:
            for part in parts:
                parse_json(part, "The text", numbers_as_typed=True)
        except InputError:
            continue
        return [_PAIRS.decode(part) for part in parts]
    return None


class _Fields:
    """The parser gives no offsets, but keys and values stand in the text in the order that it gives them."""

    def __init__(self, text: str) -> None:
        self._scalars = _SCALAR.finditer(text)
        self.groups = count()

    def of(self, value: Any, path: tuple[str, ...], group: int) -> Iterator[Passage]:
        if isinstance(value, tuple):
            group = next(self.groups)
            for key, child in value:
                next(self._scalars)
                yield from self.of(child, (*path, _key_words(key)), group)
        elif isinstance(value, list):
            for number, child in enumerate(value, 1):
                numbered = path and len(value) > 1 and isinstance(child, tuple | list)
                yield from self.of(child, (*path[:-1], f"{path[-1]} {number}") if numbered else path, group)
        else:
            yield from self._scalar(_unescaped(next(self._scalars)), " > ".join(path), group)

    def _scalar(self, traced: Traced, label: str, group: int) -> Iterator[Passage]:
        check_deadline()
        text = traced.text
        if not _MAY_HAVE_PARTS.search(text):
            if text.strip():
                yield Passage(
                    traced.original((0, len(text))), text, traced, "field", label=label, group=group
                )
            return
        # A tool's result is often a page, or more JSON, inside a string.
        inner = read_document(text)
        groups: dict[int, int] = {}
        for passage in inner.passages:
            yield replace(
                passage,
                span=traced.original(passage.span),
                trace=passage.trace.within(traced),
                kind="field" if passage.kind == "sentence" else passage.kind,
                label=" > ".join(filter(None, [label, passage.label])),
                group=groups.setdefault(passage.group, next(self.groups)) if inner.is_json else group,
            )


def _key_words(key: str) -> str:
    return re.sub(r"_+|(?<=[a-z])(?=[A-Z])", " ", key[:_LONGEST_KEY]).strip().lower()


def _unescaped(scalar: re.Match[str]) -> Traced:
    if not scalar[0].startswith('"'):
        return Traced.joined([(scalar[0], *scalar.span())])
    parts = _STRING_PART.finditer(scalar.string, scalar.start() + 1, scalar.end() - 1)
    return Traced.joined(
        (_character(part[0]) if part[0][0] == "\\" else part[0], *part.span()) for part in parts
    )


def _character(escape: str) -> str:
    return str(json.loads(f'"{escape}"')).encode(errors="replace").decode()
