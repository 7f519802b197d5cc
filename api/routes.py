"""What each route does. A function's docstring is its description in the OpenAPI document."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from pydantic import BaseModel, TypeAdapter
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from judgeboard.api import cases, shapes
from judgeboard.api.bodies import enquiry_in_body, parsed, read_body, validated
from judgeboard.api.service import Service
from judgeboard.judges.gate import desk
from judgeboard.judges.gate.result import GateResult
from judgeboard.storage.database import open_database
from judgeboard.storage.limits import checked_name
from judgeboard.storage.payments.actions import Action

JSON = "application/json"
KEY_HEADER = "Idempotency-Key"
_QUICK_TO_READ_CHARACTERS = 30_000


@dataclass(frozen=True)
class Operation:
    method: str
    path: str
    handle: Callable[[Service, Request], Awaitable[Response]]
    returns: type | None
    """None for plain text."""
    body: type[BaseModel] | None = None
    query: type[BaseModel] | None = None
    needs_token: bool = True


async def gate(service: Service, request: Request) -> Response:
    """Judge a draft, rewrite it once if it is wrong, and store the trail. Send the customer `answer`,
    whatever the outcome. A judge's failure is a 200 with the outcome `escalated`."""
    key, body = request.headers.get(KEY_HEADER), await read_body(request)
    key = None if key is None else checked_name(key, f"The {KEY_HEADER}")
    is_quick = len(body) < _QUICK_TO_READ_CHARACTERS
    enquiry = enquiry_in_body(body) if is_quick else await run_in_threadpool(enquiry_in_body, body)
    hangs_up = asyncio.ensure_future(request.receive())  # After the body, that is the only message left.
    try:
        answered = await service.answer(enquiry, key, hangs_up.done)
    finally:
        hangs_up.cancel()
    headers = {"Idempotent-Replayed": "true"} if answered.is_repeat else None
    return Response(answered.record.result, headers=headers, media_type=JSON)


async def list_inbox(service: Service, request: Request) -> Response:
    """The escalated cases that wait for a person, oldest first."""
    query = validated(dict(request.query_params), shapes.InboxQuery)
    return await _json_from(lambda: cases.inbox_page(query))


async def read_record(service: Service, request: Request) -> Response:
    """One case in full, with everything that has been done about it."""
    return await _json_from(lambda: cases.whole_case(_id(request)))


async def check_answer(service: Service, request: Request) -> Response:
    """Judge a person's answer to a case, with no rewrite. The verdict is in `evaluation`."""
    answer = parsed(await read_body(request), shapes.Check).answer
    result = await service.with_judge(
        lambda gate: desk.check_answer(open_database(), gate, _id(request), answer)
    )
    service.metrics.count_spending(result)
    return Response(result.to_json(), media_type=JSON)


async def close_case(service: Service, request: Request) -> Response:
    """Record the answer that a person has sent, and take the case out of the inbox. Safe to repeat."""
    closing = parsed(await read_body(request), shapes.Closing)
    return await _json_from(lambda: desk.close_case(open_database(), _id(request), **dict(closing)))


async def give_feedback(service: Service, request: Request) -> Response:
    """Mark a verdict as right or wrong. The latest mark counts, as a label for calibration."""
    feedback = parsed(await read_body(request), shapes.Feedback)
    return await _json_from(lambda: desk.mark_verdict(open_database(), _id(request), **dict(feedback)))


async def health(service: Service, request: Request) -> Response:
    """200 if the model and the database are ready, and the same body with 503 if not."""
    checks = (service.readiness.model_problem, service.readiness.database_problem)
    model, database = await asyncio.gather(*map(run_in_threadpool, checks))
    problems = [problem for problem in (model, database) if problem]
    shown = problems if request.state.has_token else []
    found = shapes.Health("not_ready" if problems else "ready", not model, not database, shown)
    return Response(_encoded(found), 503 if problems else 200, media_type=JSON)


async def metrics(service: Service, request: Request) -> Response:
    """Outcomes, errors, latency, cost and the inbox's depth, as Prometheus text."""
    return Response(await run_in_threadpool(service.metrics.text), media_type=CONTENT_TYPE_PLAIN_0_0_4)


OPERATIONS = (
    Operation("POST", "/v1/gate", gate, GateResult, shapes.GateCall),
    Operation("GET", "/v1/inbox", list_inbox, shapes.InboxPage, query=shapes.InboxQuery),
    Operation("POST", "/v1/inbox/{record_id}/check", check_answer, GateResult, shapes.Check),
    Operation("POST", "/v1/inbox/{record_id}/close", close_case, Action, shapes.Closing),
    Operation("GET", "/v1/records/{record_id}", read_record, shapes.WholeCase),
    Operation("POST", "/v1/records/{record_id}/feedback", give_feedback, Action, shapes.Feedback),
    Operation("GET", "/health", health, shapes.Health, needs_token=False),
    Operation("GET", "/metrics", metrics, None),
)


def _id(request: Request) -> str:
    return str(request.path_params["record_id"])


async def _json_from(work: Callable[[], object]) -> Response:
    return Response(await run_in_threadpool(lambda: _encoded(work())), media_type=JSON)


def _encoded(value: Any) -> bytes:
    return _adapter(value.__class__).dump_json(value)


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
