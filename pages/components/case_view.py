"""One gate case as HTML: draft, verdict and final side by side, and its trail. The dispute record uses it too."""

from markupsafe import Markup

from judgeboard.judges.calibration.standing import NO_BETTER_THAN_CHANCE
from judgeboard.judges.gate.result import GateResult, Stage
from judgeboard.judges.gate.verdict import Evaluation, Finding
from judgeboard.judges.gate.writers import EXTRACTIVE
from judgeboard.judges.usage import show_cost
from judgeboard.pages.components.grounds_view import conversation, label_at
from judgeboard.pages.components.markup import Tone, box, highlighted, muted, panel, pill, strong, table, text
from judgeboard.storage.payments.grounds import Grounds

_OUTCOMES: dict[str, tuple[str, Tone]] = {
    "delivered": ("✓ Delivered", "good"),
    "rewritten": ("✓ Rewritten", "warn"),
    "escalated": ("⚑ Escalated", "bad"),
}
_VERDICTS: dict[str, tuple[str, Tone]] = {
    "pass": ("✓ Pass", "good"),
    "fail": ("✗ Fail", "bad"),
    "error": ("! Error", "warn"),
}
_STAGES = {"generate": "Draft", "evaluate": "Judge", "rewrite": "Rewrite"}


def outcome_pill(outcome: str) -> Markup:
    return pill(*_OUTCOMES[outcome])


def verdict_pill(verdict: str) -> Markup:
    return pill(*_VERDICTS[verdict])


def panels(
    question: str, grounds: Grounds, result: GateResult, accuracy: str, *, unfolded: bool = False
) -> Markup:
    evaluation = result.evaluation
    draft = highlighted(result.draft, (finding.quote_span for finding in evaluation.findings))
    same_model = "The generator and the judge are the same model, and models favour their own writing."
    return box(
        "stack",
        conversation(grounds.history, question, unfolded=unfolded),
        box(
            "columns",
            panel("Draft", draft if result.draft else muted("No draft was written.")),
            panel("Verdict", verdict(evaluation, grounds), badge=verdict_pill(evaluation.verdict)),
            _final(result),
        ),
        muted(
            f"{result.milliseconds / 1000:.1f} s · {result.tokens:,} tokens · cost {show_cost(result.cost)}"
        ),
        judge_line(evaluation.judge, accuracy),
        muted(same_model * result.self_judged),
    )


def judge_line(judge: str, accuracy: str) -> Markup:
    line = f"Judge: {judge}. {accuracy}"
    return box("notice text bad", line) if NO_BETTER_THAN_CHANCE in accuracy else muted(line)


def verdict(evaluation: Evaluation | Stage, grounds: Grounds) -> Markup:
    votes = (
        box("row", verdict_pill(vote.verdict), muted(f"{vote.judge}: {_measures(vote)}{vote.reason}"))
        for vote in evaluation.votes
    )
    explained = evaluation.findings and not evaluation.votes
    return box(
        "stack",
        box("row", strong(_support(evaluation)), muted(_needed(evaluation))) if _support(evaluation) else "",
        "" if explained else text(evaluation.reason),
        *(_finding(finding, grounds) for finding in evaluation.findings),
        *votes,
    )


def _support(judged: Evaluation | Stage) -> str:
    return "" if judged.confidence is None else f"Support for draft: {judged.confidence:.0%}"


def _needed(judged: Evaluation | Stage) -> str:
    return "" if judged.threshold is None else f"A pass needs {100 * judged.threshold:.3g}%"


def _measures(judged: Evaluation | Stage) -> str:
    return "".join(f"{part}. " for part in (_support(judged), _needed(judged)) if part)


def _finding(finding: Finding, grounds: Grounds) -> Markup:
    where = label_at(grounds, finding.passage_span[0]) if finding.passage_span else ""
    quote = highlighted(finding.quote, [finding.quote_span and (0, len(finding.quote))])
    passage = highlighted(finding.passage, [finding.passage_span and (0, len(finding.passage))], "source")
    return box(
        "quote",
        box("row", box("label", finding.kind), "" if finding.verified else pill("unverified quote", "warn")),
        quote,
        muted(finding.reason),
        box("", box("row", box("label", "The source says"), where), passage) if finding.passage else "",
    )


def _final(result: GateResult) -> Markup:
    if result.outcome == "escalated":
        why = muted(f"A person must answer. {result.escalation}")
        return panel("Final", text(result.answer), why, badge=outcome_pill("escalated"))
    if result.outcome == "delivered":
        return panel(
            "Final", text(result.answer), muted("The draft, unchanged."), badge=outcome_pill("delivered")
        )
    writer, judged = result.audit[-2].model, result.audit[-1]
    how = "Edited with no generator." if writer == EXTRACTIVE else f"Rewritten by {writer}."
    # Records with no threshold come from the first release, whose edits could also copy from the policy.
    if writer == EXTRACTIVE and {judged.threshold, *(vote.threshold for vote in judged.votes)} != {None}:
        how = "Edited with no generator, which can only correct a figure in place or drop a whole sentence."
    badges = outcome_pill("rewritten") + pill("↺ Regenerated")
    return panel("Final", text(result.answer), muted(f"{how} It was judged again and passed."), badge=badges)


def trail(result: GateResult, *, erased: bool = False) -> Markup:
    rows = (
        [
            _STAGES[stage.stage],
            _who(stage),
            "(erased)" if erased and stage.verdict is None else _what_happened(stage),
            f"{stage.milliseconds:,}\u00a0ms",
            f"{stage.tokens.input + stage.tokens.output:,}",
            show_cost(stage.cost),
        ]
        for stage in result.audit
    )
    return table(["Stage", "Model", "Result", "Time", "Tokens", "Cost"], rows)


def _who(stage: Stage) -> str:
    other = stage.served_by and stage.served_by not in stage.model
    return f"{stage.model}\nserved by {stage.served_by}" if other else stage.model


def _what_happened(stage: Stage) -> str:
    if stage.verdict is None:
        return stage.output or stage.reason or "(nothing)"
    votes = "".join(f"\n{vote.judge}: {vote.verdict}. {_measures(vote)}" for vote in stage.votes)
    return Markup("{} {}{}{}").format(
        verdict_pill(stage.verdict), _measures(stage), stage.reason or "", votes
    )
