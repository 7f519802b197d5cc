"""The OpenAPI document, made from the routes and their shapes so that it cannot drift from them."""

from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

from pydantic import TypeAdapter

from judgeboard.api.refusals import STATUSES
from judgeboard.api.routes import JSON, KEY_HEADER, OPERATIONS, Operation
from judgeboard.api.shapes import GateCall, Health, Refused
from judgeboard.storage.limits import MAX_NAME_CHARACTERS

_KEY = {
    "name": KEY_HEADER,
    "in": "header",
    "description": "A retry with the same key and body gets the first result, and stores no second record.",
    "schema": {"type": "string", "maxLength": MAX_NAME_CHARACTERS},
}
_RECORD_ID = {"name": "record_id", "in": "path", "required": True, "schema": {"type": "string"}}


def document() -> dict[str, Any]:
    shapes = dict.fromkeys(
        [Refused, *(shape for one in OPERATIONS for shape in (one.body, one.returns) if shape)]
    )
    references, definitions = TypeAdapter.json_schemas(
        [(shape, "validation", TypeAdapter(shape)) for shape in shapes],
        ref_template="#/components/schemas/{model}",
    )
    contents = {shape: {"content": {JSON: {"schema": references[shape, "validation"]}}} for shape in shapes}
    return {
        "openapi": "3.1.0",
        "info": {"title": "Judgeboard gate", "version": version("judgeboard")},
        "paths": {one.path: {one.method.lower(): _described(one, contents)} for one in OPERATIONS},
        "components": {
            "schemas": definitions["$defs"],
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _described(operation: Operation, contents: Mapping[type, dict[str, Any]]) -> dict[str, Any]:
    queries = operation.query.model_json_schema()["properties"] if operation.query else {}
    parameters = [{"name": name, "in": "query", "schema": schema} for name, schema in queries.items()]
    returned = contents[operation.returns] if operation.returns else {"content": {"text/plain": {}}}
    codes = ", ".join(f"{status} {code}" for code, status in STATUSES.items())
    responses = {
        "200": {"description": "Done.", **returned},
        "default": {"description": f"Refused: {codes}. A 503 has Retry-After.", **contents[Refused]},
    }
    if operation.returns is Health:
        responses["503"] = {"description": "Not ready.", **returned}
    return {
        "operationId": operation.handle.__name__,
        "description": " ".join((operation.handle.__doc__ or "").split()),
        "security": [{"token": []}] * operation.needs_token,
        "parameters": [_RECORD_ID] * ("{" in operation.path)
        + [_KEY] * (operation.body is GateCall)
        + parameters,
        **({"requestBody": {"required": True, **contents[operation.body]}} if operation.body else {}),
        "responses": responses,
    }
