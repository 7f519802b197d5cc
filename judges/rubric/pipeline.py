"""From staging to stored scores and the scores file, for one run or for all that are pending."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from filelock import Timeout

from judgeboard.judges.errors import Cause, JudgeError
from judgeboard.judges.rubric.cells import rubrics_of
from judgeboard.judges.rubric.findings import Findings
from judgeboard.judges.rubric.plan import Plan, plan_run
from judgeboard.judges.rubric.rubrics import Rubrics, load_rubrics
from judgeboard.judges.rubric.runner import Runner, Tally
from judgeboard.judges.rubric.scores_file import scores_json, scores_path
from judgeboard.storage.capture import make_private_folder, write_private_file
from judgeboard.storage.clinical.cells import cell_rows
from judgeboard.storage.clinical.inputs import Capture, Prompt, prompt_key, read_staging
from judgeboard.storage.clinical.items import flag_unstable, has_results, known_captures, unfinished_runs
from judgeboard.storage.clinical.runs import capture_digest, list_runs, load_captures, store_run
from judgeboard.storage.clinical.score import Why
from judgeboard.storage.clinical.scorings import Scoring, latest_scoring, list_scorings, open_scoring
from judgeboard.storage.database import Database
from judgeboard.storage.errors import InputError

UNSTABLE_ABOVE = 0.5
STAGING_FOLDERS = "staging_folders"


@dataclass
class Arrivals:
    by_run: dict[str, list[tuple[Capture, str]]] = field(default_factory=dict)
    faults: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Report:
    scoring: Scoring
    findings: Findings
    plan: Plan
    tally: Tally
    changed_since_frozen: list[str]
    safety_left_out: list[str]
    unstable: list[str] | None
    """The dimension of each unstable cell, or None with no repeats."""


def gather(database: Database, staging: Path, inventory: Sequence[Prompt], run_name: str | None) -> Arrivals:
    """The captures not stored yet: of one run, or with no name, of every run that has work left."""
    for folder in ("inputs", "outputs", "scores", "dashboard"):
        make_private_folder(staging / folder)
    if str(staging) not in (folders := database.setting(STAGING_FOLDERS) or []):
        database.save_setting(STAGING_FOLDERS, [*folders, str(staging)])  # So that `prune` finds it.
    unfinished = unfinished_runs(database, [Cause.BAD_INPUT, Cause.TOO_LONG]) if run_name is None else set()
    known, offered = known_captures(database), {prompt_key(prompt.name) for prompt in inventory}
    arrivals = Arrivals({run_name: []} if run_name else {})
    for staged in read_staging(staging):
        capture = staged.capture
        if capture is None:
            if run_name is None or staged.run_id in (None, "", run_name):
                arrivals.faults.append(staged.fault)
        elif run_name in (None, capture.run_id):
            was_skipped = known.get(capture_digest(database, capture))
            if was_skipped is None:
                arrivals.by_run.setdefault(capture.run_id, []).append((capture, staged.captured_at))
            elif capture.run_id in unfinished or (was_skipped and prompt_key(capture.prompt_name) in offered):
                arrivals.by_run.setdefault(capture.run_id, [])
    for run in list_runs(database, sample=False) if run_name is None else ():
        if run.name in unfinished and not load_captures(database, run.id):
            arrivals.by_run.setdefault(run.name, [])
        if run.import_digest and arrivals.by_run.pop(run.name, None):
            arrivals.faults.append(f'Outputs of run "{run.name}", since an imported run has that id.')
    return arrivals


def staging_folders(database: Database, staging: Path) -> list[Path]:
    """This one, and every other that has been scored from."""
    return sorted({staging, *map(Path, database.setting(STAGING_FOLDERS) or [])})


def scored_with(database: Database, run_name: str) -> tuple[str, Rubrics] | None:
    """The judge and rubrics of the run's latest scoring. A judge that never answered does not count."""
    for run in list_runs(database, name=run_name, sample=False):
        for scoring in list_scorings(database, run_id=run.id, repeat=1):
            if has_results(database, scoring.id):
                return scoring.judge, rubrics_of(database, scoring.rubric_digest)
    return None


