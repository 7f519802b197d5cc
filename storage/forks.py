"""Making a fork safe: it waits until no thread is using a database, and every connection is closed first.

SQLite keeps one table of locks for a process. A child that inherits it believes that it holds its parent's locks,
so when the parent exits and removes the log, whatever the child writes is lost, even on a new connection.
"""

import os
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

from judgeboard.storage.errors import StorageError

_PATIENCE_SECONDS = 70  # Longer than a writer waits for its turn.


class Closable(Protocol):
    def close(self) -> None: ...


class _Guard:
    def __init__(self) -> None:
        self.watched: weakref.WeakSet[Closable] = weakref.WeakSet()
        self._process = os.getpid()
        self._changed = threading.Condition()
        self._users: set[int] = set()
        self._forking = 0
        self._all_closed = False

    @contextmanager
    def using(self) -> Iterator[None]:
        """No fork happens during the block. Blocks may nest."""
        if self._process != os.getpid():
            self._adopt()
        thread = threading.get_ident()
        if thread in self._users:
            yield
            return
        with self._changed:
            self._changed.wait_for(lambda: not self._forking)
            self._users.add(thread)
        try:
            yield
        finally:
            with self._changed:
                self._users.discard(thread)
                self._changed.notify_all()

    def _adopt(self) -> None:
        """The fork gave no notice, as some C servers' do, or came in the middle of a transaction."""
        if self.watched:
            raise StorageError(
                "This process was forked while its database was open, so what it stored could be lost. "
                "Make the first call after the fork, or start workers by spawning them."
            )
        self._process = os.getpid()

    def before_fork(self) -> None:
        if self._process != os.getpid():
            return
        with self._changed:
            self._forking += 1
            self._changed.wait_for(lambda: self._users <= {threading.get_ident()}, _PATIENCE_SECONDS)
            self._all_closed = not self._users
            if self._all_closed:
                for one in list(self.watched):
                    one.close()

    def in_parent(self) -> None:
        if self._process == os.getpid():
            with self._changed:
                self._forking -= 1
                self._all_closed &= bool(self._forking)
                self._changed.notify_all()

    def in_child(self) -> None:
        if self._all_closed:
            self._process = os.getpid()
        self._changed, self._users, self._forking, self._all_closed = threading.Condition(), set(), 0, False


guard = _Guard()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=guard.before_fork, after_in_parent=guard.in_parent, after_in_child=guard.in_child
    )
