"""Committing together what several threads are waiting to write, since one sync to disk costs more than many rows."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Generic, TypeVar

from judgeboard.storage.errors import StorageError

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


class Together(Generic[Item, Outcome]):
    """The first thread to arrive commits. Those that arrive meanwhile wait, and one of them commits for all."""

    def __init__(self) -> None:
        self._waiting: list[tuple[Item, Future[Outcome]]] = []
        self._busy = False
        self._changed = threading.Condition()

    def submit(self, item: Item, commit: Callable[[list[Item]], Sequence[Outcome]]) -> Outcome:
        """`commit` gives an outcome for each item. If it raises, so does every call in its group."""
        mine: Future[Outcome] = Future()
        with self._changed:
            self._waiting.append((item, mine))
            self._changed.wait_for(lambda: mine.done() or not self._busy)
            if mine.done():
                return mine.result()
            group, self._waiting, self._busy = self._waiting, [], True
        failure: Exception = StorageError("The write was interrupted.")
        try:
            for (_, future), outcome in zip(group, commit([one for one, _ in group]), strict=True):
                future.set_result(outcome)
        except Exception as error:
            failure = error
        finally:
            for _, future in group:
                if not future.done():
                    future.set_exception(failure)
            with self._changed:
                self._busy = False
                self._changed.notify_all()
        return mine.result()
