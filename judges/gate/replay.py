"""Replaying a suite under another judge, generator or policy, and retrying cases that an outage escalated."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from judgeboard.judges import specs
from judgeboard.judges.batch import Progress, Task, run_batch
from judgeboard.judges.gate.batch import failure_of
from judgeboard.judges.gate.enquiry import Enquiry
from judgeboard.judges.gate.loop import Gate
from judgeboard.judges.gate.recording import decide_and_record
from judgeboard.judges.gate.result import GateResult
from judgeboard.judges.gate.scenarios import enquiry_of
from judgeboard.storage.database import Database
from judgeboard.storage.payments import scenarios as store
from judgeboard.storage.payments.actions import open_case_counts, open_cases, record_action
from judgeboard.storage.payments.records import Record
from judgeboard.storage.payments.scenarios import Replayed, Scenario


def replay_suite(
    database: Database,
    job_id: int,
    suite: str,
    gate: Gate,
    new_policies: Mapping[str, str],
    progress: Progress,
) -> None:
    """`new_policies` maps a policy's text to the text to try in its place. The suite keeps the old one."""
    scenarios = store.load_suite(database, suite)
    gate.judge.prepare()

    def replay(position: int) -> GateResult:
        saved = scenarios[position]
        tried = replace(saved, policy=new_policies.get(saved.policy, saved.policy))
        result = decide_and_record(gate, enquiry_of(tried), "replay")
        answer = saved.final_answer
        if answer is None and saved.expected != "escalated":
            before = result if tried == saved else decide_and_record(gate, enquiry_of(saved), "replay")
            if before.outcome == saved.expected:
                answer = before.answer
                store.keep_final_answer(database, suite, saved.name, answer)
        again = _judge_again(gate, tried, answer, result) if answer else None
        verdict, record_id = (again.evaluation.verdict, again.record_id) if again else (None, None)
        replayed = Replayed(
            saved.name,
            saved.expected,
            result.outcome,
            result.record_id,
            answer,
            verdict,
            record_id,
            bool(result.failure),
        )
        store.store_replayed(database, job_id, position, replayed)
        return result

    _run_all(gate, replay, range(len(scenarios)), progress)


def _judge_again(gate: Gate, scenario: Scenario, answer: str, result: GateResult) -> GateResult:
    """A changed policy can make the saved answer wrong while the outcome stays the same."""
    if answer == result.draft:
        return result
    return decide_and_record(replace(gate, rewrites=0), enquiry_of(replace(scenario, draft=answer)), "replay")


def retry_outage(database: Database, outage: str, gate: Gate, person: str, progress: Progress) -> str:
    """Each case stays open, now with a checked answer to send: the customer has only had the holding message."""
    gate.judge.prepare()

    def retry(record: Record) -> GateResult:
        draft = GateResult.from_json(record.result).audit[0].output
        result = decide_and_record(
            gate, Enquiry.checked(record.question, record.context, draft, record.reference), "replay"
        )
        if not result.outage:
            record_action(database, record, "retried", person, check=result.record_id)
        return result

    _run_all(gate, retry, open_cases(database, outage), progress)
    left = open_case_counts(database).get(outage)
    return f"{left} cases met an outage again." if left else "The cases are now under Waiting for a person."


def _run_all(
    gate: Gate, work: Callable[[Task], GateResult], tasks: Sequence[Task], progress: Progress
) -> None:
    done = 0
    progress(done, len(tasks))
    for group in run_batch(
        work, tasks, specs.usual_concurrency(gate.judge.name, gate.writer.name), failure_of
    ):
        done += len(group)
        progress(done, len(tasks))
