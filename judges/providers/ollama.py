"""Ollama, on its native routes: /v1 cuts long prompts without saying so."""

import math
import threading
import time
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from judgeboard.judges.errors import Cause, JudgeError
from judgeboard.judges.providers import ollama_catalogue as catalogue
from judgeboard.judges.providers.dialect import THINKING_TOKENS, Adapted, Concession, Signs
from judgeboard.judges.providers.ollama_catalogue import Facts, is_forwarded, name_of
from judgeboard.judges.providers.provider import Destination, Reply, Request
from judgeboard.judges.providers.refusals import ServerRefusal, not_a_reply, too_long
from judgeboard.judges.providers.replies import answer_in
from judgeboard.judges.providers.sdk import SdkServer

_SMALLEST_WINDOW = 4096
_FRESH_SECONDS = 30
_HAS_LOCAL_SUFFIX = (0, 18, 0)
_MAY_OMIT_CACHED_TOKENS = (0, 30)
_SIGNS: Signs = {Concession.PLAIN_SCHEMA: ("schema", "grammar")}


def connect() -> SdkServer:
    return SdkServer("Ollama", catalogue.address(), "Start it with `ollama serve`, or correct OLLAMA_HOST.")


def local_models() -> list[str]:
    """Models that run on this machine. A server elsewhere is not asked."""
    server = connect()
    entries = [] if server.destinations() else catalogue.list_models(server, seconds=2)
    return sorted(
        name_of(one).removesuffix(":latest") for one in entries if not is_forwarded(name_of(one), one)
    )


class Ollama:
    """A model that can think is told not to, which is quicker, and on some releases drops the schema.

    If its reply is unusable, it is asked on the generate route, which holds it to the schema from the first
    token. Failing that, it is left to think, after which the chat route applies the schema.
    """

    def __init__(self, model: str) -> None:
        self._model = model
        self._server = connect()
        self._lock = threading.Lock()
        self._known: Facts | None = None
        self._fetched_at = self._asked_at = -math.inf
        self._window = _SMALLEST_WINDOW

    def destinations(self) -> Iterator[Destination]:
        yield from self._server.destinations()
        if is_forwarded(self._model, {}) or self._facts().forwarded:
            yield catalogue.cloud_destination(self._model)

    def version(self) -> str:
        return self._facts().digest

    def check_ready(self) -> None:
        catalogue.entry_for(self._server, self._model)

    def complete(self, request: Request) -> Reply:
        facts = self._facts()
        think = "low" if facts.thinks_by_level else request.concedes(Concession.THINKING)
        if think and not request.dialect.thinking_tokens:
            cramped = JudgeError(Cause.CUT_OFF, f"{self._model} needs room to think.")
            raise Adapted(cramped, replace(request.dialect, thinking_tokens=THINKING_TOKENS))
        route = "generate" if request.concedes(Concession.GENERATE_ROUTE) and not think else "chat"
        window = self._window_for(request, facts)
        # The suffix makes the server itself refuse, should the name have become a cloud alias just now.
        pinned = request.clinical and facts.release >= _HAS_LOCAL_SUFFIX
        body: dict[str, Any] = {
            "model": self._model + ":local" * pinned,
            "format": request.schema,
            "stream": False,
            "think": think,
            "truncate": False,
            "shift": False,
            "options": {"temperature": 0, "seed": 0, "num_ctx": window, "num_predict": request.max_tokens},
        }
        if route == "chat":
            body["messages"] = request.messages()
        else:
            body |= {"system": request.system, "prompt": request.text}
        try:
            reply = self._read(self._server.call(f"{self._server.path}/api/{route}", body), route, facts)
        except ServerRefusal as refusal:
            if route == "generate" and refusal.status in (
                403,
                404,
                405,
            ):  # A gateway may pass only the chat route.
                error = refusal.explained(self._server.name, request.clinical)
                raise Adapted(error, request.dialect.conceding(Concession.THINKING)) from None
            raise self._explain(refusal, request, window, facts) from None
        if think or not facts.thinks:
            return reply
        if route == "chat":
            return replace(reply, remedy=Concession.GENERATE_ROUTE)
        return reply if reply.text.lstrip().startswith("{") else replace(reply, remedy=Concession.THINKING)

    def _read(self, found: dict[str, Any], route: str, facts: Facts) -> Reply:
        try:
            message = found["message"] if route == "chat" else found
            reason = found.get("done_reason")
            counted = facts.release[:2] != _MAY_OMIT_CACHED_TOKENS
            return Reply(
                text=answer_in(
                    message.get("content" if route == "chat" else "response"), message.get("thinking")
                ),
                stop="complete" if reason == "stop" else "cut_off" if reason == "length" else "aborted",
                input_tokens=int(found.get("prompt_eval_count") or 0) * counted,
                output_tokens=int(found.get("eval_count") or 0),
                thought=bool(message.get("thinking")) or facts.thinks_by_level,
                free=not facts.forwarded,
                model=str(found.get("remote_model") or found.get("model") or "").removesuffix(":local"),
            )
        except (AttributeError, KeyError, TypeError, ValueError, OverflowError):
            raise not_a_reply(self._server.name) from None

    def _window_for(self, request: Request, facts: Facts) -> int:
        """The window only grows, and by doubling, because each change reloads the model."""
        needed = len((request.instructions + request.text).encode()) // 3 + request.max_tokens
        with self._lock:
            self._window = max(self._window, facts.loaded_window)
            while self._window < min(needed, facts.largest_window):
                self._window *= 2
            return min(self._window, facts.largest_window)

    def _explain(self, refusal: ServerRefusal, request: Request, window: int, facts: Facts) -> JudgeError:
        if refusal.status == 404:
            self._known = None
            return catalogue.not_pulled(self._server, self._model)
        error = refusal.answer_to(request, self._server.name, _SIGNS)
        if error.cause != Cause.TOO_LONG:
            return error
        overflow = too_long(f"{self._model} ({window:,} tokens)")
        if window >= facts.largest_window or refusal.status == 413:
            return overflow
        with self._lock:
            self._window = max(self._window, 2 * window)
        return Adapted(overflow, request.dialect)

    def _facts(self) -> Facts:
        """Under steady traffic one caller renews them at half their life, and the others do not wait."""
        known, now = self._known, time.monotonic()
        if (
            known is None
            or now - self._fetched_at > _FRESH_SECONDS
            or now - self._asked_at > _FRESH_SECONDS / 2
        ):
            self._asked_at = now
            known = self._known = catalogue.fetch_facts(self._server, self._model)
            self._fetched_at = now
        return known
