import stat

import jsonschema
from prometheus_client.parser import text_string_to_metric_families

from judgeboard.api.bodies import MAX_BODY_BYTES
from judgeboard.storage.payments.records import load_record
from judgeboard.storage.payments.search import Search, count_records
from tests.support.gate_service import gate_service
from tests.support.model_server import DROP, fail
from tests.support.processes import free_port

CASE = {"question": "Is there a fee?", "context": "Fees apply.", "draft": "Fees apply."}


def measured(api):
    families = text_string_to_metric_families(api.get("/metrics").text)
    return {(one.name, *one.labels.values()): one.value for family in families for one in family.samples}


def conforms(api, reply, path):
    document = api.get("/openapi.json").json()
    responses = document["paths"][path][reply.request.method.lower()]["responses"]
    described = responses.get(str(reply.status_code), responses["default"])
    schema = described["content"]["application/json"]["schema"] | document
    jsonschema.Draft202012Validator(schema).validate(reply.json())
    return reply.json()


def test_a_typed_case_is_judged_and_stored_before_it_is_answered(api, database):
    body = """{"question": "Is there a fee?", "draft": "Fees apply.", "customer": 7, "reference": "T-1",
        "context": [{"text": "Fees apply.", "title": "Fees"}], "transaction": {"fee": 12.50}, "deadline": 60,
        "history": [{"role": "user", "content": "My card is 4111 1111 1111 1111"}]}"""
    result = conforms(api, api.post("/v1/gate", content=body), "/v1/gate")
    assert (result["id"], result["outcome"], result["answer"]) == ("T-1", "delivered", "Fees apply.")
    record = load_record(database, result["record_id"])
    assert (record.purpose, record.customer, record.grounds.sources[0].title) == ("call", "7", "Fees")
    assert "12.50" in record.grounds.transaction
    assert "4111 1111" not in record.grounds.history[0].content