@contextmanager
def run_claimed(database: Database, run_name: str, *, wait: bool) -> Iterator[bool]:
    """One process scores a run at a time. Unlike a lease, the claim ends the moment its holder dies."""
    try:
        claim = database.lock(f"run-{database.digest(run_name)}").acquire(-1 if wait else 0)
    except Timeout:
        yield False
        return
    with claim:
        yield True


def score_run(
    runner: Runner,
    name: str,
    inventory: Sequence[Prompt],
    captured: Sequence[tuple[Capture, str]],
    staging: Path,
    repeats: int = 1,
) -> Report:
    """Call it inside `run_claimed`. Repeats bypass the cache."""
    database, rubrics = runner.database, runner.rubrics
    version, down = None, None
    try:
        version = runner.judge.version()
    except JudgeError as error:
        down = error
    run = store_run(database, name, inventory, captured)
    plan, tally = plan_run(database, run.id, rubrics), Tally()
    outputs = [one for one in plan.items if one.capture]
    if outputs and all(one.item == Why.PRUNED for one in outputs):
        raise InputError(f'Retention has removed the text of run "{name}", so it cannot be scored again.')
    with database.write() as connection:
        rubric = (rubrics.digest, rubrics.model_dump_json())
        scorings = [
            open_scoring(connection, run.id, runner.judge.name, version, rubric, n + 1)
            for n in range(repeats)
        ]
    for scoring in scorings:
        runner.score(scoring, plan, tally, use_cache=repeats == 1, down=down)
    unstable = _flag_unstable(database, scorings) if repeats > 1 else None
    write_private_file(scores_path(staging, name), scores_json(database, latest_scoring(database, run.id)))
    changed = [
        prompt.name for prompt in inventory if plan.frozen.get(prompt.name, prompt.text) != prompt.text
    ]
    left_out = sorted(load_rubrics().safety_dimensions() - rubrics.safety_dimensions())
    [scoring] = list_scorings(database, id=scorings[0].id)
    return Report(scoring, Findings.of(database, scoring), plan, tally, changed, left_out, unstable)


def remarks(report: Report) -> list[str]:
    tally, plan = report.tally, report.plan
    lines = [
        f"{tally.judged} items judged, {tally.cached} taken from the cache, {tally.errors.total()} errors."
    ]
    lines += [f"{count} errors: {message}" for message, count in tally.errors.most_common(5)]
    if not any(one.capture for one in plan.items):
        lines.append("No output was captured under this run id, so only the prompts were judged.")
    lists = {
        "Safety dimensions that this rubric leaves out": report.safety_left_out,
        "Outputs with no inventory row": plan.outputs_without_a_prompt,
        "Prompts with no output": plan.prompts_without_an_output,
        "Changed in the inventory, but judged as frozen when this run was first scored": report.changed_since_frozen,
    }
    lines += [f"{title}: {', '.join(names)}." for title, names in lists.items() if names]
    if report.unstable is not None:
        lines.append(f"{len(report.unstable)} cells are unstable (standard deviation over {UNSTABLE_ABOVE}).")
        lines += [
            f"Unstable: {dimension}, {count} cells." for dimension, count in Counter(report.unstable).items()
        ]
    return lines


def _flag_unstable(database: Database, repeats: Sequence[Scoring]) -> list[str]:
    cells = defaultdict(list)
    for scoring in repeats:
        for row in cell_rows(database, scoring.id):
            if row.score is not None:
                cells[row.kind, row.prompt_id, row.capture_id, row.dimension].append(row)
    unstable = [
        rows
        for rows in cells.values()
        if len(rows) > 1 and statistics.stdev(row.score for row in rows) > UNSTABLE_ABOVE
    ]
    flag_unstable(
        database,
        [scoring.id for scoring in repeats],
        [(row.item_id, row.dimension) for rows in unstable for row in rows],
    )
    return [rows[0].dimension for rows in unstable]
