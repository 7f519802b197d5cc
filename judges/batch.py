"""Running many judge calls at once: slower when the judge limits their rate, and not at all when it is down."""

import random
import threading
from collections.abc import Callable, Iterator, Sequence
from queue import SimpleQueue
from typing import Generic, TypeVar

from judgeboard.judges.deadline import in_background
from judgeboard.judges.errors import Cause, JudgeError
from judgeboard.judges.pacing import held_back

Task = TypeVar("Task")
Result = TypeVar("Result")
Progress = Callable[[int, int], None]
"""Told how many items are done, and of how many."""

_OUTAGES_IN_A_ROW = 5


def no_progress(done: int, total: int) -> None:
    pass


class JudgeDown(JudgeError):
    """The batch stopped early. Everything that was tried has been handed over."""


class _Schedule(Generic[Task]):
    """Which task starts next, and when. A task's deadline runs only once it has started."""

    def __init__(self, tasks: Sequence[Task], concurrency: int) -> None:
        self.waiting = list(reversed(tasks))
        self.outages: list[tuple[Cause, str]] = []
        self._concurrency = self._allowed = concurrency
        self._running = self._answered = 0
        self._stopped = False
        self._changed = threading.Condition()

    def take(self) -> tuple[Task, int] | None:
        """The next task, and how many had been answered when it started."""
        with self._changed:
            self._changed.wait_for(lambda: self._stopped or self._running < self._allowed)
            if self._stopped or not self.waiting:
                return None
            self._running += 1
            # After an outage, a task from anywhere shows whether the fault was the model's or those rows'.
            task = self.waiting.pop(random.randrange(len(self.waiting)) if self.outages else -1)
            return task, self._answered

    def settle(self, taken: tuple[Task, int], cause: Cause | None, message: str, *, was_held: bool) -> bool:
        """Whether the result stands. One that only lost its turn to the batch's other tasks is run again."""
        task, answered_before = taken
        with self._changed:
            self._changed.notify_all()
            self._running -= 1
            self._allowed = (
                max(1, self._allowed // 2) if was_held else min(self._allowed + 1, self._concurrency)
            )
            crowded_out = (
                was_held and cause in (Cause.BUSY, Cause.TIMEOUT) and self._answered > answered_before
            )
            if crowded_out and not self._stopped:
                self.waiting.append(task)
                return False
            if cause and cause.is_outage:
                self.outages.append((cause, message))
                self._stopped |= len(self.outages) >= max(_OUTAGES_IN_A_ROW, self._concurrency)
            elif not self._stopped:
                self.outages.clear()
                self._answered += 1
            return True

    def stop(self) -> None:
        with self._changed:
            self._stopped = True
            self._changed.notify_all()


def run_batch(
    work: Callable[[Task], Result],
    tasks: Sequence[Task],
    concurrency: int,
    failure_of: Callable[[Result], tuple[Cause | None, str]],
) -> Iterator[list[tuple[Task, Result]]]:
    """Start `tasks` in order and yield results as they arrive, in groups, so that one commit stores several.

    `work` must store nothing itself: under a rate limit it may be run again.
    """
    schedule = _Schedule(tasks, concurrency)
    arrived: SimpleQueue[tuple[Task, Result] | None] = SimpleQueue()

    def worker() -> None:
        try:
            while taken := schedule.take():
                held_back.set(held := threading.Event())
                result = work(taken[0])
                if schedule.settle(taken, *failure_of(result), was_held=held.is_set()):
                    arrived.put((taken[0], result))
        except BaseException:
            schedule.stop()
            raise

    workers = [in_background(worker) for _ in range(min(concurrency, len(tasks)))]
    for future in workers:
        future.add_done_callback(lambda _: arrived.put(None))
    running = len(workers)
    try:
        while running:
            group = [arrived.get(), *(arrived.get() for _ in range(arrived.qsize()))]
            running -= sum(entry is None for entry in group)
            if results := [entry for entry in group if entry is not None]:
                yield results
    finally:
        schedule.stop()
    for future in workers:
        future.result()
    if schedule.waiting:
        cause, message = schedule.outages[-1]
        state = "is busy" if cause == Cause.BUSY else "is down"
        raise JudgeDown(cause, f"Not tried, because the model {state}. {message}")
