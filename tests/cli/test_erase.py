import io
import json
import random
import sqlite3
import threading
from contextlib import closing

import pytest

from judgeboard.judges import run_evaluator_loop
from judgeboard.judges.calibration.labelled import marks_file
from judgeboard.judges.gate.result import GateResult
from judgeboard.judges.rubric.pipeline import run_claimed
from judgeboard.storage import scrub
from judgeboard.storage.adapters import StoredAdapter
from judgeboard.storage.chain import verify
from judgeboard.storage.changes import list_changes
from judgeboard.storage.errors import InputError
from judgeboard.storage.jobs import create_job
from judgeboard.storage.payments.actions import actions_on, open_case_counts, record_action
from judgeboard.storage.payments.grounds import Source
from judgeboard.storage.payments.records import load_record, store_records
from judgeboard.storage.payments.scenarios import Scenario, load_suite, save_scenarios
from judgeboard.storage.payments.unsaved import Owner, keep_texts
from judgeboard.storage.schema import all_tables
from tests.support.clinic import MARKER, failing, run_pipeline
from tests.support.model_server import fail
from tests.support.reviewing import cells_of, clear_queue
from tests.support.stored import POLICY, a_record, found_by, keep, on_disk, tamper

THEIRS = [
    "Quillon",
    "Vexley",
    "Yarrowby",
    "Zanzibar",
    "Wexcombe",
    "Ombudsman",
    "Unsentish",
    "Xq-7731",
    "Kust-99",
]


@pytest.fixture
def case(cli, server, database, tmp_path):
    """One customer, whose words have reached every place that they can."""
    server.script(fail("instant"), fail("week"))
    result = run_evaluator_loop(
        "Where is Quillon's refund?",
        [vars(POLICY), "Notes on Wexcombe."],
        draft="Yarrowby, it is instant.",
        transaction={"merchant": "Vexley"},
        history=[{"role": "user", "content": "I am in Zanzibar."}],
        customer="Kust-99",
        reference="Xq-7731",
        judge="ollama:m",
    )
    record = load_record(database, result.record_id)
    keep(database, record.question, "Quillon, a week.", origin="replay", purpose="check", leads_to=record.id)
    keep_texts(database, "answer", "visitor", {"answer": "Unsentish"}, Owner(record_id=record.id))
    record_action(database, record, "marked", "Lead", stage=1, right=True, comment="Ombudsman said so")
    saved = Scenario("saved", record.question, record.grounds, "Yarrowby", "delivered", record_id=record.id)
    save_scenarios(database, "Mine", [saved])
    create_job(database, "replay", "Replay", {"suite": "Mine", "policies": {"Notes on Wexcombe.": "None."}})
    (marks := tmp_path / marks_file(database).name).write_bytes(marks_file(database).content)
    assert cli("calibrate", marks, "--judge", "ollama:m").status == 0
    return record


@pytest.mark.parametrize("whose", [("--customer", "Kust-99"), ("--reference", "Xq-7731")])
def test_erase_leaves_no_byte_of_one_customer_and_all_of_another(cli, database, home, case, whose):
    other = keep(database, case.question.replace("Quillon", "Bystander"), customer="other", reference="Xq-8")
    head = verify(database).head
    assert (
        "Would erase the text of 2 records, 1 saved scenario, 1 labelled case."
        in cli("erase", *whose, "--dry-run").out
    )
    assert on_disk(home, *THEIRS) == THEIRS
    assert cli("erase", *whose, "--yes").status == 0
    assert on_disk(home, *THEIRS, "Bystander") == ["Bystander"]
    assert (load_record(database, other.id), found_by(database, "refund")) == (other, [other.id])
    assert verify(database, head).fault is None
    assert list_changes(database, "erasure")[0].detail == {"records": 2, "scenarios": 1, "labelled": 1}
    assert "Found nothing" in cli("erase", *whose, "--yes").out


