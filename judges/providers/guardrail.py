"""Bedrock's ApplyGuardrail, for its contextual grounding check."""

import re
from dataclasses import dataclass
from functools import partial
from typing import Any

from judgeboard.judges.errors import Cause, JudgeError
from judgeboard.judges.forks import PerProcess
from judgeboard.judges.pacing import Pacer
from judgeboard.judges.providers.destinations import require_allowed
from judgeboard.judges.providers.model import keep_trying
from judgeboard.judges.providers.prices import price_of
from judgeboard.judges.providers.provider import Destination
from judgeboard.judges.providers.refusals import not_a_reply
from judgeboard.judges.usage import Usage
from judgeboard.storage.errors import InputError

GUARDRAIL = "bedrock-guardrail"
MAX_QUERY_CHARACTERS = 1000
_PARTS = (
    ("source", "grounding_source", 100_000),
    ("question", "query", MAX_QUERY_CHARACTERS),
    ("draft", "guard_content", 5000),
)
_SPEC = re.compile(rf"{GUARDRAIL}:(arn:[^/\s]+/[a-z0-9]+|[a-z0-9]+):([1-9][0-9]*|DRAFT)")
_GROUNDING_UNITS = "contextualGroundingPolicyUnits"


@dataclass(frozen=True)
class Reading:
    score: float
    threshold: float
    blocked: bool

    @property
    def falls_short(self) -> bool:
        """True also where the guardrail is set only to detect."""
        return self.blocked or self.score < self.threshold


@dataclass(frozen=True)
class Assessment:
    grounding: Reading
    relevance: Reading | None
    """None where the guardrail does not check it."""
    intervened: bool
    usage: Usage


def is_guardrail(spec: str) -> bool:
    return spec.startswith(f"{GUARDRAIL}:")


def identify(spec: str) -> tuple[str, str]:
    """The guardrail's id or ARN, and its version."""
    if not (found := _SPEC.fullmatch(spec)):
        raise InputError(f"Name a guardrail as {GUARDRAIL}:ID:VERSION, where VERSION is a number or DRAFT.")
    return found[1], found[2]


class Guardrail:
    def __init__(self, spec: str) -> None:
        self.name = spec
        self._identifier, self._version = identify(spec)
        self._runtime = PerProcess(self._connect)
        self._pacer = PerProcess(Pacer)

    def _connect(self) -> Any:
        from judgeboard.judges.providers.aws import Runtime

        return Runtime(f"bedrock:ApplyGuardrail on the guardrail {self._identifier}")

    def admit(self, clinical: bool) -> None:
        if clinical:
            require_allowed([Destination("bedrock", (GUARDRAIL, self.name))], self.name)

    def version(self, clinical: bool) -> str:
        self.admit(clinical)
        return f"{self._identifier}:{self._version}"

    def check_ready(self) -> None:
        self._runtime.get().check_ready()

    def assess(self, source: str, question: str, draft: str, *, clinical: bool) -> Assessment:
        self.admit(clinical)
        content = []
        for text, (part, qualifier, limit) in zip((source, question, draft), _PARTS, strict=True):
            if len(text) > limit:
                raise JudgeError(
                    Cause.TOO_LONG,
                    f"The {part} is too long for a guardrail, which reads {limit:,} characters, and is never cut.",
                )
            content.append({"text": {"text": text, "qualifiers": [qualifier]}})
        arguments = {
            "guardrailIdentifier": self._identifier,
            "guardrailVersion": self._version,
            "source": "OUTPUT",
            "outputScope": "FULL",  # Otherwise a passing draft gets no score.
            "content": content,
        }
        return keep_trying(partial(self._apply, arguments, clinical), self._pacer.get())

    def _apply(self, arguments: dict[str, Any], clinical: bool) -> Assessment:
        runtime = self._runtime.get()
        from judgeboard.judges.providers.aws import AwsRefusal

        try:
            response = runtime.call("apply_guardrail", arguments)
        except AwsRefusal as refusal:
            if refusal.status == 404 or refusal.mentions("does not exist", "identifier"):
                advice = "Check its id, its version and the AWS region."
                raise JudgeError(Cause.SETUP, f"Bedrock does not know {self.name}. {advice}") from None
            raise refusal.explained(refusal.server, clinical) from None
        if "action" not in response:
            raise not_a_reply("Bedrock")
        if not (grounding := _reading(response, "GROUNDING")):
            advice = "Turn on its contextual grounding check."
            raise JudgeError(Cause.SETUP, f"{self.name} gave no grounding score. {advice}")
        usage = Usage(cost=self._cost(response.get("usage", {})))
        return Assessment(grounding, _reading(response, "RELEVANCE"), response["action"] != "NONE", usage)

    def _cost(self, units: dict[str, int]) -> float | None:
        """Unknown if the guardrail's other policies were billed too."""
        price = price_of(self.name) or price_of(GUARDRAIL)
        billed = {name for name, count in units.items() if count and "Free" not in name} - {"wordPolicyUnits"}
        return price.of(units[_GROUNDING_UNITS], 0) if price and billed == {_GROUNDING_UNITS} else None


def _reading(response: dict[str, Any], kind: str) -> Reading | None:
    """The worst, since an organisation may enforce a guardrail of its own as well."""
    readings = [
        Reading(found.get("score"), found.get("threshold", 0), found.get("action") == "BLOCKED")
        for assessment in response.get("assessments", [])
        for found in assessment.get("contextualGroundingPolicy", {}).get("filters", [])
        if found.get("type") == kind
    ]
    numbers = [number for reading in readings for number in (reading.score, reading.threshold)]
    if not all(isinstance(number, int | float) and 0 <= number <= 1 for number in numbers):
        raise JudgeError(
            Cause.BAD_REPLY, f"The guardrail's {kind.lower()} score is not a number from 0 to 1."
        )
    return min(readings, key=lambda reading: (not reading.falls_short, reading.score), default=None)
