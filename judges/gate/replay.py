"""Replaying a suite under another judge, generator or policy, and taking up what the replay found."""

from collections.abc import Sequence
from dataclasses import replace

from judgeboard.judges.batch import Progress
from judgeboard.judges.gate.loop import Gate
from judgeboard.judges.gate.policies import Changes, Policy, policies_in
from judgeboard.judges.gate.recording import record_of
from judgeboard.judges.gate.rerun import Rerun, run_all
from judgeboard.judges.gate.result import GateResult
from judgeboard.judges.gate.scenarios import enquiry_of
from judgeboard.storage.database import Database
from judgeboard.storage.errors import InputError
from judgeboard.storage.jobs import Job
from judgeboard.storage.payments.records import Record, load_record
from judgeboard.storage.payments.replays import Replayed, load_replay, store_replayed
from judgeboard.storage.payments.scenarios import Scenario, keep_final_answer, load_suite, revise_suite
from judgeboard.storage.payments.unsaved import Owner

_OVERTAKEN = "The suite has changed since this replay, so nothing was saved. Replay it again."


def suite_policies(scenarios: Sequence[Scenario]) -> dict[str, Policy]:
    return policies_in(
        [(one.grounds, one.customer or one.record_id, Owner(scenario_id=one.id)) for one in scenarios]
    )


def replay_suite(
    database: Database, job_id: int, suite: str, gate: Gate, changes: Changes, progress: Progress
) -> None:
    """The present and the tried policy meet the same judge, so that a flip is the change's own doing."""
    scenarios = load_suite(database, suite)

    def replay(position: int) -> Rerun:
        saved = scenarios[position]
        runs = _Runs(gate)
        replayed, answer = _compare(runs, saved, changes.to_scenario(saved))

        def note() -> None:
            if answer and saved.final_answer is None and replayed.present_outcome == saved.expected:
                keep_final_answer(database, saved, answer)
            store_replayed(database, job_id, position, replayed)

        return Rerun(runs.worst, runs.records, note)

    run_all(database, gate, replay, range(len(scenarios)), progress)


class _Runs:
    """The gate's results for one scenario. The same words never meet the same policy twice."""

    def __init__(self, gate: Gate) -> None:
        self._gate = gate
        self._results: dict[str, GateResult] = {}
        self.records: list[Record] = []

    @property
    def worst(self) -> GateResult:
        return max(self._results.values(), key=lambda one: (bool(one.outage), bool(one.failure)))

    def whole(self, scenario: Scenario, gate: Gate | None = None) -> GateResult:
        if scenario.digest not in self._results:
            enquiry = enquiry_of(scenario)
            result = self._results[scenario.digest] = (gate or self._gate).decide(enquiry)
            self.records.append(record_of(enquiry, result, "replay", leads_to=scenario.record_id))
        return self._results[scenario.digest]

    def verdict(self, scenario: Scenario, answer: str) -> tuple[str, str | None]:
        """With the id of a record whose draft is `answer`, unless the gate has itself just given that answer."""
        result = self.whole(scenario)
        if result.outcome != "escalated" and answer == result.answer:
            return "pass", None
        if answer != result.draft:
            result = self.whole(replace(scenario, draft=answer), replace(self._gate, rewrites=0))
        return result.evaluation.verdict, result.record_id


def _compare(runs: _Runs, saved: Scenario, tried: Scenario) -> tuple[Replayed, str | None]:
    """Also returns the answer that stands under the present policy. A change can make it wrong with no flip."""
    present, now = runs.whole(saved), runs.whole(tried)
    answer, outdated = saved.final_answer, None
    if answer:
        as_saved, record_id = runs.verdict(saved, answer)
        outdated = record_id if as_saved == "fail" else None
    if not answer or outdated:
        answer = None if present.outcome == "escalated" else present.answer
    verdict, verdict_id = runs.verdict(tried, answer) if answer else (None, None)
    replayed = Replayed(
        name=saved.name,
        expected=saved.expected,
        outcome=now.outcome,
        record_id=now.record_id,
        errored=bool(runs.worst.failure),
        saved_verdict=verdict,
        saved_record_id=verdict_id,
        outdated_record_id=outdated,
        present_outcome=present.outcome,
        present_record_id=present.record_id,
        present_digest=saved.digest,
        tried_digest=tried.digest,
    )
    return replayed, answer


def describes(replayed: Sequence[Replayed], scenarios: Sequence[Scenario], changes: Changes) -> bool:
    """Whether a replay's results are for these scenarios with these changes, and for nothing else."""
    tried = {one.name: changes.to_scenario(one).digest for one in scenarios}
    return tried == {one.name: one.tried_digest for one in replayed}


def allows_saving(database: Database, job: Job, scenarios: Sequence[Scenario], changes: Changes) -> bool:
    """Whether this replay really compared the suite's present policy with these changes."""
    replayed = load_replay(database, job.id) if job.status == "done" else []
    return (
        {one.name: one.present_digest for one in replayed} == {one.name: one.digest for one in scenarios}
        and describes(replayed, scenarios, changes)
        and any(one.changed and not one.errored for one in replayed)
    )


def save_policy(database: Database, job: Job, changes: Changes, person: str) -> None:
    def revise(scenarios: list[Scenario]) -> list[Scenario]:
        if not allows_saving(database, job, scenarios, changes):
            raise InputError(_OVERTAKEN)
        return [changes.to_scenario(one) for one in scenarios]

    revise_suite(database, job.parameters["suite"], revise, person)


def accept_results(database: Database, job: Job, changes: Changes, person: str) -> None:
    """Make a replay's outcomes and answers the suite's own, with the policy that they were given under."""
    replayed = load_replay(database, job.id)
    records = {one.name: load_record(database, one.record_id) for one in replayed if not one.errored}
    results = {name: GateResult.from_json(record.result) for name, record in records.items() if record}

    def accepted(scenario: Scenario) -> Scenario:
        if not (result := results.get(scenario.name)):
            return scenario
        answer = None if result.outcome == "escalated" else result.answer
        return replace(scenario, expected=result.outcome, final_answer=answer)

    def revise(scenarios: list[Scenario]) -> list[Scenario]:
        if not describes(replayed, scenarios, changes):
            raise InputError(_OVERTAKEN)
        return [accepted(changes.to_scenario(one)) for one in scenarios]

    revise_suite(database, job.parameters["suite"], revise, person)
