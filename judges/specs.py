"""From a name such as `ollama:llama3.3` to a judge or a writer."""

import os
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from judgeboard.judges.gate.guardrail_judge import GuardrailJudge
from judgeboard.judges.gate.jury import Jury
from judgeboard.judges.gate.llm_judge import LLMJudge
from judgeboard.judges.gate.verdict import DEFAULT_THRESHOLD, Judge
from judgeboard.judges.gate.writers import EXTRACTIVE, ExtractiveWriter, LLMWriter, Writer
from judgeboard.judges.providers.guardrail import GUARDRAIL, Guardrail, identify, is_guardrail
from judgeboard.judges.providers.model import PROVIDERS, Model
from judgeboard.judges.providers.prompts import digest_of
from judgeboard.judges.rubric.answers import RubricJudge
from judgeboard.storage.adapters import StoredAdapter, stored_adapters
from judgeboard.storage.database import open_database
from judgeboard.storage.errors import InputError
from judgeboard.storage.limits import checked_name

if TYPE_CHECKING:
    from judgeboard.judges.builtin.gate.judge import BuiltinJudge

BUILTIN = "builtin"
DEFAULT_BEDROCK = "bedrock:amazon.nova-micro-v1:0"
_MAJORITY = "majority:"
_CONNECTION_SETTINGS = ("JUDGEBOARD_", "OLLAMA_HOST", "AWS_", "SSL_CERT_")


def judge_name(spec: str | None = None) -> str:
    """`spec` in full, or else the default judge."""
    spec = (spec or "").strip() or os.environ.get("JUDGEBOARD_JUDGE", "").strip() or BUILTIN
    return jury_name([_one(member) for member in members(spec)], majority=spec.startswith(_MAJORITY))


def jury_name(names: list[str], *, majority: bool) -> str:
    distinct = list(dict.fromkeys(names))
    return _MAJORITY * (majority and len(distinct) > 1) + ",".join(distinct)


def members(spec: str) -> list[str]:
    return spec.removeprefix(_MAJORITY).removeprefix("unanimous:").split(",")


def is_builtin(name: str) -> bool:
    """The shipped judge, or one that `judgeboard train` made from it."""
    return name.partition(":")[0] == BUILTIN


def _one(spec: str) -> str:
    kind, _, model = checked_name(spec, "A judge's name").partition(":")
    kind, model = kind.strip().lower(), model.strip()
    if not model and kind in (BUILTIN, "bedrock"):
        return BUILTIN if kind == BUILTIN else DEFAULT_BEDROCK
    if kind == BUILTIN:
        return f"{BUILTIN}:{StoredAdapter(model.lower()).name}"
    if kind == GUARDRAIL:
        return ":".join([kind, *identify(f"{kind}:{model}")])
    if kind not in PROVIDERS or not model:
        known = ", ".join(f"{provider}:MODEL" for provider in PROVIDERS)
        raise InputError(
            f'"{spec.strip()}" is not a judge. Use builtin, builtin:NAME, {known} or {GUARDRAIL}:ID:VERSION.'
        )
    return f"{kind}:{model.removesuffix(':latest') if kind == 'ollama' else model}"


def writer_name(spec: str | None, judge: str) -> str:
    """`spec` in full; or else the default, which is the judge's own model if it has one."""
    spec = (spec or "").strip() or os.environ.get("JUDGEBOARD_GENERATOR", "").strip()
    if not spec:
        return next((one for one in members(judge) if one.partition(":")[0] in PROVIDERS), EXTRACTIVE)
    return EXTRACTIVE if spec.lower() in (EXTRACTIVE, "none") or is_builtin(spec.lower()) else _one(spec)


def threshold_of(name: str) -> float:
    chosen = open_database().setting(f"threshold:{name}")
    return float(chosen["threshold"]) if chosen else DEFAULT_THRESHOLD


def gate_judge(spec: str | None = None) -> Judge:
    name = judge_name(spec)
    if len(names := members(name)) > 1:
        return Jury(name, [gate_judge(member) for member in names], majority=name.startswith(_MAJORITY))
    threshold = threshold_of(name)
    if is_guardrail(name):
        return GuardrailJudge(guardrail(name), threshold)
    return builtin_judge(name, threshold) if is_builtin(name) else LLMJudge(model(name), threshold)


def builtin_judge(name: str, threshold: float = DEFAULT_THRESHOLD) -> "BuiltinJudge":
    from judgeboard.judges.builtin.gate.judge import BuiltinJudge
    from judgeboard.judges.builtin.model.checker import checker_with, plain_checker

    return BuiltinJudge(checker_with(adapter_file(name)), threshold, name, plain_checker())


def adapter_file(name: str) -> Path:
    from judgeboard.judges.builtin.model.checker import SHIPPED_ADAPTER

    if name == BUILTIN:
        return SHIPPED_ADAPTER
    if name not in (trained := trained_judges()):
        raise InputError(
            f"{name} has not been trained. Use {', '.join([BUILTIN, *trained])}, or `judgeboard train`."
        )
    return StoredAdapter(name.partition(":")[2]).weights


def trained_judges() -> list[str]:
    return [f"{BUILTIN}:{adapter.name}" for adapter in stored_adapters() if adapter.weights.exists()]


def gate_judge_version(name: str, *, clinical: bool) -> str:
    """Changes when the model or the judge's own logic does. Refuses a judge that is unfit for clinical text."""
    if len(names := members(name)) > 1:
        return ",".join(gate_judge_version(member, clinical=clinical) for member in names)
    if is_builtin(name):
        return builtin_judge(name).version
    if is_guardrail(name):
        return guardrail(name).version(clinical)
    return f"{model(name).version(clinical)}+{digest_of('gate_judge')}"


def writer(spec: str | None, judge: str) -> Writer:
    name = writer_name(spec, judge)
    return ExtractiveWriter() if name == EXTRACTIVE else LLMWriter(model(name))


def rubric_judge(spec: str | None = None) -> RubricJudge:
    name = judge_name(spec)
    if len(members(name)) > 1:
        raise InputError("A jury votes on support drafts only. Score the run once with each judge instead.")
    if name == BUILTIN:
        from judgeboard.judges.builtin.model.checker import shipped_checker
        from judgeboard.judges.builtin.rubric.judge import BuiltinRubricJudge

        return BuiltinRubricJudge(shipped_checker())
    if is_builtin(name):
        raise InputError(f"{name} was trained on support drafts. Score rubric runs with builtin.")
    from judgeboard.judges.rubric.llm_judge import LLMRubricJudge

    return LLMRubricJudge(model(name))


def usual_concurrency(*names: str) -> int:
    """One at a time on this machine's own cores, where calls would only queue against their deadlines."""
    local = any(member.startswith((BUILTIN, "ollama:")) for name in names for member in members(name))
    return 1 if local else 8


def model(name: str) -> Model:
    """Shared between calls, to keep its connections and what it has learnt about the server."""
    if is_guardrail(name):
        raise InputError("A guardrail only judges support drafts. It cannot write answers or score a rubric.")
    return _model(name, *_connection_settings())


def guardrail(name: str) -> Guardrail:
    return _guardrail(name, *_connection_settings())


def _connection_settings() -> list[tuple[str, str]]:
    return [(key, os.environ[key]) for key in os.environ if key.startswith(_CONNECTION_SETTINGS)]


@lru_cache(maxsize=32)
def _model(name: str, *_settings: tuple[str, str]) -> Model:
    return Model(name)


@lru_cache(maxsize=32)
def _guardrail(name: str, *_settings: tuple[str, str]) -> Guardrail:
    return Guardrail(name)
