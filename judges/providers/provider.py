"""The seam between Judgeboard and a language-model server."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from judgeboard.judges.providers.dialect import Concession, Dialect
from judgeboard.judges.providers.replies import plain_schema

CONNECT_SECONDS = 5
REPLY_SECONDS = 3600
"""A 70B model on a slow box writes about a token a second. Callers set tighter deadlines."""

Stop = Literal["complete", "cut_off", "refused", "aborted"]


@dataclass(frozen=True)
class Request:
    instructions: str
    """Fixed text. It goes first, where servers cache it."""
    text: str
    full_schema: dict[str, Any]
    answer_tokens: int
    clinical: bool
    dialect: Dialect

    def concedes(self, concession: Concession) -> bool:
        return concession in self.dialect.concessions

    @property
    def max_tokens(self) -> int:
        return self.dialect.budget(self.answer_tokens)

    @property
    def schema(self) -> dict[str, Any]:
        return plain_schema(self.full_schema) if self.concedes(Concession.PLAIN_SCHEMA) else self.full_schema

    @property
    def system(self) -> str:
        """The instructions, and the schema if the server takes it no other way."""
        if not self.concedes(Concession.SCHEMA_IN_PROMPT):
            return self.instructions
        return f"{self.instructions}\n\nReply with only JSON of this schema: {json.dumps(self.full_schema)}"

    def messages(self) -> list[dict[str, str]]:
        if self.concedes(Concession.NO_SYSTEM_ROLE):
            return [{"role": "user", "content": f"{self.system}\n\n{self.text}"}]
        return [{"role": "system", "content": self.system}, {"role": "user", "content": self.text}]


@dataclass(frozen=True)
class Reply:
    text: str
    stop: Stop
    stop_reason: str = ""
    """In the server's own words."""
    input_tokens: int = 0
    """Cached ones included. 0 if the server does not say."""
    output_tokens: int = 0
    thought: bool = False
    """Whether the model spent tokens on reasoning."""
    free: bool = False
    """Whether it ran on the user's own hardware, and so costs nothing unless the price list says it does."""
    model: str = ""
    """As the reply names it."""
    remedy: Concession | None = None
    """Another way to ask, should this reply prove unusable."""


@dataclass(frozen=True)
class Destination:
    """Where text would go, if that is off this machine."""

    name: str
    aliases: tuple[str, ...] = ()


class Provider(Protocol):
    """Makes one call and turns its SDK's failures into JudgeError. Retries belong to `Model`.

    Each process makes its own, so a provider may hold connections and locks.
    """

    def destinations(self) -> Iterator[Destination]:
        """Each place off this machine that text would reach, nearest first: a refused one is not contacted."""

    def version(self) -> str:
        """The model's digest, or its name where the server gives none."""

    def check_ready(self) -> None:
        """Raise JudgeError if a call could not work now. It runs no model, and remembers nothing."""

    def complete(self, request: Request) -> Reply: ...
