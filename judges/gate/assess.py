"""One verdict on one draft, with the guards that apply to every judge."""

from dataclasses import replace
from itertools import islice

from judgeboard.judges.deadline import Deadline
from judgeboard.judges.errors import Cause, JudgeError, as_judge_error
from judgeboard.judges.gate.guards import GUARDS
from judgeboard.judges.gate.guards.leftovers import is_no_answer
from judgeboard.judges.gate.verdict import Case, Evaluation, Finding, Judge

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
    judges_own = [one for one in evaluation.findings if not any(_repeats(one, veto) for veto in vetoes)]
    reasons = [finding.reason for finding in vetoes]
    if len(judges_own) < len(evaluation.findings):
        reasons += [finding.reason for finding in judges_own]
    elif evaluation.verdict == "fail":
        reasons.append(evaluation.reason)
    return replace(
        evaluation,
        verdict="fail",
        confidence=min(evaluation.confidence, _SUPPORT_ON_A_VETO),
        reason=" ".join(dict.fromkeys(filter(None, reasons))),
        findings=(*vetoes, *judges_own),
    )


def _repeats(finding: Finding, veto: Finding) -> bool:
    """Whether the judge faults the words that a guard does, or their sentence against the same passage."""
    if not (finding.quote_span and veto.quote_span):
        return False
    encloses = finding.quote_span[0] <= veto.quote_span[0] and veto.quote_span[1] <= finding.quote_span[1]
    has_same_passage = veto.passage_span is not None and finding.passage_span == veto.passage_span
    return finding.quote_span == veto.quote_span or (encloses and has_same_passage)
