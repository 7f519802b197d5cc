"""A server's error reply: what it means, and whether to wait, ask another way or give up."""

import json
import math
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from email.utils import mktime_tz, parsedate_tz
from typing import Any

from judgeboard.judges.errors import Cause, JudgeError
from judgeboard.judges.pacing import Throttled
from judgeboard.judges.providers.dialect import Adapted, Signs
from judgeboard.judges.providers.provider import Request

_CONTEXT = ("context length", "context size", "context window", "context_length", "maximum model length")
_LONG_INPUT = ("too long", "too many input tokens", "input token count")
_BUDGET = (
    "max_tokens",
    "max_completion_tokens",
    "maxtokens",
    "maximum tokens",
    "max_gen_len",
    "max_new_tokens",
)
_QUOTA_SPENT = ("insufficient_quota", "per day")
# llama.cpp reports what its chat template rejects as a 500.
_ABOUT_THE_REQUEST = (400, 422, 500, 501)
_SMALLEST_LIMIT = 512
_ECHO = re.compile(r"""['"]input['"]: .*""", re.DOTALL)


class ServerRefusal(Exception):
    """An error reply, before it is put in our words. `detail` may echo the request."""

    def __init__(self, status: int, detail: str, headers: Mapping[str, str]) -> None:
        super().__init__(status)
        self.status = status
        self.detail = detail
        self.retry_after = _retry_after(headers)

    def mentions(self, *phrases: str) -> bool:
        return any(phrase in self.detail.lower() for phrase in phrases)

    def answer_to(self, request: Request, server: str, signs: Signs) -> JudgeError:
        """`Adapted` if the server objects to something that we can do without."""
        error = self.explained(server, request.clinical)
        if self.status not in _ABOUT_THE_REQUEST or self.mentions(*_CONTEXT):
            return error
        if limit := self._token_limit(request.max_tokens):
            return Adapted(error, replace(request.dialect, most_tokens=limit))
        for concession, phrases in signs.items():
            if not request.concedes(concession) and self.mentions(*phrases):
                return Adapted(error, request.dialect.conceding(concession))
        return error

    def _token_limit(self, asked: int) -> int | None:
        if not self.mentions(*_BUDGET):
            return None
        stated = [int(number) for number in re.findall(r"\b\d{3,6}\b", self.detail.replace(",", ""))]
        if self.mentions(f"lower than {asked}"):
            stated.append(asked - 1)
        return max((number for number in stated if _SMALLEST_LIMIT <= number < asked), default=None)

    def explained(self, server: str, clinical: bool) -> JudgeError:
        status = f"HTTP {self.status}" + ("" if clinical or not self.detail else f": {self.detail[:300]}")
        if self.status == 429 and self.retry_after is None and self.mentions(*_QUOTA_SPENT):
            return JudgeError(Cause.SETUP, f"The quota for {server} is used up ({status}). Have it raised.")
        if self.status == 429:
            return Throttled(f"{server} is throttling calls ({status}).", self.retry_after)
        if self.status == 503 and (self.retry_after is not None or self.mentions("loading model")):
            return Throttled(f"{server} is busy ({status}).", self.retry_after)
        if self.status in (408, 503, 529):
            return JudgeError(Cause.BUSY, f"{server} is busy, or its queue is full ({status}).")
        if self._is_overflow():
            return too_long(server)
        if self.status in (504, 524):
            advice = "Check that the model is running, or raise the gateway's timeout."
            return JudgeError(
                Cause.UNREACHABLE, f"A gateway gave up waiting for {server} ({status}). {advice}"
            )
        if self.status >= 500:
            return JudgeError(Cause.UNREACHABLE, f"{server} failed ({status}). See its log.")
        if self.status < 400:
            return JudgeError(Cause.SETUP, f"{server} answered with a redirect, which is never followed.")
        advice = "Check its key." if self.status in (401, 403) else "Check the address and the model's name."
        return JudgeError(Cause.SETUP, f"{server} rejected the request ({status}). {advice}")

    def _is_overflow(self) -> bool:
        if self.status in (400, 422):
            return self.mentions(*_CONTEXT, *_LONG_INPUT)
        return self.status == 413 or (self.status == 500 and self.mentions(*_CONTEXT))


def complaint_in(body: str) -> str:
    """What an error reply says, less any web page or copy of the request, whose words would mislead."""
    try:
        return _complaint(json.loads(body))
    except (ValueError, RecursionError):
        return "" if body.lstrip().startswith("<") else body.strip()


def _complaint(found: Any) -> str:
    if isinstance(found, dict):
        found = [found.get(key) for key in ("error", "message", "detail", "msg", "loc", "param", "code")]
    if isinstance(found, list):
        return " ".join(filter(None, map(_complaint, found)))
    return _ECHO.sub("", found) if isinstance(found, str) else ""


def _retry_after(headers: Mapping[str, str]) -> float | None:
    """Seconds. The header holds seconds or a date, and OpenAI's and Azure's servers add one in milliseconds."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(ValueError, OverflowError):
            stated = headers.get(name, "")
            date = parsedate_tz(stated)
            seconds = mktime_tz(date) - time.time() if date else float(stated) * unit
            if math.isfinite(seconds):
                return max(seconds, 0)
    return None


def too_long(server: str) -> JudgeError:
    return JudgeError(
        Cause.TOO_LONG,
        f"The text is too long for the context window of {server}, and is never cut. Use a larger window.",
    )


def not_a_reply(server: str) -> JudgeError:
    """An outage: no model wrote this, so no other wording of the request would help."""
    return JudgeError(
        Cause.UNREACHABLE,
        f"{server} sent something other than a model's reply, such as a maintenance or sign-in page. "
        "Check that it is up and that the address is right.",
    )