def test_a_bad_request_gets_its_cause_and_reaches_no_judge(api, server, database):
    def oversized():
        yield from [b" " * 1_000_000] * (MAX_BODY_BYTES // 1_000_000 + 1)

    for options, status, words in [
        ({"json": CASE, "headers": {"Authorization": "Bearer wrong"}}, 401, "token"),
        ({"json": CASE, "headers": {"Authorization": b"Bearer \xff"}}, 401, "token"),
        ({"json": CASE, "headers": {"Authorization": ""}}, 401, "token"),
        ({"content": b'{"context": '}, 400, "not valid JSON"),
        ({"content": b"\xff\xfe"}, 400, "UTF-8"),
        ({"content": b"[" * 100_000}, 400, "nested"),
        ({"json": [CASE]}, 422, "JSON object"),
        ({"json": {"draft": "A."}}, 422, "context: Field required"),
        ({"json": {"context": "A."}}, 422, "neither a draft"),
        ({"json": CASE | {"judge": "builtin"}}, 422, "set by the operator"),
        ({"json": CASE | {"answer": "A."}}, 422, "answer is not a field"),
        ({"content": b'{"context": "A.", "\\ud83d": 1}'}, 422, "field"),
        ({"json": CASE | {"draft": 5}}, 422, "draft: "),
        ({"json": CASE | {"deadline": -1}}, 422, "deadline"),
        ({"json": CASE | {"draft": "x" * 100_001}}, 422, "limit is 100,000"),
        ({"json": CASE, "headers": {"Idempotency-Key": "k" * 201}}, 422, "Idempotency-Key"),
        ({"content": b" " * (MAX_BODY_BYTES + 1)}, 413, "4 MB"),
        ({"content": oversized()}, 413, "4 MB"),
    ]:
        reply = api.post("/v1/gate", **options)
        assert (reply.status_code, words in conforms(api, reply, "/v1/gate")["error"]["message"]) == (
            status,
            True,
        )
    assert api.get("/v1/gate").json()["error"]["code"] == "wrong_method"
    assert api.get("/v2").json()["error"]["code"] == "not_found"
    assert (server.calls, count_records(database, Search("live"))) == ([], 0)


def test_every_route_with_a_customers_text_needs_the_token(api):
    del api.headers["Authorization"]
    paths = api.get("/openapi.json").json()["paths"]
    statuses = {path: api.request(*methods, path).status_code for path, methods in paths.items()}
    assert statuses == dict.fromkeys(paths, 401) | {"/health": 200}


def test_with_no_setting_a_private_token_is_made_and_kept(server, tmp_path, home):
    tokens = []
    for _ in range(2):
        with gate_service(tmp_path, JUDGEBOARD_API_TOKEN="") as api:
            tokens.append((home / "api-token").read_text().strip())
            assert api.get("/v1/inbox", headers={"Authorization": "Bearer"}).status_code == 401
            assert api.get("/v1/inbox", headers={"Authorization": f"Bearer {tokens[0]}"}).status_code == 200
    assert stat.S_IMODE((home / "api-token").stat().st_mode) == 0o600
    assert tokens[0] not in (tmp_path / "api.log").read_text()


def test_a_token_that_others_can_read_and_a_port_in_use_are_refused(cli, server, database, home):
    assert "in use" in cli("api", "--port", server.server_port, "--judge", "ollama:m").err
    (home / "api-token").write_text("known")
    (home / "api-token").chmod(0o644)
    assert "Other accounts" in cli("api", "--port", free_port(), "--judge", "ollama:m").err


def test_a_dead_judge_escalates_and_shows_in_health_and_metrics(api, server):
    assert conforms(api, api.get("/health"), "/health")["status"] == "ready"
    assert server.calls == []
    api.post("/v1/gate", json=CASE)
    server.respond = lambda call: DROP
    reply = api.post("/v1/gate", json=CASE | {"reference": "PRIVATE", "question": "PRIVATE?"})
    assert (reply.status_code, reply.json()["outcome"]) == (200, "escalated")
    expected = {
        ("judgeboard_gate_calls_total", "delivered"): 1,
        ("judgeboard_gate_calls_total", "escalated"): 1,
        ("judgeboard_gate_errors_total", "unreachable"): 1,
        ("judgeboard_gate_seconds_count",): 2,
        ("judgeboard_gate_tokens_total", "output"): 20,
        ("judgeboard_inbox_cases", "unreachable"): 1,
        ("judgeboard_inbox_cases", "person"): 0,
    }
    assert expected.items() <= measured(api).items()
    assert "PRIVATE" not in api.get("/metrics").text


def test_health_says_which_part_is_not_ready(tmp_path, dead_address):
    with gate_service(tmp_path, JUDGEBOARD_OPENAI_URL=dead_address) as api:
        reply = api.get("/health")
        health = conforms(api, reply, "/health")
        assert (reply.status_code, health["model"], health["database"]) == (503, False, True)
        assert "cannot be reached" in health["problems"][0]
        assert api.get("/health", headers={"Authorization": ""}).json()["problems"] == []


def test_an_erased_case_is_not_given_out_again(api, cli):
    call = {"json": CASE | {"customer": "C-1"}, "headers": {"Idempotency-Key": "k"}}
    record_id = api.post("/v1/gate", **call).json()["record_id"]
    assert cli("erase", "--customer", "C-1", "--yes").status == 0
    assert api.post("/v1/gate", **call).json()["record_id"] != record_id
    case = api.get(f"/v1/records/{record_id}")
    assert (case.status_code, "Fees" in case.text, "C-1" in case.text) == (200, False, False)


def test_no_answer_is_given_that_could_not_be_stored(api, home):
    for path in home.glob("judgeboard.db*"):
        path.unlink()
    (home / "judgeboard.db").mkdir()
    reply = api.post("/v1/gate", json=CASE)
    assert (reply.status_code, reply.json()["error"]["code"]) == (503, "storage")
    assert api.get("/health").json()["database"] is False
    assert ("judgeboard_inbox_cases", "person") not in measured(api)


def test_a_desk_lists_checks_marks_and_closes_cases(server, tmp_path):
    server.respond = lambda call: fail("Fees")
    with gate_service(tmp_path, "--no-rewrite") as api:
        ids = [api.post("/v1/gate", json=CASE).json()["record_id"] for _ in range(3)]
        page = conforms(api, api.get("/v1/inbox?limit=2"), "/v1/inbox")
        assert (page["open"], [case["record_id"] for case in page["cases"]]) == (3, ids[:2])
        first, closing = f"/v1/inbox/{ids[0]}", {"person": "Sam", "answer": "Fees are waived."}
        checked = api.post(f"{first}/check", json={"answer": closing["answer"]}).json()
        assert checked["evaluation"]["verdict"] == "fail"
        assert api.post(f"{first}/close", json=closing).json()["error"]["code"] == "answer_failed"
        for _ in range(2):
            closed = api.post(f"{first}/close", json=closing | {"despite_fail": True})
            assert conforms(api, closed, "/v1/inbox/{record_id}/close")["person"] == "Sam"
        assert api.post(f"{first}/close", json={"person": "Ann", "answer": "No."}).status_code == 409
        rest = api.get("/v1/inbox", params={"after": page["next"]}).json()
        assert (rest["open"], [case["record_id"] for case in rest["cases"]], rest["next"]) == (
            2,
            ids[2:],
            None,
        )
        feedback = {"person": "Sam", "right": False}
        assert api.post(f"/v1/records/{ids[0]}/feedback", json=feedback).status_code == 200
        assert api.post("/v1/records/none/feedback", json=feedback).status_code == 404
        assert api.get("/v1/inbox?limit=0").status_code == 422
        case = conforms(api, api.get(f"/v1/records/{ids[0]}"), "/v1/records/{record_id}")
        assert ([one["action"] for one in case["actions"]], case["group"]) == (["closed", "marked"], None)