def test_an_erased_record_keeps_its_decisions(cli, database, case):
    cli("erase", "--reference", case.id, "--yes")
    erased = load_record(database, case.id)
    before, after = (GateResult.from_json(record.result) for record in (case, erased))
    assert (erased.erased_for, erased.outcome, after.answer) == ("request", case.outcome, "")
    assert [(s.stage, s.model, s.verdict, s.threshold) for s in after.audit] == [
        (s.stage, s.model, s.verdict, s.threshold) for s in before.audit
    ]
    assert actions_on(database, case.id)[0].detail == {"stage": 1, "right": True, "comment": ""}
    assert open_case_counts(database) == {}


def test_nothing_brings_an_erased_case_back(cli, database, home):
    case = keep(database, "Quillon?", customer="c")
    cli("erase", "--customer", "c", "--yes")
    keep(database, "Quillon?", origin="replay", purpose="retry", leads_to=case.id)
    with pytest.raises(InputError, match="erased"):
        record_action(database, case, "closed", "Lead", answer="Quillon.")
    assert (on_disk(home, "Quillon"), verify(database).fault) == ([], None)


def test_erase_asks_first(cli, database, monkeypatch):
    record = keep(database, customer="c")
    finished = cli("erase", "--customer", "c")
    assert (finished.status, "--yes" in finished.err, cli("erase", "--customer", " ", "--yes").status) == (
        2,
        True,
        2,
    )
    for typed, status, erased_for in (("no\n", 2, None), ("yes\n", 0, "request")):
        monkeypatch.setattr("sys.stdin", type("Terminal", (io.StringIO,), {"isatty": lambda _: True})(typed))
        assert cli("erase", "--customer", "c").status == status
        assert load_record(database, record.id).erased_for == erased_for


def test_erase_names_the_trained_judges_that_learnt_from_the_text(cli, database):
    StoredAdapter("ours").note_teachers([keep(database, customer="c").id], None)
    assert "builtin:ours learnt" in cli("erase", "--customer", "c", "--dry-run").out


@pytest.mark.parametrize("when", ["before", "after"])
def test_erasure_hides_no_tampering(cli, database, when):
    record = keep(database, customer="c")
    steps = [
        lambda: tamper(database, "UPDATE gate_records SET judge = 'other'"),
        lambda: cli("erase", "--customer", "c", "--yes"),
    ]
    for step in steps if when == "before" else reversed(steps):
        step()
    assert f"{record.id} (gate_records, position 1) was changed" in verify(database).fault


def test_an_erasure_that_is_cut_short_is_finished_by_the_next(cli, database, home, monkeypatch):
    keep(database, "Quillon?", customer="c")
    with closing(sqlite3.connect(database.path)) as reader, monkeypatch.context() as patch:
        patch.setattr(scrub, "_READERS_PATIENCE_SECONDS", 0.2)
        reader.executescript("BEGIN; SELECT * FROM chain")
        finished = cli("erase", "--customer", "c", "--yes")
    assert (finished.status, "still in its log" in finished.err) == (2, True)
    assert on_disk(home, "Quillon")
    assert cli("erase", "--customer", "c", "--yes").status == 0
    assert on_disk(home, "Quillon") == []


def test_no_copy_stays_where_sqlite_moved_a_row_even_while_calls_go_on(cli, database, home):
    draw, stop, live = random.Random(1), threading.Event(), []
    names = [f"{draw.getrandbits(64):016x}q" for _ in range(1500)]
    store_records(
        database,
        [
            a_record(
                name,
                reference=name,
                customer=str(n % 3),
                sources=[Source(f"{name} {'x' * draw.randrange(900)}")],
            )
            for n, name in enumerate(names)
        ],
    )

    def call():
        while not stop.wait(0.01):
            live.append(keep(database, "Live?", reference=f"{draw.getrandbits(64):016x}"))

    (caller := threading.Thread(target=call)).start()
    statuses = [cli("erase", "--customer", customer, "--yes").status for customer in "01"]
    stop.set()
    caller.join()
    assert statuses == [0, 0]
    assert on_disk(home, *(name[4:] for name in names)) == [name[4:] for name in names[2::3]]
    assert all(load_record(database, record.id) == record for record in live)
    with database.read() as connection:
        assert connection.exec_driver_sql("PRAGMA integrity_check").scalar() == "ok"
    assert verify(database).fault is None


