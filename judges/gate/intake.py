"""Reading a caller's sources, record and conversation, in the shapes that people really pass them."""

import ast
import json
import math
import warnings
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from judgeboard.storage.errors import InputError
from judgeboard.storage.limits import MAX_SOURCE_CHARACTERS, checked_text, parse_json
from judgeboard.storage.payments.grounds import Grounds, Source, Turn

MAX_SOURCES = 1000
_TEXT_KEYS = ("text", "page_content")
_FLAGS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False, "": False}
_UNHEARD_ROLES = ("system", "developer", "tool", "function")


def grounds_of(context: Any, transaction: Any = None, history: Any = None) -> Grounds:
    """Each argument is a Python value, or the same saved as JSON in a cell. Raises InputError."""
    if isinstance(context, str) and transaction is None:  # INTERIM
        context, _, transaction = context.partition("\n\nTransaction:\n")
    sources = tuple(source for source in _sources(context) if source.text.strip())
    if len(sources) > MAX_SOURCES:
        raise InputError(f"The context has {len(sources):,} sources; the limit is {MAX_SOURCES:,}.")
    record = "" if _is_empty(_decoded(transaction)) else _as_text(transaction, "The transaction")
    grounds = Grounds(sources, record, tuple(_turns(history)))
    checked_text(grounds.text, "The context", MAX_SOURCE_CHARACTERS)
    checked_text("".join(turn.content for turn in grounds.history), "The history", MAX_SOURCE_CHARACTERS)
    return grounds


def is_missing(value: Any) -> bool:
    """pandas gives NaN for an empty cell."""
    return value is None or (isinstance(value, float) and math.isnan(value))


def _is_empty(value: Any) -> bool:
    return is_missing(value) or (isinstance(value, list | tuple | Mapping) and not value)


def _decoded(value: Any) -> Any:
    """The list or object that a cell holds as JSON or as Python prints it. Other text stays text."""
    if not isinstance(value, str) or len(value) > MAX_SOURCE_CHARACTERS:
        return value
    text = value.strip()
    if text in ("NaN", "nan", "null"):
        return None
    if text[:1] + text[-1:] in ("[]", "{}"):
        with suppress(InputError):
            return parse_json(text, "The text")
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            with warnings.catch_warnings(action="ignore"):
                printed = ast.literal_eval(text)
            if isinstance(printed, list | dict):
                return printed
    return value


def _as_text(value: Any, what: str) -> str:
    if isinstance(value, bytes):
        raise InputError(f"{what} must be text or JSON, not bytes.")
    if not isinstance(value, str):
        try:
            # Dates and decimals come straight from a database.
            value = json.dumps(value, ensure_ascii=False, indent=1, default=str)
        except (TypeError, ValueError, RecursionError) as error:
            raise InputError(f"{what} cannot be written as JSON: {error}.") from None
    return checked_text(value, what, MAX_SOURCE_CHARACTERS)


def _sources(context: Any) -> Iterator[Source]:
    decoded = _decoded(context)
    listed = isinstance(decoded, list | tuple)
    for number, item in enumerate(decoded if listed else [decoded], 1):
        what = f"Source {number} of the context" if listed else "The context"
        if isinstance(item, Source):
            item = vars(item)
        if _is_empty(item):
            continue
        if isinstance(item, str):
            yield Source(_as_text(item, what))
        elif isinstance(item, Mapping):
            yield _described_source(item, what)
        elif isinstance(item, list | tuple):
            yield from _sources(item)
        else:
            raise InputError(f"{what} must be text or an object with text, not {type(item).__name__}.")


def _described_source(item: Mapping[Any, Any], what: str) -> Source:
    """An object with no text field is itself the source, as JSON."""
    metadata = item.get("metadata")
    described = (*(metadata.items() if isinstance(metadata, Mapping) else ()), *item.items())
    fields = {str(key).lower(): "" if is_missing(value) else value for key, value in described}
    internal = _FLAGS.get(str(fields.get("internal", "")).strip().lower())
    if internal is None:
        raise InputError(f"{what}: internal must be true or false.")
    text = next((fields[key] for key in _TEXT_KEYS if key in fields), dict(item))
    title, version = (
        " ".join(checked_text(str(fields.get(key, "")), f"{what}: the {key}", 1000).split())
        for key in ("title", "version")
    )
    return Source(_as_text(text, what), title, version, internal)


def _turns(history: Any) -> Iterator[Turn]:
    """What the customer and the assistant said. System prompts and tool calls are neither."""
    messages = _decoded(history)
    if _is_empty(messages) or (isinstance(messages, str) and not messages.strip()):
        return
    if not isinstance(messages, list | tuple):
        raise InputError('The history must be a list of messages, each with a "role" and a "content".')
    for number, message in enumerate(messages, 1):
        what = f"Message {number} of the history"
        if isinstance(message, Turn):
            message = vars(message)
        role = str(message.get("role", "")).lower() if isinstance(message, Mapping) else ""
        if role in _UNHEARD_ROLES:
            continue
        if role not in ("user", "assistant"):
            raise InputError(f'{what} needs a "role" of user, assistant, system or tool.')
        if content := _spoken(message.get("content"), what).strip():
            yield Turn("user" if role == "user" else "assistant", content)


def _spoken(content: Any, what: str) -> str:
    if isinstance(content, list):
        return "\n".join(
            _spoken(part.get("text") if isinstance(part, Mapping) else part, what) for part in content
        )
    return "" if is_missing(content) else checked_text(content, what)
