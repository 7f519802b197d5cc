"""Which clinical text is due to go, and which must stay because someone still needs it."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path

from judgeboard.judges.rubric.cells import cell_records
from judgeboard.judges.rubric.pipeline import run_claimed, staging_folders
from judgeboard.storage.changes import account_name, record_removal
from judgeboard.storage.clinical import erasure
from judgeboard.storage.clinical.inputs import read_staging
from judgeboard.storage.clinical.items import known_captures
from judgeboard.storage.clinical.runs import (
    Run,
    StoredCapture,
    capture_digest,
    list_runs,
    load_captures,
    load_prompts,
)
from judgeboard.storage.clinical.scorings import list_scorings
from judgeboard.storage.clinical.trials import trial_run_ids
from judgeboard.storage.database import Database
from judgeboard.storage.schema import timestamp

DEFAULT_DAYS = 30


@dataclass
class Pruning:
    outputs: int = 0
    files: list[Path] = field(default_factory=list)
    other_texts: int = 0
    spared: list[str] = field(default_factory=list)


def prune(database: Database, staging: Path, days: float, *, dry_run: bool, spare: bool = True) -> Pruning:
    moment = datetime.now(UTC) - timedelta(days=days)
    cutoff, pruning = timestamp(moment), Pruning()
    due: list[StoredCapture] = []
    with ExitStack() as claims:
        trials = trial_run_ids(database)  # Nobody is expected to review these.
        for run_id in erasure.runs_with_text_before(database, cutoff):
            [run] = list_runs(database, id=run_id)
            if dry_run or claims.enter_context(run_claimed(database, run.name, wait=False)):
                due += _due_in(database, run, cutoff, pruning, spare and run_id not in trials)
            else:
                pruning.spared.append(f"Run {run.name}: being scored now")
        folders = staging_folders(database, staging)
        _find_files(database, folders, {capture.digest for capture in due}, moment, pruning, spare)
        pruning.outputs, pruning.other_texts = len(due), erasure.count_other_text(database, cutoff)
        if not dry_run:
            counts = {"outputs": len(due), "files": len(pruning.files), "other": pruning.other_texts}
            if any(counts.values()):
                record_removal(database, "retention", "clinical", account_name(), counts)
            for path in pruning.files:  # First, or a file left by a crash would be taken for a new arrival.
                path.unlink(missing_ok=True)
            erasure.erase(database, [capture.id for capture in due], cutoff)
    return pruning


def _due_in(database: Database, run: Run, cutoff: str, pruning: Pruning, spare: bool) -> list[StoredCapture]:
    """A patient's sections go together: a risk is judged against the whole report."""
    reports = defaultdict(list)
    for capture in load_captures(database, run.id):
        if not capture.pruned:
            reports[capture.case].append(capture)
    needs = (
        _needs(database, run, [capture for report in reports.values() for capture in report]) if spare else {}
    )
    due = []
    for case, report in reports.items():
        if all(capture.captured_at <= cutoff for capture in report):
            reasons = Counter(needs[capture.id] for capture in report if capture.id in needs)
            if reasons:
                listed = ", ".join(f"{count} {reason}" for reason, count in reasons.items())
                pruning.spared.append(f"Run {run.name}, case {case}: {listed}")
            else:
                due += report
    return due


def _needs(database: Database, run: Run, captures: list[StoredCapture]) -> dict[int, str]:
    scorings = list_scorings(database, run_id=run.id, repeat=1)
    status = {
        cell["capture_id"]: cell["item_status"]
        for one in scorings[:1]
        for cell in cell_records(database, one)
    }
    # A second judge's pass does not excuse the first judge's finding, though a judge that never answered found nothing.
    awaiting = [
        cell
        for one in scorings
        for cell in cell_records(database, one)
        if cell["awaiting"] and cell["item_status"] == "done"
    ]
    # A captured wording goes with its last output, so its own review holds those outputs back.
    captured = {prompt.id for prompt in load_prompts(database, run.id) if not prompt.in_inventory}
    wordings = captured & {cell["prompt_id"] for cell in awaiting if cell["kind"] == "prompt"}
    outputs, needs = {cell["capture_id"] for cell in awaiting}, {}
    for capture in captures:
        if status.get(capture.id) != "done":
            needs[capture.id] = "errored" if status.get(capture.id) == "error" else "unscored"
        elif capture.id in outputs or capture.prompt_id in wordings:
            needs[capture.id] = "awaiting a safety review"
    return needs


def _find_files(
    database: Database,
    folders: Iterable[Path],
    due: set[str],
    moment: datetime,
    pruning: Pruning,
    spare: bool,
) -> None:
    stored = known_captures(database)
    for folder in folders:
        for staged in read_staging(folder):
            digest = capture_digest(database, staged.capture) if staged.capture else None
            overdue = digest not in stored and staged.captured_at <= timestamp(moment)
            if digest in due or (overdue and not spare):
                pruning.files.append(staged.path)
            elif overdue:
                pruning.spared.append(f"{staged.path}: {'unscored' if digest else 'unreadable, so unscored'}")
        # A writer that was killed leaves one of these behind. A minute's grace spares one in mid-write.
        before = min(moment, datetime.now(UTC) - timedelta(minutes=1)).timestamp()
        pruning.files += [
            path for path in folder.glob("outputs/.*.partial") if path.stat().st_mtime <= before
        ]