def test_prune_removes_old_payment_text_only_when_given_a_period(cli, database, home):
    old = {"created_at": "2020-01-01T00:00:00.000+00:00", "customer": "c"}
    aged = keep(database, "Quillon?", reference="old-1", **old)
    record_action(database, aged, "closed", "Lead", answer="Ombudsman.")
    keep(database, "Quillon?", origin="replay", leads_to=aged.id)
    waiting = keep(database, "Vexley?", outcome="escalated", **old)
    keep(database, "Vexley?", "Yarrowby.", origin="replay", leads_to=waiting.id, **old)
    keep(database, "Recently?")
    save_scenarios(
        database, "Mine", [Scenario("one", "Wexcombe?", aged.grounds, "", "delivered", record_id=aged.id)]
    )
    words, head = (
        ["Quillon", "Ombudsman", "Vexley", "Yarrowby", "Recently", "Wexcombe"],
        verify(database).head,
    )
    cli("prune", "--days", 0)
    assert (
        "Would remove payment text older than 90 days: 2 records"
        in cli("prune", "--payment-days", 90, "--dry-run").out
    )
    assert on_disk(home, *words) == words
    assert "Spared: 1 cases" in cli("prune", "--payment-days", 90).out
    assert on_disk(home, *words) == words[2:]
    assert (found_by(database, "OLD-1"), load_record(database, aged.id).erased_for) == ([aged.id], "age")
    cli("erase", "--customer", "c", "--yes")
    assert (on_disk(home, *words, "old-1"), load_suite(database, "Mine")) == (["Recently"], [])
    assert verify(database, head).fault is None


def test_erase_takes_one_patient_from_every_run_and_from_staging(cli, score, database, home, tmp_path):
    elsewhere, spoiled = tmp_path / "elsewhere", failing("no_hallucination", critical=True)
    run_pipeline("a", spoil=lambda *_: spoiled, staging=elsewhere)
    score("a", "--staging", elsewhere)
    clear_queue(database, "a", note="Seen.")
    run_pipeline("unscored")
    (home / "staging/outputs/.cut.partial").write_text(
        json.dumps({"case_id": f"{MARKER}-0", "output": "x"})[:-4]
    )
    theirs, others = [f"{MARKER}-0", "low for 2 weeks"], [f"{MARKER}-1", "low for 3 weeks"]
    before = cells_of(database, "a")
    with run_claimed(database, "a", wait=True):
        assert "being scored" in cli("erase", "--case-id", theirs[0], "--yes").err
    assert "2 outputs, 5 staging files" in cli("erase", "--case-id", theirs[0], "--dry-run").out
    assert on_disk(tmp_path, *theirs) == theirs
    assert cli("erase", "--case-id", theirs[0], "--yes").status == 0
    assert on_disk(tmp_path, *theirs, *others) == others
    assert list(cells_of(database, "a").score) == list(before.score)
    assert (verify(database).fault, list_changes(database, "erasure")[0].detail["outputs"]) == (None, 2)


def test_every_table_is_reached_by_erasure_or_holds_nobodys_words():
    """For a new table, mark a column with `erased_with`, or add it here once you are sure."""
    handled = "record_texts source_parts case_actions jobs texts item_texts review_notes"
    wordless = (
        "settings chain changes gate_records record_parts gate_days runs trials prompts captures rubric_sets "
        "scorings items scores summaries reviews sign_offs calibrations calibration_cases"
    )
    unmarked = {table.name for table in all_tables() if not any("erased_with" in one.info for one in table.c)}
    assert unmarked == {*handled.split(), *wordless.split()}
