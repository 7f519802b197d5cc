"""Counts for Prometheus. Every label is one of our own fixed words, so none can hold a customer's text."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from judgeboard.api.refusals import STATUSES
from judgeboard.api.turns import Turns
from judgeboard.api.workers import Workers
from judgeboard.judges.errors import Cause
from judgeboard.judges.gate.desk import GROUPS
from judgeboard.judges.gate.result import OUTCOMES, GateResult
from judgeboard.storage.database import open_database
from judgeboard.storage.errors import StorageError
from judgeboard.storage.payments.actions import FOR_A_PERSON, open_case_counts

_BUCKETS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 20, 30, 60, 120)


class Metrics:
    def __init__(self, turns: Turns, workers: Workers) -> None:
        self._registry = registry = CollectorRegistry()
        self._calls = self._counter("gate_calls", "Stored gate calls.", outcome=OUTCOMES)
        self._errors = self._counter("gate_errors", "Calls that a failure escalated.", cause=tuple(Cause))
        self._cost = self._counter("gate_cost_dollars", "Spent on stages whose price is known.")
        self._unpriced = self._counter("gate_unpriced_calls", "Calls to a model whose price is not known.")
        self._tokens = self._counter("gate_tokens", "Tokens read and written.", kind=("input", "output"))
        self.abandoned = self._counter("gate_abandoned_calls", "Calls whose caller went before the answer.")
        self.repeats = self._counter("gate_repeated_calls", "Retries that were given the first result.")
        self.refusals = self._counter("refusals", "Requests that got an error.", code=tuple(STATUSES))
        self._seconds = Histogram(
            "judgeboard_gate_seconds",
            "From arrival to the stored record.",
            buckets=_BUCKETS,
            registry=registry,
        )
        self._gauge("gate_in_flight", "Calls accepted and not yet answered.", lambda: turns.in_flight)
        self._gauge("gate_waiting", "Calls in the queue for the judge.", lambda: turns.waiting)
        self._gauge("gate_workers", "Extra judging processes that are ready.", lambda: len(workers.ready))
        registry.register(_InboxDepth())
        ProcessCollector(registry=registry)

    def _counter(self, name: str, meaning: str, **labels: tuple[str, ...]) -> Counter:
        counter = Counter(f"judgeboard_{name}", meaning, list(labels), registry=self._registry)
        for values in labels.values():
            for value in values:
                counter.labels(value)  # From zero, or an alert on its rate would miss the first one.
        return counter

    def _gauge(self, name: str, meaning: str, read: Callable[[], float]) -> None:
        Gauge(f"judgeboard_{name}", meaning, registry=self._registry).set_function(read)

    def count_spending(self, result: GateResult) -> None:
        self._cost.inc(sum(stage.cost or 0 for stage in result.audit))
        self._unpriced.inc(result.cost is None)
        self._tokens.labels("input").inc(sum(stage.tokens.input for stage in result.audit))
        self._tokens.labels("output").inc(sum(stage.tokens.output for stage in result.audit))

    def count_call(self, result: GateResult, seconds: float) -> None:
        self._calls.labels(result.outcome).inc()
        self._seconds.observe(seconds)
        if result.failure:
            self._errors.labels(result.failure).inc()

    def text(self) -> bytes:
        return generate_latest(self._registry)


class _InboxDepth(Collector):
    def collect(self) -> Iterator[GaugeMetricFamily]:
        """Absent while the database cannot be read, since zero would say that nobody waits."""
        with suppress(StorageError):
            counts = open_by_group()
            depth = GaugeMetricFamily(
                "judgeboard_inbox_cases", "Open cases, from any caller.", labels=["group"]
            )
            for group in GROUPS:
                depth.add_metric([group], counts.get(group, 0))
            yield depth


def open_by_group() -> dict[str, int]:
    return {outage or FOR_A_PERSON: count for outage, count in open_case_counts(open_database()).items()}
