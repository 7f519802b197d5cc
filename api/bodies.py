"""Reading a request's body, within limits."""

import asyncio
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from starlette.requests import Request

from judgeboard.api.refusals import Refusal
from judgeboard.api.shapes import GateCall
from judgeboard.judges.gate.enquiry import Enquiry
from judgeboard.storage.errors import InputError
from judgeboard.storage.limits import parse_json
from judgeboard.storage.typed_json import read_typed, write_typed

Shape = TypeVar("Shape", bound=BaseModel)

MAX_BODY_BYTES = 4_000_000
BODY_SECONDS = 30
_MOST_FAULTS_NAMED = 5


async def read_body(request: Request) -> str:
    body = bytearray()
    _within_limit(int(request.headers.get("content-length", 0)))
    try:
        async with asyncio.timeout(BODY_SECONDS):
            async for chunk in request.stream():
                body += chunk
                _within_limit(len(body))
        return body.decode("utf-8-sig")
    except TimeoutError:
        raise Refusal("slow_body", f"The body did not arrive within {BODY_SECONDS} seconds.") from None
    except UnicodeDecodeError:
        raise Refusal("bad_json", "The body must be JSON in UTF-8, and not compressed.") from None


def _within_limit(size: int) -> None:
    if size > MAX_BODY_BYTES:
        raise Refusal("too_large", f"The body is over the limit of {MAX_BODY_BYTES // 1_000_000} MB.")


def parsed(text: str, shape: type[Shape]) -> Shape:
    try:
        fields = parse_json(text, "The body")
    except InputError as error:
        raise Refusal("bad_json", str(error)) from None
    if not isinstance(fields, dict):
        raise InputError("The body must be a JSON object.")
    return validated(fields, shape)


def validated(fields: dict[str, Any], shape: type[Shape]) -> Shape:
    try:
        return shape.model_validate(fields)
    except ValidationError as error:
        faults: dict[str, str] = {}
        for fault in error.errors(include_input=False):
            name = str(next(iter(fault["loc"]), "A field"))[:40]
            faults.setdefault(name, _fault(name, fault["type"], fault["msg"], shape))
        raise InputError(" ".join(list(faults.values())[:_MOST_FAULTS_NAMED])) from None


def _fault(name: str, kind: str, message: str, shape: type[BaseModel]) -> str:
    if kind != "extra_forbidden":
        return f"{name}: {message}."
    if name in ("judge", "generator"):
        return f"The {name} is set by the operator, and cannot be chosen in a call."
    return f"{name} is not a field. The fields are {', '.join(shape.model_fields)}."


def enquiry_in_body(text: str) -> Enquiry:
    arguments = dict(parsed(text, GateCall))
    if nested := [name for name in ("context", "transaction") if isinstance(arguments[name], list | dict)]:
        as_typed = read_typed(text, "The body")  # So that 12.50 is not judged as 12.5.
        arguments |= {name: write_typed(as_typed[name]) for name in nested}
    return Enquiry.checked(**arguments)
