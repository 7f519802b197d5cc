"""What replays and retries share: running many cases through the gate, and owning up to failures."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from judgeboard.judges import specs
from judgeboard.judges.batch import JudgeDown, Progress, Task, run_batch
from judgeboard.judges.errors import Cause, JudgeError
from judgeboard.judges.gate.batch import failure_of
from judgeboard.judges.gate.loop import Gate
from judgeboard.judges.gate.result import GateResult
from judgeboard.storage.database import Database
from judgeboard.storage.jobs import WorkLeftUndone
from judgeboard.storage.payments.records import Record, store_records


@dataclass(frozen=True)
class Rerun:
    """One task's work, not yet stored: under a rate limit it may be dropped and done again."""

    result: GateResult
    """Of several, the one with the worst failure."""
    records: Sequence[Record]
    afterwards: Callable[[], object]
    """Stores what refers to the records."""


@dataclass
class Tally:
    judged: int = 0
    failed: int = 0
    skipped: int = 0

    @property
    def done(self) -> int:
        return self.judged + self.failed + self.skipped


def run_all(
    database: Database,
    gate: Gate,
    work: Callable[[Task], Rerun | None],
    tasks: Sequence[Task],
    progress: Progress,
) -> Tally:
    """`work` returns None for a task that it skips.

    The job is not done if nothing could be judged (JudgeError), or an outage spoiled part (WorkLeftUndone).
    """
    tally, faults = Tally(), dict[Cause, str]()
    progress(0, len(tasks))
    gate.judge.prepare()
    concurrency = specs.usual_concurrency(gate.judge.name, gate.writer.name)
    try:
        for group in run_batch(work, tasks, concurrency, _failure_of):
            reruns = [rerun for _, rerun in group if rerun]
            store_records(database, [record for rerun in reruns for record in rerun.records])
            tally.skipped += len(group) - len(reruns)
            for rerun in reruns:
                rerun.afterwards()
                cause, message = _failure_of(rerun)
                if cause:
                    tally.failed += 1
                    faults[cause] = message
                else:
                    tally.judged += 1
            progress(tally.done, len(tasks))
    except JudgeDown as down:
        faults.setdefault(down.cause, str(down))
    for cause, message in faults.items():
        if cause.is_outage or not tally.judged:
            wanted = len(tasks) - tally.skipped
            message = f"{wanted - tally.judged:,} of {wanted:,} could not be judged. {message}"
            raise WorkLeftUndone(message) if tally.judged else JudgeError(cause, message)
    return tally


def _failure_of(rerun: Rerun | None) -> tuple[Cause | None, str]:
    return failure_of(rerun.result) if rerun else (None, "")
