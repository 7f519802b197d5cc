"""vLLM, llama.cpp and other servers with an OpenAI-style chat route."""

import math
import os
import re
import time
from collections.abc import Iterator
from typing import Any

from judgeboard.judges.errors import Cause, JudgeError
from judgeboard.judges.providers import ollama_catalogue as ollama
from judgeboard.judges.providers.dialect import SCHEMA_KEYWORDS, Concession, Signs
from judgeboard.judges.providers.http import LOOKUP_SECONDS, Server
from judgeboard.judges.providers.provider import Destination, Reply, Request, Stop
from judgeboard.judges.providers.refusals import ServerRefusal, not_a_reply
from judgeboard.judges.providers.replies import answer_in
from judgeboard.storage.errors import InputError

_STOPS: dict[object, Stop] = {
    **dict.fromkeys(("stop", "eos", "eos_token", "end_turn", "stop_sequence"), "complete"),
    **dict.fromkeys(("length", "model_length", "max_tokens"), "cut_off"),
    "content_filter": "refused",
}
_SIGNS: Signs = {
    Concession.COMPLETION_TOKENS: ("max_tokens",),
    Concession.NO_TEMPERATURE: ("temperature",),
    Concession.NO_SEED: ("seed",),
    Concession.NO_SYSTEM_ROLE: (
        *("system role", "system message", "system prompt", "'system'", "role system"),
        *("roles must alternate", "user and assistant roles", "developer instruction"),
    ),
    Concession.PLAIN_SCHEMA: (*SCHEMA_KEYWORDS, "schema", "grammar"),
    Concession.SCHEMA_IN_PROMPT: (
        "schema",
        "grammar",
        "response_format",
        "response format",
        "structured output",
    ),
    Concession.NO_JSON_MODE: ("json_object", "json mode", "response_format", "response format"),
}
# Ollama's /v1 route cuts a prompt to about half of its window, which is at least 4,096 tokens by default.
_NEVER_CUT_BELOW_TOKENS = 2000
_FRESH_SECONDS = 30


class OpenAICompatible:
    def __init__(self, model: str) -> None:
        url = os.environ.get("JUDGEBOARD_OPENAI_URL", "").strip()
        if not url:
            raise InputError("Set JUDGEBOARD_OPENAI_URL to the server, such as http://127.0.0.1:8000/v1.")
        self._model = model
        self._server = Server(
            "the model server",
            re.sub(r"/chat/completions/?(?=\?|$)", "", url),  # Consoles show the whole route.
            "Start it, or correct JUDGEBOARD_OPENAI_URL.",
            os.environ.get("JUDGEBOARD_OPENAI_KEY"),
        )
        self._local_until = -math.inf

    def destinations(self) -> Iterator[Destination]:
        yield from self._server.destinations()
        if ollama.is_forwarded(self._model, {}) or self._is_cloud_alias():
            yield ollama.cloud_destination(self._model)

    def _is_cloud_alias(self) -> bool:
        """The server may be an Ollama, where any name can be an alias of a cloud model."""
        if time.monotonic() < self._local_until:
            return False
        for root in dict.fromkeys(["", self._server.path.removesuffix("/v1")]):
            entries = ollama.entries_of(self._server.look_up(f"{root}/api/tags"))
            if ollama.is_forwarded(self._model, ollama.find_entry(entries, self._model)):
                return True
        self._local_until = time.monotonic() + _FRESH_SECONDS
        return False

    def version(self) -> str:
        """llama.cpp answers with the one model that it has loaded, whichever name is asked for."""
        listed = self._server.look_up(f"{self._server.path}/models").get("data")
        if isinstance(listed, list) and len(listed) == 1 and isinstance(listed[0], dict):
            return str(listed[0].get("id") or self._model)
        return self._model

    def check_ready(self) -> None:
        try:
            self._server.call(f"{self._server.path}/models", seconds=LOOKUP_SECONDS)
        except ServerRefusal as refusal:
            if refusal.status not in (403, 404, 405):  # A gateway may pass only the chat route.
                raise refusal.explained(self._server.name, clinical=False) from None

    def complete(self, request: Request) -> Reply:
        try:
            completion = self._server.call(f"{self._server.path}/chat/completions", self._body(request))
            reply = _read(completion)
        except ServerRefusal as refusal:
            if refusal.status == 400 and refusal.mentions("content_filter"):  # Azure's, on the prompt.
                return Reply("", "refused", "content_filter")
            raise refusal.answer_to(request, self._server.name, _SIGNS) from None
        except (AttributeError, LookupError, TypeError, ValueError, OverflowError):
            raise not_a_reply(self._server.name) from None
        if (
            completion.get("system_fingerprint") == "fp_ollama"
            and reply.input_tokens >= _NEVER_CUT_BELOW_TOKENS
        ):
            raise JudgeError(
                Cause.TOO_LONG, f"Ollama's /v1 route may have cut this long text. Use ollama:{self._model}."
            )
        return reply

    def _body(self, request: Request) -> dict[str, Any]:
        budget = "max_completion_tokens" if request.concedes(Concession.COMPLETION_TOKENS) else "max_tokens"
        body: dict[str, Any] = {
            "model": self._model,
            "messages": request.messages(),
            budget: request.max_tokens,
        }
        if not request.concedes(Concession.NO_TEMPERATURE):
            body["temperature"] = 0
        if not request.concedes(Concession.NO_SEED):
            body["seed"] = 0
        if not request.concedes(Concession.SCHEMA_IN_PROMPT):
            schema = {"name": "reply", "strict": True, "schema": request.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        elif not request.concedes(Concession.NO_JSON_MODE):
            body["response_format"] = {"type": "json_object"}
        return body


def _read(completion: dict[str, Any]) -> Reply:
    choice, usage = completion["choices"][0], completion.get("usage") or {}
    message, reason = choice["message"], str(choice.get("finish_reason") or "")
    content, reasoning = message.get("content"), message.get("reasoning_content") or message.get("reasoning")
    kinds = set()
    if isinstance(content, list):
        kinds = {block.get("type") for block in content}
        content = "".join(block["text"] for block in content if block.get("type") in ("text", "output_text"))
    hidden_thought = (usage.get("completion_tokens_details") or {}).get("reasoning_tokens")
    read = int(usage.get("prompt_tokens") or 0)
    cached = int((usage.get("prompt_tokens_details") or {}).get("cached_tokens") or 0)
    return Reply(
        text=answer_in(content, reasoning),
        stop="refused" if message.get("refusal") or "refusal" in kinds else _STOPS.get(reason, "aborted"),
        stop_reason=reason,
        input_tokens=read + cached if cached > read else read,  # Some gateways count cached tokens apart.
        output_tokens=int(usage.get("completion_tokens") or 0),
        thought=bool(reasoning or hidden_thought or kinds & {"thinking", "reasoning"}),
        model=str(completion.get("model") or ""),
    )
