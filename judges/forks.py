"""What must not cross a fork. A child that used its parent's socket would read another process's verdict."""

import os
import sys
import threading
from collections.abc import Callable
from functools import cached_property
from typing import Generic, TypeVar

T = TypeVar("T")

_making = threading.RLock()
_inherited: list[object] = []
"""Never freed: closing a parent's client could wait for a lock whose holder did not survive the fork."""


class PerProcess(Generic[T]):
    """A client, lock or pool that is made on first use, once in each process."""

    def __init__(self, make: Callable[[], T]) -> None:
        self._make = make
        self._made: tuple[int, T] | None = None

    def get(self) -> T:
        # The process id also notices servers that fork from C and run no Python hooks.
        if (made := self._made) and made[0] == os.getpid():
            return made[1]
        with _making:
            if not self._made or self._made[0] != os.getpid():
                if self._made:
                    _inherited.append(self._made)
                self._made = os.getpid(), self._make()
            return self._made[1]

    def forget(self) -> None:
        """Make it again on the next use."""
        with _making:
            self._made = None


def _unlock_cached_properties() -> None:
    """Python 3.11 gives each `cached_property` one lock, which another thread may have held at the fork."""
    ours = [module for name, module in sys.modules.items() if name.startswith("judgeboard.")]
    for owner in (value for module in ours for value in vars(module).values() if isinstance(value, type)):
        for attribute in vars(owner).values():
            if type(attribute) is cached_property:
                vars(attribute)["lock"] = threading.RLock()


def _start_child() -> None:
    global _making
    _making = threading.RLock()
    if sys.version_info < (3, 12):
        _unlock_cached_properties()


if hasattr(os, "register_at_fork"):
    # A fork waits for a client that is being made, so that the child inherits no half-imported SDK.
    os.register_at_fork(
        before=lambda: _making.acquire(),
        after_in_parent=lambda: _making.release(),
        after_in_child=_start_child,
    )
