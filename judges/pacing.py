"""Waiting out a server's rate limit. Calls queue in the order in which they were first made."""

import bisect
import math
import random
import threading
import time
from collections.abc import Callable
from contextvars import ContextVar
from typing import TypeVar

from judgeboard.judges.deadline import seconds_left
from judgeboard.judges.errors import Cause, JudgeError

T = TypeVar("T")

_LONGEST_GUESSED_PAUSE = 16
_LONGEST_PAUSE = 300
"""A server that asks for longer is asked again then, since its limit may have been raised."""
_LONGEST_WAIT = 3600
_NEXT_ANYWAY_SECONDS = 5
"""One slow call must not hold up the queue behind it."""
_MARGIN_SECONDS = 0.2
"""Giving up just before the deadline lets the error name the rate limit."""

held_back: ContextVar[threading.Event | None] = ContextVar("held_back", default=None)
"""Set by a batch, to learn whether a task had to wait."""


class Throttled(JudgeError):
    """The server works, and has asked us to call later."""

    def __init__(self, message: str, retry_after: float | None) -> None:
        super().__init__(Cause.BUSY, message)
        self.retry_after = retry_after


class Pacer:
    """After a refusal nobody calls until the pause is over. Then one call goes, and one more with each success."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._queue: list[tuple[float, int]] = []
        self._in_flight = 0
        self._most_in_flight = math.inf
        self._resume_at = self._refused_at = self._sent_at = -math.inf
        self._guessed_pause = 0.0
        self._complaint = ""

    def call(self, send: Callable[[], T], first_pause: float) -> T:
        """Repeat `send` while it is throttled, for as long as the deadline allows."""
        now = time.monotonic()
        place, give_up_at = (now, threading.get_ident()), now + min(seconds_left(), _LONGEST_WAIT)
        while True:
            sent_at = self._await_turn(place, give_up_at - _MARGIN_SECONDS)
            refusal = None
            try:
                return send()
            except Throttled as throttled:
                refusal = throttled
                _note_held_back()
                if time.monotonic() + (throttled.retry_after or 0) > give_up_at:
                    raise self._out_of_time(str(throttled)) from None
            finally:
                self._finish(sent_at, refusal, first_pause)

    def _await_turn(self, place: tuple[float, int], give_up_at: float) -> float:
        with self._changed:
            bisect.insort(self._queue, place)
            try:
                while (now := time.monotonic()) < (opens_at := self._opens_at(place)):
                    _note_held_back()
                    if max(now, self._resume_at) >= give_up_at:
                        raise self._out_of_time(self._complaint)
                    self._changed.wait(min(opens_at, give_up_at) - now)
            finally:
                self._queue.remove(place)
                self._changed.notify_all()
            self._in_flight += 1
            self._sent_at = now
            return now

    def _opens_at(self, place: tuple[float, int]) -> float:
        if self._queue[0] != place:
            return math.inf
        if self._in_flight < self._most_in_flight:
            return self._resume_at
        return max(self._resume_at, self._sent_at + _NEXT_ANYWAY_SECONDS)

    def _finish(self, sent_at: float, refusal: Throttled | None, first_pause: float) -> None:
        with self._changed:
            self._in_flight -= 1
            # A call that was sent before the last refusal says nothing about whether the pause was long enough.
            informative = sent_at >= self._refused_at
            if refusal:
                if informative:
                    self._refused_at = time.monotonic()
                    self._guessed_pause = min(2 * self._guessed_pause or first_pause, _LONGEST_GUESSED_PAUSE)
                pause = refusal.retry_after or self._guessed_pause * random.uniform(0.75, 1.25)
                self._resume_at = max(self._resume_at, time.monotonic() + min(pause, _LONGEST_PAUSE))
                self._most_in_flight, self._complaint = 1, str(refusal)
            else:
                self._most_in_flight += 1
                if informative:
                    self._guessed_pause = 0
            self._changed.notify_all()

    @staticmethod
    def _out_of_time(complaint: str) -> Throttled:
        advice = "The deadline allows no longer wait. Try again later, or raise the limit or the deadline."
        return Throttled(f"{complaint} {advice}", None)


def _note_held_back() -> None:
    if event := held_back.get():
        event.set()
