"""The operator's gate, kept up to date."""

import time
from collections.abc import Callable

from judgeboard.judges.gate.loop import Gate

_KEPT_SECONDS = 0.25


class CurrentGate:
    """A threshold that is saved in the console applies here too, without being read for every call."""

    def __init__(self, configure: Callable[[], Gate]) -> None:
        self.configure = configure
        self.latest, self._configured_at = configure(), time.monotonic()

    def __call__(self) -> Gate:
        """May read the database, so it is not for the event loop."""
        if time.monotonic() - self._configured_at > _KEPT_SECONDS:
            self._configured_at = time.monotonic()
            self.latest = self.configure()
        return self.latest
