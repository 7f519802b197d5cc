"""A rate limit is waited out. It is not an outage."""

import threading
import time
from email.utils import formatdate

import pytest

from judgeboard.judges import run_evaluator_loop
from judgeboard.judges.batch import run_batch
from judgeboard.judges.errors import Cause
from judgeboard.judges.pacing import held_back
from judgeboard.judges.providers.refusals import ServerRefusal
from tests.support.model_server import SPECS, Page, Refuse
from tests.support.server_habits import RateLimit

SOUND = {"context": "Fees apply.", "answer": "Fees apply."}


def judged(spec):
    return run_evaluator_loop("", SOUND["context"], draft=SOUND["answer"], judge=spec)


def throttle(message="Slow down.", status=429, **headers):
    return Refuse(
        status, message, "ThrottlingException", {k.replace("_", "-"): v for k, v in headers.items()}
    )


def test_a_batch_slows_to_the_limit_and_escalates_nothing(each_provider, server, cli, jsonl):
    server.respond = RateLimit(10, seconds=0.3)
    finished = cli("gate", jsonl([SOUND] * 50), "--judge", each_provider, "--concurrency", 8, "--json")
    assert [line["outcome"] for line in finished.lines] == ["delivered"] * 50


def test_being_throttled_uses_up_no_try(each_provider, server):
    server.script(*[throttle()] * 6)
    assert judged(each_provider).outcome == "delivered"
    assert len(server.calls) == 7


@pytest.mark.parametrize(
    "step", [throttle(Retry_After=0.4), throttle(retry_after_ms=400), throttle(status=503, Retry_After=0.4)]
)
def test_nothing_is_sent_before_the_time_that_the_server_gave(server, step):
    arrivals, usual = [], server.respond
    server.respond = lambda call: arrivals.append(time.monotonic()) or (usual(call) if arrivals[1:] else step)
    assert judged(SPECS["openai"]).outcome == "delivered"
    assert arrivals[1] - arrivals[0] >= 0.4


def test_retry_after_may_be_a_date_or_nonsense():
    def read(stated):
        return ServerRefusal(429, "", {"retry-after": stated}).retry_after

    assert 3000 < read(formatdate(time.time() + 3600, usegmt=True)) <= 3600
    assert [read(stated) for stated in ("7", "-1", "soon", "nan", "inf", "")] == [
        7,
        0,
        None,
        None,
        None,
        None,
    ]


def test_a_wait_past_the_deadline_escalates_at_once_and_holds_other_calls_back(each_provider, server):
    server.script(throttle(Retry_After=3600))
    for result in (judged(each_provider), judged(each_provider)):
        assert (result.outcome, result.outage) == ("escalated", "busy")
        assert "throttling" in result.evaluation.reason
    assert len(server.calls) == 1


@pytest.mark.parametrize("message", ["Too many tokens per day, please wait.", "insufficient_quota"])
def test_a_spent_quota_is_not_waited_for(each_provider, server, message):
    server.script(throttle(message))
    assert "used up" in judged(each_provider).evaluation.reason


def test_a_limit_reported_inside_a_200_and_a_model_that_is_loading_are_waited_for(server):
    server.script(
        *[Page({"error": {"code": 429, "message": "Rate limited"}}), Refuse(503, "Loading model")] * 3
    )
    assert judged(SPECS["openai"]).outcome == "delivered"


def test_tasks_that_lose_their_turn_to_the_rest_of_the_batch_are_run_again():
    all_started, one_answered, runs = threading.Barrier(8), threading.Event(), []

    def work(task):
        runs.append(task)
        if runs.count(task) == 1:
            all_started.wait(60)
            if task:
                one_answered.wait(60)
                held_back.get().set()
                return Cause.BUSY
        return None

    results = {}
    for group in run_batch(work, range(8), 8, lambda cause: (cause, "")):
        results.update(group)
        one_answered.set()
    assert results == dict.fromkeys(range(8))
    assert len(runs) == 8 + 7


def test_a_limit_that_never_lifts_stops_the_batch(server, cli, jsonl):
    server.respond = lambda call: throttle(Retry_After=3600)
    finished = cli("gate", jsonl([SOUND] * 50), "--judge", SPECS["openai"], "--concurrency", 4, "--json")
    assert (finished.status, {line["outcome"] for line in finished.lines}) == (3, {"escalated"})
    assert len(server.calls) <= 4
