"""A model that answers in a given shape. Every call passes through here, and so does every retry."""

import random
import re
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from importlib import import_module
from typing import Generic, TypeVar

from judgeboard.judges.deadline import check_deadline, seconds_left
from judgeboard.judges.errors import Cause, JudgeError
from judgeboard.judges.forks import PerProcess
from judgeboard.judges.pacing import Pacer, Throttled
from judgeboard.judges.providers.destinations import require_allowed
from judgeboard.judges.providers.dialect import THINKING_TOKENS, Adapted, Dialect
from judgeboard.judges.providers.prices import price_of
from judgeboard.judges.providers.provider import Provider, Reply, Request
from judgeboard.judges.providers.replies import S, parse_reply, schema_of
from judgeboard.judges.usage import Usage

T = TypeVar("T")

PROVIDERS = {
    "ollama": "ollama.Ollama",
    "bedrock": "bedrock.Bedrock",
    "openai-compat": "openai_compat.OpenAICompatible",
}
TRIES = 3
FIRST_PAUSE_SECONDS = 0.5
_MOST_ADAPTATIONS = 10
_PASSING = (Cause.UNREACHABLE, Cause.BUSY)
_UNUSABLE = (Cause.BAD_REPLY, Cause.CUT_OFF)
_WORD = re.compile(r"[^\W_]+")
_UNREAD_WORDS_TOLERATED = 500


@dataclass(frozen=True)
class Asked(Generic[S]):
    answer: S
    raw_reply: str
    usage: Usage


def keep_trying(attempt: Callable[[], T], pacer: Pacer) -> T:
    """Three tries in all. Waiting out a rate limit is not a try, and nor is adapting to the server."""
    tried = adapted = 0
    while True:
        check_deadline()
        try:
            return pacer.call(attempt, FIRST_PAUSE_SECONDS)
        except Throttled:
            raise
        except Adapted:
            if (adapted := adapted + 1) > _MOST_ADAPTATIONS:
                raise
        except JudgeError as error:
            if (tried := tried + 1) == TRIES or error.cause not in (*_PASSING, *_UNUSABLE):
                raise
            if error.cause in _PASSING:
                pause = FIRST_PAUSE_SECONDS * 3 ** (tried - 1) * random.uniform(0.75, 1.25)
                if pause >= seconds_left():
                    raise
                time.sleep(pause)


class Model:
    def __init__(self, spec: str) -> None:
        kind, _, model = spec.partition(":")
        module, _, name = PROVIDERS[kind].partition(".")
        self.name = spec
        self._provider: PerProcess[Provider] = PerProcess(
            lambda: getattr(import_module(f"{__package__}.{module}"), name)(model)
        )
        self._pacer = PerProcess(Pacer)
        self._dialect = Dialect()
        # A wrong address or a broken price list is reported now, not at the first call.
        self._provider.get()
        price_of(spec)

    def admit(self, clinical: bool) -> None:
        """The one check that keeps clinical text on the machine."""
        if clinical:
            require_allowed(self._provider.get().destinations(), self.name)

    def version(self, clinical: bool) -> str:
        self.admit(clinical)
        return self._provider.get().version()

    def check_ready(self) -> None:
        self._provider.get().check_ready()

    def ask(
        self, instructions: str, text: str, shape: type[S], *, max_tokens: int, clinical: bool
    ) -> Asked[S]:
        request = Request(instructions, text, schema_of(shape), max_tokens, clinical, self._dialect)
        usage = Usage()

        def attempt() -> Asked[S]:
            nonlocal request, usage
            request, reply = replace(request, dialect=request.dialect | self._dialect), None
            try:
                self.admit(clinical)
                reply = self._provider.get().complete(request)
                usage += self._usage(reply)
                _require_whole(reply, request)
                answer = parse_reply(reply.text, shape, text)
            except JudgeError as error:
                if reply and reply.remedy and error.cause in _UNUSABLE:
                    request = replace(request, dialect=request.dialect.conceding(reply.remedy))
                    raise Adapted(error, request.dialect) from None
                request = _revised(request, text, error, reply)
                raise
            self._dialect |= request.dialect
            return Asked(answer, reply.text, usage)

        try:
            return keep_trying(attempt, self._pacer.get())
        except JudgeError as error:
            error.usage = usage
            raise

    def _usage(self, reply: Reply) -> Usage:
        price, tokens = price_of(self.name), (reply.input_tokens, reply.output_tokens)
        model = "".join(filter(str.isprintable, reply.model[:200]))
        return Usage(*tokens, price.of(*tokens) if price else 0.0 if reply.free else None, model)


def _revised(request: Request, text: str, error: JudgeError, reply: Reply | None) -> Request:
    """The request for the next try. At temperature 0 the same one would get the same reply."""
    if isinstance(error, Adapted):
        return replace(request, dialect=error.dialect)
    if error.cause == Cause.BAD_REPLY:
        return replace(request, text=f"{text}\n\nYour last reply was rejected. {error} Try again.")
    if error.cause != Cause.CUT_OFF:
        return request
    if reply and _thought(reply):
        room = min(2 * request.dialect.thinking_tokens or THINKING_TOKENS, 4 * THINKING_TOKENS)
        return replace(request, dialect=replace(request.dialect, thinking_tokens=room))
    return replace(request, answer_tokens=2 * request.answer_tokens)


def _thought(reply: Reply) -> bool:
    return reply.thought or "<think" in reply.text


def _words_in(text: str) -> int:
    return len(_WORD.findall(text))


_words_in_fixed = lru_cache(maxsize=16)(_words_in)


def _require_whole(reply: Reply, request: Request) -> None:
    """Raise unless the model read all that was sent and finished its answer."""
    reason = f" ({reply.stop_reason})" if reply.stop_reason.isidentifier() else ""
    if reply.stop == "refused":
        raise JudgeError(Cause.REFUSED, f"The model or its filter refused to answer{reason}.")
    # A word is at least one token, whatever the tokenizer.
    words = _words_in_fixed(request.instructions) + _words_in(request.text)
    if 0 < reply.input_tokens < min(0.8 * words, words - _UNREAD_WORDS_TOLERATED):
        raise JudgeError(
            Cause.TOO_LONG,
            f"The server read only {reply.input_tokens:,} tokens of the {words:,} words sent, so it cut the text. "
            "Give it a larger context window.",
        )
    if reply.stop == "cut_off":
        spent = " Thinking used up the budget." if _thought(reply) else ""
        raise JudgeError(
            Cause.CUT_OFF, f"The reply was cut off at the token limit ({request.max_tokens:,}).{spent}"
        )
    if reply.stop == "aborted":
        raise JudgeError(Cause.BAD_REPLY, f"The server ended the reply before it was complete{reason}.")
