"""What a suite's replay found: the change's own effects first, and unmet expectations apart from them."""

from collections.abc import Sequence

from markupsafe import Markup

from judgeboard.judges.calibration.standing import standing_of
from judgeboard.judges.gate.result import GateResult
from judgeboard.pages.components import case_view, safe
from judgeboard.pages.components.markup import box, highlighted, muted, panel, pill, strong, text, word_diff
from judgeboard.pages.components.paging import one_page
from judgeboard.storage.database import Database
from judgeboard.storage.jobs import Job
from judgeboard.storage.payments.records import Record, load_record
from judgeboard.storage.payments.replays import Replayed


def show_summary(job: Job, replayed: Sequence[Replayed]) -> None:
    judged = [one for one in replayed if not one.errored]
    if not judged:
        safe.notice("Nothing was judged, so this replay shows nothing about the policy.", "warn")
        return
    flipped, unmet = sum(one.flipped for one in judged), sum(one.unmet for one in judged)
    wrong = sum(one.saved_verdict == "fail" for one in judged)
    unjudged = max(job.total, len(replayed)) - len(judged)
    whole = job.status == "done" and not unjudged
    if any(one.changed for one in replayed):
        effects = f"{flipped} of {len(judged)} outcomes flipped. Saved answers that are now wrong: {wrong}."
        safe.notice(effects, "good" if whole and not (flipped or wrong) else "warn")
    elif replayed[0].present_outcome:
        safe.notice(f"No change to the policy was tried, so 0 of {len(judged)} outcomes flipped.")
    outdated = sum(
        bool(one.outdated_record_id) or (one.saved_verdict == "fail" and not one.changed) for one in judged
    )
    safe.notice(
        f"{unmet} of {len(judged)} outcomes are not what the suite expects."
        + f" Saved answers that fail under the present policy: {outdated}." * bool(outdated)
        + f" Could not be judged: {unjudged}." * bool(unjudged),
        "good" if whole and not (unmet or outdated) else "warn",
    )
    safe.show(case_view.judge_line(job.parameters["judge"], standing_of(job.parameters["judge"]).sentence))


def show_scenarios(database: Database, job: Job, replayed: Sequence[Replayed]) -> None:
    ordered = sorted(replayed, key=lambda one: (one.flipped, one.needs_a_look), reverse=True)
    for one in one_page(ordered, 10, f"replay-{job.id}"):
        ids = (one.record_id, one.saved_record_id, one.outdated_record_id)
        now, again, outdated = (load_record(database, record_id) if record_id else None for record_id in ids)
        if now:
            safe.show(_heading(one), box("columns", *_panels(one, now, again, outdated)))


def _heading(one: Replayed) -> Markup:
    return box(
        "row",
        text(strong(one.name)),
        case_view.outcome_pill(one.outcome),
        pill("Judge error", "warn") if one.errored else "",
        pill(f"Flipped from {one.present_outcome}", "bad") if one.flipped else "",
        pill(f"Expected {one.expected}", "warn") if one.unmet else muted("as expected" * (not one.errored)),
    )


def _panels(one: Replayed, now: Record, again: Record | None, outdated: Record | None) -> list[Markup]:
    result = GateResult.from_json(now.result)
    answer, panels = text(result.answer), []
    if outdated:
        panels.append(_failed("The saved answer fails under the present policy", outdated))
    if again and one.saved_verdict != "pass":
        fate = "is now wrong" if one.saved_verdict == "fail" else "could not be judged"
        panels.append(_failed(f"The {'present' if outdated else 'saved'} answer {fate}", again))
    if again and not result.escalation:
        answer = word_diff(GateResult.from_json(again.result).draft, result.answer)
    return [*panels, panel("The answer now", answer, muted(result.escalation))]


def _failed(title: str, record: Record) -> Markup:
    result = GateResult.from_json(record.result)
    marked = highlighted(result.draft, (finding.quote_span for finding in result.evaluation.findings))
    return panel(title, marked, case_view.verdict(result.evaluation, record.grounds))
