"""A judge's answers, or its failure, in the form that is stored."""

import json
from collections.abc import Mapping
from typing import Any

from pydantic import TypeAdapter

from judgeboard.judges.errors import JudgeError
from judgeboard.judges.rubric.answers import Answers, CheckAnswer
from judgeboard.judges.rubric.plan import dimensions_of
from judgeboard.judges.rubric.rubrics import Rubrics
from judgeboard.judges.rubric.scoring import score_answers
from judgeboard.judges.usage import Usage
from judgeboard.storage.clinical.items import ItemResult
from judgeboard.storage.clinical.score import Score, Why
from judgeboard.storage.schema import timestamp

_EVIDENCE = TypeAdapter(dict[str, CheckAnswer])


def read_evidence(stored: str) -> dict[str, CheckAnswer]:
    return _EVIDENCE.validate_python(json.loads(stored))


def answered(rubrics: Rubrics, kind: str, answers: Answers, **provenance: Any) -> ItemResult:
    given = dict(answers.by_check)
    checks = {
        dimension.id: json.dumps({check.id: given[check.id].answer for check in dimension.checks})
        for dimension in dimensions_of(rubrics, kind)
    }
    scores = score_answers(rubrics.for_kind(kind), given)
    evidence = json.dumps(_EVIDENCE.dump_python(given))
    raw_reply = answers.raw_reply.encode(errors="replace").decode()
    return ItemResult("done", scores, checks, evidence, raw_reply, _spent(answers.usage) | provenance)


def failed(rubrics: Rubrics, kind: str, error: JudgeError) -> ItemResult:
    provenance = _spent(error.usage) | {"cause": error.cause.value, "error": str(error)}
    return ItemResult("error", _all(rubrics, kind, Score("error", why=Why.FAILED)), provenance=provenance)


def unjudged(rubrics: Rubrics, kind: str, why: Why) -> ItemResult:
    status = "pending" if why == Why.WAITING else "skipped"
    return ItemResult(status, _all(rubrics, kind, Score("not_scored", why=why)))


def _all(rubrics: Rubrics, kind: str, score: Score) -> Mapping[str, Score]:
    return {dimension.id: score for dimension in dimensions_of(rubrics, kind)}


def _spent(usage: Usage) -> dict[str, Any]:
    tokens = {"input_tokens": usage.input_tokens, "output_tokens": usage.output_tokens}
    return {**tokens, "cost": usage.cost, "judged_at": timestamp()}
