"""One verdict on one draft, with the guards that apply to every judge."""

from dataclasses import replace
from itertools import islice

from judgeboard.judges.deadline import Deadline
from judgeboard.judges.errors import Cause, JudgeError, as_judge_error
from judgeboard.judges.gate.guards import GUARDS
from judgeboard.judges.gate.guards.leftovers import is_no_answer
from judgeboard.judges.gate.verdict import Case, Evaluation, Judge

_SUPPORT_ON_A_VETO = 0.02
_MOST_FINDINGS_A_GUARD = 20


def assess(judge: Judge, case: Case, deadline: Deadline) -> Evaluation:
    """A failure of any kind comes back as an `error` evaluation."""
    try:
        if case.grounds.is_blank or not case.draft.strip():
            blank = "source" if case.grounds.is_blank else "draft"
            raise JudgeError(Cause.BAD_INPUT, f"The {blank} is blank, so there is nothing to judge.")
        evaluation = deadline.run(lambda: _guarded(_judged(judge, case), case))
    except Exception as error:
        return Evaluation.from_error(judge.name, as_judge_error(error))
    unasked = not case.question.strip() and evaluation.verdict != "error"
    return replace(evaluation, responsive=True) if unasked else evaluation


def _judged(judge: Judge, case: Case) -> Evaluation:
    if is_no_answer(case.draft):  # A guard says why.
        return Evaluation(judge.name, "fail", 0.0, "", responsive=False)
    return judge.evaluate(case)


def _guarded(evaluation: Evaluation, case: Case) -> Evaluation:
    if evaluation.confidence is None:
        return evaluation
    vetoes = [finding for guard in GUARDS for finding in islice(guard(case), _MOST_FINDINGS_A_GUARD)]
    if not vetoes:
        return evaluation
    # Where a guard and the judge fault the very same words, the guard's finding is the surer.
    vetoed = {finding.quote_span for finding in vetoes}
    judges_own = [finding for finding in evaluation.findings if finding.quote_span not in vetoed]
    reasons = [finding.reason for finding in vetoes]
    if evaluation.verdict == "fail" and (judges_own or not evaluation.findings):
        reasons.append(evaluation.reason)
    return replace(
        evaluation,
        verdict="fail",
        confidence=min(evaluation.confidence, _SUPPORT_ON_A_VETO),
        reason=" ".join(dict.fromkeys(filter(None, reasons))),
        findings=(*vetoes, *judges_own),
    )
