import csv
import io
import json

import pytest

from judgeboard.storage.payments.actions import record_action
from judgeboard.storage.payments.records import store_records
from tests.support.stored import a_record, keep


@pytest.fixture
def cases(database):
    days = {"2027-01-01": "delivered", "2027-01-02": "escalated", "2027-01-03": "rewritten"}
    live = [
        keep(
            database,
            "=When?",
            "£5, in a week.",
            "Paid.",
            outcome=outcome,
            created_at=f"{day}T23:59:00.000+00:00",
        )
        for day, outcome in days.items()
    ]
    record_action(database, live[1], "closed", "Lead", answer="Soon.")
    keep(database, origin="replay", purpose="check", leads_to=live[1].id)
    return live


def test_a_range_of_days_is_written_with_both_ends_and_what_people_did(cli, cases):
    rows = cli("export", "--audit", "--from", "2027-01-01", "--to", "2027-01-02").lines
    assert [row["id"] for row in rows] == [one.id for one in cases[:2]]
    assert (rows[0]["context"][0]["version"], rows[0]["draft"], rows[0]["threshold"]) == (
        "3",
        "£5, in a week.",
        0.5,
    )
    assert rows[1]["actions"][0]["detail"] == {"answer": "Soon."}
    assert [row["purpose"] for row in cli("export", "--audit", "--traffic", "all").lines] == ["call"] * 3 + [
        "check"
    ]


def test_csv_has_one_heading_and_no_formula_and_is_private(cli, database, cases, tmp_path):
    store_records(database, [a_record() for _ in range(300)])
    assert cli("export", "--audit", "-o", tmp_path / "audit.csv").status == 0
    rows = list(csv.DictReader(io.StringIO((tmp_path / "audit.csv").read_text(encoding="utf-8-sig"))))
    assert (len(rows), rows[0]["question"], json.loads(rows[0]["audit"])[1]["verdict"]) == (
        303,
        "'=When?",
        "pass",
    )
    assert (tmp_path / "audit.csv").stat().st_mode & 0o077 == 0


def test_bedrock_gets_the_answers_that_went_out_under_one_name(cli, cases):
    rows = cli("export", "--audit", "--format", "bedrock").lines
    assert [row["category"] for row in rows] == ["delivered", "rewritten"]
    assert rows[0]["modelResponses"] == [{"response": "£5, in a week.", "modelIdentifier": "judgeboard"}]
    assert all(words in rows[0]["prompt"] for words in ("Refunds take a week.", "Paid.", "=When?"))


def test_more_than_a_bedrock_job_takes_is_refused_unless_sampled(cli, database):
    store_records(database, [a_record() for _ in range(1001)])
    finished = cli("export", "--audit", "--format", "bedrock")
    assert (finished.status, finished.out, "--sample" in finished.err) == (2, "", True)
    assert len(cli("export", "--audit", "--format", "bedrock", "--sample", 7).lines) == 7


@pytest.mark.parametrize(
    "words",
    [
        ("--audit", "--from", "2027-01-02", "--to", "2027-01-01"),
        ("--audit", "--format", "html"),
        ("--audit", "nightly"),
        ("nightly", "--from", "2027-01-01"),
        (),
    ],
)
def test_a_request_that_makes_no_sense_is_refused(cli, cases, words):
    finished = cli("export", *words)
    assert (finished.status, finished.out) == (2, "")
