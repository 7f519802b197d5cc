import io

import pytest

from judgeboard.judges.gate.desk import RESUMER, close_case
from judgeboard.storage.payments.actions import actions_on, open_case_counts
from judgeboard.storage.payments.search import Search, daily_totals, find_records
from tests.support.model_server import DROP, PASS, Refuse, agreeable, fail


def rows(count):
    return [
        {"id": f"{n:03}", "context": f"Policy {n % 3}. Fees apply.", "answer": "Fees apply."}
        for n in range(count)
    ]


def test_results_come_one_a_line_in_input_order(cli, jsonl, server, database):
    finished = cli("gate", jsonl(rows(40)), "--judge", "ollama:m", "--concurrency", 8, "--json")
    assert (finished.status, len(server.calls)) == (0, 40)
    assert [line["id"] for line in finished.lines] == [f"{n:03}" for n in range(40)]
    assert "not measured" in finished.lines[0]["judge_accuracy"]
    assert {one.id for one in find_records(database, Search("live"), 99)} == {
        line["record_id"] for line in finished.lines
    }


def test_rows_that_share_a_source_are_judged_together(cli, jsonl, server):
    cli("gate", jsonl(rows(6)), "--judge", "ollama:m")
    assert [call.tagged("source")[7] for call in server.calls] == list("001122")


def test_rows_on_one_policy_go_together_by_transaction(cli, jsonl, server):
    cases = [
        {"policy": "Fees apply. " * 30, "transaction": f"id: {n % 2}", "answer": "Hi."} for n in range(4)
    ]
    cli("gate", jsonl(cases), "--judge", "ollama:m")
    assert [call.tagged("source")[-1] for call in server.calls] == list("0011")


def test_other_columns_never_reach_the_judge(cli, jsonl, server):
    cli(
        "gate",
        jsonl([{"policy": "Fees apply.", "transaction": "id: 7", "answer": "Hi.", "label": "SECRET"}]),
        "--judge",
        "ollama:m",
    )
    assert server.calls[0].tagged("source") == "Fees apply.\n\nTransaction:\nid: 7"
    assert "SECRET" not in str(server.calls[0].body)


def test_no_rewrite_escalates_a_fail(cli, jsonl, server):
    server.script(fail("Fees"))
    finished = cli("gate", jsonl(rows(1)), "--judge", "ollama:m", "--no-rewrite", "--json")
    assert (finished.status, finished.lines[0]["outcome"], len(server.calls)) == (0, "escalated", 1)


def test_a_dead_judge_stops_the_batch_quickly_and_resumably(cli, jsonl, server, database):
    server.script(*[PASS] * 10)
    server.respond = lambda call: DROP
    command = ("gate", jsonl(rows(200)), "--judge", "ollama:m", "--json")
    first = cli(*command)
    assert (first.status, len(first.lines), len(server.calls)) == (3, 200, 10 + 5 * 3)
    assert open_case_counts(database) == {"unreachable": 190}
    server.respond = agreeable
    second = cli(*command, "--resume")
    assert (second.status, len(server.calls)) == (0, 25 + 190)
    assert {line["outcome"] for line in second.lines} == {"delivered"}
    assert second.lines[0] == first.lines[0]
    assert open_case_counts(database) == {}


def test_resuming_records_what_became_of_each_case_and_counts_it_once(cli, jsonl, server, database):
    server.respond = lambda call: DROP
    command = ("gate", jsonl(rows(3)), "--judge", "ollama:m", "--no-rewrite", "--json")
    ids = [line["record_id"] for line in cli(*command).lines]
    cli(*command, "--resume")
    assert open_case_counts(database) == {"unreachable": 3}
    close_case(database, ids[2], "Sam", "We will call you.")
    server.respond = lambda call: fail("Fees") if "Policy 1" in call.text else PASS
    resumed = cli(*command, "--resume").lines
    assert [line["outcome"] for line in resumed] == ["delivered", "escalated", "delivered"]
    server.calls.clear()
    assert (cli(*command, "--resume").lines, server.calls) == (resumed, [])
    assert open_case_counts(database) == {None: 1}
    closers = [[one.person for one in actions_on(database, id_) if one.action == "closed"] for id_ in ids]
    assert closers == [[RESUMER], [], ["Sam"]]
    assert sum(day["requests"] for day in daily_totals(database, Search("live"))) == 3


def test_a_few_rows_that_a_server_rejects_do_not_stop_the_rest(cli, jsonl, server):
    server.respond = lambda call: Refuse(400) if "Odd" in call.text else PASS
    odd = [{"context": "Odd.", "answer": "Odd."}] * 6
    finished = cli("gate", jsonl(odd + rows(200)), "--judge", "ollama:m", "--json")
    assert sum(line["outcome"] == "delivered" for line in finished.lines) == 200


def test_a_suites_expected_outcomes_can_be_checked(cli, jsonl, server, database):
    suite = [
        row | {"expected": expected}
        for row, expected in zip(rows(2), ("Delivered", "escalated"), strict=True)
    ]
    assert cli("gate", jsonl(suite[:1]), "--judge", "ollama:m", "--check-expected").status == 0
    finished = cli("gate", jsonl(suite), "--judge", "ollama:m", "--check-expected")
    assert finished.status == 1
    assert "001: expected escalated" in finished.err
    assert find_records(database, Search("live"), 9) == []


@pytest.mark.parametrize(
    ("bad", "words"),
    [
        ({"answer": "A."}, "line 2 has no context"),
        ({"context": "A.", "question": ""}, "line 2: There is neither"),
    ],
)
def test_one_bad_row_stops_the_file_before_anything_is_judged(cli, jsonl, server, bad, words):
    finished = cli("gate", jsonl([*rows(1), bad]), "--judge", "ollama:m")
    assert (finished.status, server.calls) == (2, [])
    assert words in finished.err


def test_a_bad_setting_is_named(cli, jsonl, monkeypatch):
    monkeypatch.setenv("JUDGEBOARD_DEADLINE", "soon")
    assert "JUDGEBOARD_DEADLINE" in cli("gate", jsonl(rows(1))).err
    assert "JUDGEBOARD_OPENAI_URL" in cli("gate", jsonl(rows(1)), "--judge", "openai-compat:m").err


def test_text_cannot_drive_the_terminal(cli, jsonl, server):
    assert (
        "\x1b"
        not in cli("gate", jsonl([{"context": "A.", "answer": "\x1b[2JA."}]), "--judge", "ollama:m").out
    )


def test_a_dash_reads_standard_input_and_columns_can_be_named(cli, server, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"doc,said\nFees apply.,Fees apply.")))
    finished = cli("gate", "-", "--judge", "ollama:m", "--context-column", "doc", "--answer-column", "said")
    assert "\tdelivered\tFees apply." in finished.out
    assert "Columns: context = doc, answer = said." in finished.err
