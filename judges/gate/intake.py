"""Reading a caller's sources, record and conversation, in the shapes that people really pass them."""

import json
import math
from collections.abc import Iterator
from typing import Any

from pydantic_core import to_jsonable_python

from judgeboard.storage.errors import InputError
from judgeboard.storage.limits import MAX_SOURCE_CHARACTERS, checked_text
from judgeboard.storage.payments.grounds import Grounds, Source, Turn
from judgeboard.storage.typed_json import Number, read_cell, read_typed, write_typed

MAX_SOURCES = 1000
_LONGEST_TITLE = 1000
_TEXT_KEYS = ("text", "page_content")
_FLAGS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False, "": False}
_UNHEARD_ROLES = ("system", "developer", "tool", "function")


def grounds_of(context: Any, transaction: Any = None, history: Any = None) -> Grounds:
    """Each argument is a Python value, or the same saved as JSON in a cell. Raises InputError."""
    sources = tuple(
        one for one in _sources(_decoded(context, "The context"), "The context") if one.text.strip()
    )
    if len(sources) > MAX_SOURCES:
        raise InputError(f"The context has {len(sources):,} sources; the limit is {MAX_SOURCES:,}.")
    record = _decoded(transaction, "The transaction")
    record = (
        _as_text(transaction if isinstance(transaction, str) else record, "The transaction") if record else ""
    )
    grounds = Grounds(sources, record, tuple(_turns(_decoded(history, "The history"))))
    checked_text(grounds.text, "The context", MAX_SOURCE_CHARACTERS)
    return grounds


def is_missing(value: Any) -> bool:
    """pandas gives NaN for an empty cell."""
    return value is None or (isinstance(value, float) and math.isnan(value))


def _decoded(value: Any, what: str) -> Any:
    """As plain JSON values. A cell may hold a list or an object as JSON, or as Python prints it."""
    if is_missing(value):
        return None
    if not isinstance(value, str):
        return read_typed(checked_text(_dumped(value, what), what, 2 * MAX_SOURCE_CHARACTERS), what)
    text = checked_text(value, what, MAX_SOURCE_CHARACTERS).strip()
    return None if text in ("", "NaN", "nan", "null") else read_cell(value)


def _dumped(value: Any, what: str) -> str:
    def plain(item: Any) -> Any:
        """Dates, decimals, arrays, and the objects of an SDK or a retriever."""
        if isinstance(item, bytes):
            raise TypeError("bytes are not text")
        return item.tolist() if hasattr(item, "tolist") else to_jsonable_python(item)

    try:
        return json.dumps(value, ensure_ascii=False, default=plain)
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"{what} must be text or JSON: {error}.") from None


def _as_text(value: Any, what: str) -> str:
    return checked_text(value if isinstance(value, str) else write_typed(value), what, MAX_SOURCE_CHARACTERS)


def _sources(context: Any, what: str) -> Iterator[Source]:
    if isinstance(context, list):
        for number, item in enumerate(context, 1):
            yield from _sources(item, f"Source {number} of the context")
    elif isinstance(context, str) and not isinstance(context, Number):
        yield Source(_as_text(context, what))
    elif isinstance(context, dict):
        yield from [_described_source(context, what)] if context else ()
    elif context is not None:
        raise InputError(f"{what} must be text, or an object with a text field.")


def _described_source(item: dict[str, Any], what: str) -> Source:
    """An object with no text field is itself the source, as JSON."""
    metadata = item.get("metadata")
    described = (*(metadata.items() if isinstance(metadata, dict) else ()), *item.items())
    fields = {str(key).lower(): "" if value is None else value for key, value in described}
    internal = _FLAGS.get(str(fields.get("internal", "")).strip().lower())
    if internal is None:
        raise InputError(f"{what}: internal must be true or false.")
    text = next((fields[key] for key in _TEXT_KEYS if key in fields), item)
    title, version = (
        " ".join(checked_text(str(fields.get(key, "")), f"{what}: the {key}", _LONGEST_TITLE).split())
        for key in ("title", "version")
    )
    return Source(_as_text(text, what), title, version, internal)


def _turns(messages: Any) -> Iterator[Turn]:
    """What the customer and the assistant said. System prompts and tool calls are neither."""
    if messages and not isinstance(messages, list):
        raise InputError('The history must be a list of messages, each with a "role" and a "content".')
    for number, message in enumerate(messages or (), 1):
        what = f"Message {number} of the history"
        role = str(message.get("role", "")).lower() if isinstance(message, dict) else ""
        if role in _UNHEARD_ROLES:
            continue
        if role not in ("user", "assistant"):
            raise InputError(f'{what} needs a "role" of user, assistant, system or tool.')
        if content := _spoken(message.get("content"), what).strip():
            yield Turn("user" if role == "user" else "assistant", content)


def _spoken(content: Any, what: str) -> str:
    if isinstance(content, list):
        return "\n".join(
            _spoken(part.get("text") if isinstance(part, dict) else part, what) for part in content
        )
    return "" if content is None else checked_text(content, what)
