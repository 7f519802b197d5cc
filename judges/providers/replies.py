"""The shape that a reply must have, and getting it out of what a model really sends."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, ClassVar, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from judgeboard.judges.errors import Cause, JudgeError

_THINKING = re.compile(r"<(think|thinking|reasoning)>.*?(</\1>|\Z)", re.DOTALL)
_OBJECT_START = re.compile(r'\{\s*["}]')
_REFUSAL = re.compile(r"\bI(['’]m| am)? (can['’]?t|cannot|won['’]t|will not|unable|not able|sorry)\b")
TOOL = "reply"
"""The tool that a model is made to call, where that is how a server takes a schema."""


class Shape(BaseModel):
    """Name fields so that evidence sorts before the verdict: some servers order a schema's keys."""

    model_config = ConfigDict(strict=True, frozen=True)
    may_quote: ClassVar[bool] = False
    """True for writing, where copying from the given text is fine. A verdict that copies is an echo."""


S = TypeVar("S", bound=Shape)


@lru_cache(maxsize=64)
def schema_of(shape: type[Shape]) -> dict[str, Any]:
    """A JSON schema with no references, which grammars follow unreliably."""
    schema = shape.model_json_schema()

    def inline(node: dict[str, Any]) -> dict[str, Any]:
        if "$ref" in node:
            return inline(schema["$defs"][node["$ref"].rpartition("/")[2]])
        plain = {key: value for key, value in node.items() if key not in ("$defs", "title", "description")}
        if "items" in node:
            plain["items"] = inline(node["items"])
        if "properties" in node:
            plain["properties"] = {name: inline(field) for name, field in node["properties"].items()}
            plain["additionalProperties"] = False
        return plain

    return inline(schema)


def plain_schema(node: dict[str, Any]) -> dict[str, Any]:
    """With only the keywords that every server takes. Bounds are still checked on the reply."""
    plain: dict[str, Any] = {
        key: node[key] for key in ("type", "required", "additionalProperties") if key in node
    }
    if "enum" in node and node.get("type") == "string":
        plain["enum"] = node["enum"]
    if "items" in node:
        plain["items"] = plain_schema(node["items"])
    if "properties" in node:
        plain["properties"] = {name: plain_schema(field) for name, field in node["properties"].items()}
    return plain


def answer_in(content: Any, reasoning: Any) -> str:
    """Some servers file a constrained reply as reasoning. Real reasoning is prose, and is never the answer."""
    if not isinstance(content, str | None):
        raise TypeError
    if content and content.strip():
        return content
    try:
        return str(reasoning) if isinstance(json.loads(reasoning, strict=False), dict) else ""
    except (TypeError, ValueError, RecursionError):
        return ""


def parse_reply(reply: str, shape: type[S], judged_text: str = "") -> S:
    """The one object in `reply` that has this shape and is not an echo of the judged text."""
    answer = reply.strip()
    if not answer.startswith("{"):
        answer = _THINKING.sub("", answer).rpartition("</think>")[2].strip()
    if not answer:
        raise _bad(
            "The reply holds only reasoning, and no answer." if reply.strip() else "The reply is empty."
        )
    objects = [_unwrapped(found, schema_of(shape)) for found in _objects(answer)]
    if not objects and _REFUSAL.search(answer[:200]):
        raise JudgeError(Cause.REFUSED, "The model refused to answer.")
    own = [found for found in objects if shape.may_quote or not _is_echo(found, judged_text)]
    if not own:
        raise _bad(
            "The reply echoes the judged text."
            if objects
            else "The reply holds no JSON object, so it has no verdict."
        )
    # Every attempt at an answer must be sound: a pass must not win because the fail beside it is malformed.
    names = schema_of(shape)["properties"].keys()
    attempts = [found for found in own if isinstance(found, str) or not names.isdisjoint(found)]
    first, *others = (_shaped(found, shape) for found in attempts or own)
    if any(other != first for other in others):
        raise _bad("The reply gives conflicting answers.")
    return first


def _unwrapped(found: dict[str, Any] | str, schema: dict[str, Any]) -> dict[str, Any] | str:
    """The arguments of a tool call that the model wrote as text, as Llama does, often with every value quoted."""
    if isinstance(found, str) or not schema["properties"].keys().isdisjoint(found):
        return found
    call = found["function"] if isinstance(found.get("function"), dict) else found
    if call.get("name") != TOOL:
        return found
    arguments = _unquoted(call.get("parameters", call.get("arguments")))
    if not isinstance(arguments, dict):
        return "The reply's tool call is broken."
    texts = {name for name, field in schema["properties"].items() if field.get("type") == "string"}
    return {name: value if name in texts else _unquoted(value) for name, value in arguments.items()}


def _unquoted(value: Any) -> Any:
    try:
        return _DECODER.decode(value) if isinstance(value, str) else value
    except (KeyError, ValueError, RecursionError):
        return value


def _is_echo(found: dict[str, Any] | str, judged_text: str) -> bool:
    """Whether every field is in the judged text, however it is nested, ordered, quoted or escaped there."""
    if isinstance(found, str) or not found or next(iter(found)).lower() not in judged_text.lower():
        return False
    letters = _letters(judged_text)
    return all(_letters(json.dumps(field, ensure_ascii=False)) in letters for field in found.items())


def _letters(text: str) -> str:
    return re.sub(r"\\[nrt]|[\W_]", "", text.lower())


def _bad(message: str) -> JudgeError:
    return JudgeError(Cause.BAD_REPLY, message)


def _shaped(found: dict[str, Any] | str, shape: type[S]) -> S:
    """No value is quoted in an error: it may be clinical."""
    if isinstance(found, str):
        raise _bad(found)
    try:
        # Encoding replaces half an emoji, which could be neither stored nor shown.
        return shape.model_validate_json(json.dumps(found, ensure_ascii=False).encode(errors="replace"))
    except ValidationError as error:
        faults = error.errors(include_input=False, include_url=False)
    places = [(".".join(map(str, fault["loc"])), fault) for fault in faults]
    if missing := [place for place, fault in places if fault["type"] == "missing"]:
        raise _bad(f"The reply is missing {', '.join(missing[:5])}{' and more' * (len(missing) > 5)}.")
    place, message = places[0][0], faults[0]["msg"].removeprefix("Value error, ")
    raise _bad(f"The reply's {place} is not allowed: {message}." if place else message)


def _pairs(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(merged := dict(pairs)) < len(pairs):
        raise KeyError  # The last value would hide the first.
    return merged


_DECODER = json.JSONDecoder(strict=False, object_pairs_hook=_pairs)


def _objects(text: str) -> Iterator[dict[str, Any] | str]:
    """Each object in `text`, ending at the first broken one with what is wrong: nothing inside it can be trusted."""
    position = 0
    while start := _OBJECT_START.search(text, position):
        try:
            found, position = _DECODER.raw_decode(text, start.start())
        except (KeyError, ValueError, RecursionError) as error:
            yield (
                "The reply gives one field twice."
                if isinstance(error, KeyError)
                else "The reply's JSON is broken."
            )
            return
        yield found
