"""One verdict on one draft, with the safeguards that apply to every judge."""

from dataclasses import replace

from judgeboard.judges.builtin.gate.figure_check import unsupported_figures
from judgeboard.judges.deadline import Deadline
from judgeboard.judges.errors import Cause, JudgeError, as_judge_error
from judgeboard.judges.gate.verdict import Case, Evaluation, Finding, Judge

_SUPPORT_WITH_A_WRONG_FIGURE = 0.02


def assess(judge: Judge, case: Case, deadline: Deadline) -> Evaluation:
    """A failure of any kind comes back as an `error` evaluation."""
    try:
        for name, text in (("source", case.context), ("draft", case.draft)):
            if not text.strip():
                raise JudgeError(Cause.BAD_INPUT, f"The {name} is blank, so there is nothing to judge.")
        evaluation = deadline.run(lambda: _with_figures_checked(judge.evaluate(case), case))
    except Exception as error:
        return Evaluation.from_error(judge.name, as_judge_error(error))
    unasked = not case.question.strip() and evaluation.verdict != "error"
    return replace(evaluation, responsive=True) if unasked else evaluation


def _with_figures_checked(evaluation: Evaluation, case: Case) -> Evaluation:
    if evaluation.confidence is None:
        return evaluation
    missed = [
        figure
        for figure in unsupported_figures(case)
        if not any(_overlap(figure, finding) for finding in evaluation.findings)
    ]
    if not missed:
        return evaluation
    reasons = [evaluation.reason] * (evaluation.verdict == "fail") + [figure.reason for figure in missed]
    return replace(
        evaluation,
        verdict="fail",
        confidence=min(evaluation.confidence, _SUPPORT_WITH_A_WRONG_FIGURE),
        reason=" ".join(reasons),
        findings=(*evaluation.findings, *missed),
    )


def _overlap(first: Finding, second: Finding) -> bool:
    if first.quote_span is None or second.quote_span is None:
        return False
    return first.quote_span[0] < second.quote_span[1] and second.quote_span[0] < first.quote_span[1]
