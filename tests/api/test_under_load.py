import json
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import httpx

from judgeboard.storage.chain import verify
from judgeboard.storage.payments.records import load_record
from judgeboard.storage.payments.search import Search, count_records, find_records
from tests.support.gate_service import TOKEN, gate_service
from tests.support.processes import wait_until

CASE = {"question": "Is there a fee?", "context": "Fees apply.", "draft": "Fees apply."}


def call(api, key=None, **changes):
    return api.post("/v1/gate", json=CASE | changes, headers={"Idempotency-Key": key} if key else {})


def shows(api, line):
    return f"judgeboard_{line}\n" in api.get("/metrics").text


def calling(api, key):
    """A connection that has sent a call, for a test to hang up."""
    body = json.dumps(CASE)
    connection = socket.create_connection(("127.0.0.1", api.base_url.port))
    head = (
        f"Host: x\r\nAuthorization: Bearer {TOKEN}\r\nIdempotency-Key: {key}\r\nContent-Length: {len(body)}"
    )
    connection.sendall(f"POST /v1/gate HTTP/1.1\r\n{head}\r\n\r\n{body}".encode())
    return closing(connection)


def test_retries_get_the_first_result_with_one_record(api, server, database, judge_may_answer):
    with ThreadPoolExecutor(4) as callers:
        tries = [callers.submit(call, api, "k1") for _ in range(4)]
        wait_until(lambda: shows(api, "gate_in_flight 4.0"))
        judge_may_answer.set()
    replies = [*(one.result() for one in tries), call(api, "k1", deadline=30)]
    assert len({reply.text for reply in replies}) == len(server.calls) == 1
    assert sum("Idempotent-Replayed" in reply.headers for reply in replies) == 4
    assert count_records(database, Search("live")) == 1
    for change in (
        {"draft": "It is free."},
        {"draft": None},
        {"customer": "other"},
        {"transaction": {"a": 1}},
    ):
        assert call(api, "k1", **change).json()["error"]["code"] == "key_reused"


def test_a_retry_is_known_whatever_was_masked_or_left_out_of_the_draft(api):
    odd = {
        "question": "My PIN is 4821.",
        "draft": " <think>Hm.</think>\nFees apply to 4111 1111 1111 1111.\n",
    }
    assert call(api, "k1", **odd).text == call(api, "k1", **odd).text


def test_two_processes_store_one_record_for_a_key(api, server, database, judge_may_answer, tmp_path):
    (tmp_path / "other").mkdir()
    with gate_service(tmp_path / "other") as other, ThreadPoolExecutor(2) as callers:
        tries = [callers.submit(call, one, "k1") for one in (api, other)]
        wait_until(lambda: len(server.calls) == 2)
        judge_may_answer.set()
        assert tries[0].result().json() == tries[1].result().json()
    assert count_records(database, Search("live")) == 1


def test_an_answer_is_audited_as_returned_only_once_it_is(server, database, judge_may_answer, tmp_path):
    with gate_service(tmp_path, "--concurrency", 1) as api:
        with calling(api, "judged"):
            wait_until(lambda: server.calls)
            with calling(api, "queued"):
                wait_until(lambda: shows(api, "gate_waiting 1.0"))
        api.get("/health")  # By its reply, the server has seen both hang up.
        judge_may_answer.set()
        wait_until(lambda: shows(api, "gate_abandoned_calls_total 2.0"))
        [record] = find_records(database, Search("live"), 9)
        assert (record.purpose, api.get(f"/v1/records/{record.id}").json()["returned"]) == (
            "abandoned",
            False,
        )
        assert call(api, "judged").json()["record_id"] == record.id
        assert (api.get(f"/v1/records/{record.id}").json()["returned"], len(server.calls)) == (True, 1)


def test_a_full_queue_refuses_and_a_queued_call_keeps_its_deadline(server, judge_may_answer, tmp_path):
    with gate_service(tmp_path, "--concurrency", 1, "--queue", 1) as api, ThreadPoolExecutor(2) as callers:
        held = [callers.submit(call, api)]
        wait_until(lambda: server.calls)
        late = call(api, deadline=0.2).json()
        assert (late["outcome"], late["evaluation"]["cause"]) == ("escalated", "busy")
        held.append(callers.submit(call, api))
        wait_until(lambda: shows(api, "gate_waiting 1.0"))
        refused = call(api)
        assert (refused.status_code, int(refused.headers["Retry-After"]) >= 1) == (503, True)
        judge_may_answer.set()
        assert [one.result().json()["outcome"] for one in held] == ["delivered"] * 2


def test_sigterm_finishes_the_calls_in_flight(server, database, judge_may_answer, tmp_path):
    def port_is_closed():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", api.base_url.port)) != 0

    with gate_service(tmp_path, "--concurrency", 2) as api, ThreadPoolExecutor(3) as callers:
        calls = [callers.submit(call, api) for _ in range(3)]
        wait_until(lambda: shows(api, "gate_in_flight 3.0"))
        api.process.terminate()
        wait_until(port_is_closed)
        judge_may_answer.set()
        assert [one.result().json()["outcome"] for one in calls] == ["delivered"] * 3
        assert api.process.wait(60) == 0
    assert count_records(database, Search("live")) == 3


def test_a_kill_under_load_loses_no_acknowledged_record(server, database, tmp_path):
    acknowledged, keys = {}, [f"k{number}" for number in range(150)]

    def send(api, key):
        with suppress(httpx.TransportError):
            result = call(api, key, reference=key).json()
            assert acknowledged.setdefault(key, result) == result
            return result
        return None

    def send_then_kill(api, key, kill_at):
        if send(api, key) and len(acknowledged) >= kill_at:
            api.process.kill()

    for kill_at in (30, 90, len(keys) + 1):
        with gate_service(tmp_path, "--workers", 1) as api, ThreadPoolExecutor(16) as callers:
            list(callers.map(lambda key, kill_at=kill_at: send_then_kill(api, key, kill_at), keys))
        assert all(load_record(database, result["record_id"]) for result in acknowledged.values())
        assert (len(acknowledged) < len(keys)) == (kill_at < len(keys))
    assert count_records(database, Search("live")) == len(keys)
    assert verify(database).fault is None
