import pytest

from judgeboard.judges import run_evaluator_loop
from judgeboard.judges.calibration.labelled import marks_file, read_labelled
from judgeboard.storage.calibrations import case_texts, find_calibrations
from judgeboard.storage.chain import verify
from judgeboard.storage.changes import account_name, list_changes
from judgeboard.storage.payments.actions import record_action
from judgeboard.storage.payments.records import load_record
from tests.support.model_server import DROP, PASS, Say, fail

BANK = ("--half", "payments")
REPLIES = {"sure": PASS, "unsure": PASS | {"support": 60}, "caught": fail("caught"), "broken": Say("?")}


@pytest.fixture
def labelled(jsonl, server):
    """In each of 8 sources: three good drafts, one an error, and two bad ones, of which one slips through."""
    server.respond = lambda call: (
        REPLIES[call.tagged("draft")] if call.body.get("model") in ("m", "m:local") else PASS
    )
    cases = [("sure", "pass"), ("sure", "PASS"), ("broken", "pass"), ("unsure", "fail"), ("caught", "Fail")]
    return jsonl(
        {"context": f"Policy {source}", "answer": answer, "label": label}
        for source in range(8)
        for answer, label in cases
    )


def accuracy_of(judge):
    return run_evaluator_loop("", "A.", draft="sure", judge=judge).judge_accuracy


def test_judges_are_measured_side_by_side_and_errors_count_as_wrong(cli, labelled):
    finished = cli("calibrate", labelled, "--judge", "ollama:m", "--judge", "ollama:n", "--json", *BANK)
    mixed, yes_man = finished.lines
    assert finished.status == 3
    assert (mixed["bad_passed"]["value"], mixed["errors"], mixed["sources"]) == (0.5, 8, 8)
    assert mixed["good_blocked"]["value"] == pytest.approx(1 / 3)
    assert mixed["auroc"]["value"] == pytest.approx(2 / 3)
    assert mixed["confusion"]["pass"] == {"pass": 16, "fail": 0, "error": 8}
    assert len(mixed["missed"]) == 16
    assert (yes_man["balanced_accuracy"]["value"], yes_man["no_better_than_chance"]) == (0.5, True)
    assert "Miss rate 50% (8 of 16 bad drafts" in accuracy_of("ollama:m")
    assert "It blocked 33% of good drafts (8 of 24)" in accuracy_of("ollama:m")
    assert "no better than chance" in accuracy_of("ollama:n")


def test_a_threshold_takes_effect_and_is_reported_on_other_sources(cli, labelled):
    assert "Threshold set" in cli("calibrate", labelled, "--judge", "ollama:m", "--set-threshold", 0.7).out
    assert (
        run_evaluator_loop(
            "", "A.", draft="unsure", judge="ollama:m", generator="extractive"
        ).evaluation.verdict
        == "fail"
    )
    assert (
        "Miss rate 0% (0 of 8 bad drafts, 95% interval 0% to 37%), measured on the held-out half"
        in accuracy_of("ollama:m")
    )
    assert cli("calibrate", labelled, "--judge", "ollama:m", "--set-threshold", 0.2).status == 2


def test_a_labelled_file_is_clinical_unless_the_command_says_otherwise(cli, labelled, server):
    assert cli("calibrate", labelled, "--judge", "ollama:m,bedrock").status == 2
    assert not server.calls
    assert cli("calibrate", labelled, "--judge", "bedrock", "--not-clinical").status == 0


def test_an_outage_leaves_no_figure_and_the_measurement_resumes(cli, labelled, server):
    server.script(*[PASS] * 30, *[DROP] * 15)
    assert cli("calibrate", labelled, "--judge", "ollama:n", *BANK).status == 3
    assert "not measured" in accuracy_of("ollama:n")
    server.calls.clear()
    assert (cli("calibrate", labelled, "--judge", "ollama:n", *BANK).status, len(server.calls)) == (0, 10)


@pytest.mark.parametrize("words", [(), ("--half", "clinical")])
def test_only_a_file_of_support_answers_stands_beside_support_verdicts(cli, labelled, words):
    finished = cli("calibrate", labelled, "--judge", "ollama:m", *words)
    assert accuracy_of("ollama:m") == "Miss rate not measured."
    assert ("--half payments" in finished.err) == (not words)


def test_a_clinical_file_cannot_set_the_gates_threshold(cli, labelled, server):
    words = ("--judge", "ollama:m", "--half", "clinical", "--set-threshold", 0.7)
    assert (cli("calibrate", labelled, *words).status, server.calls) == (2, [])


def test_a_jury_loses_its_miss_rate_when_a_members_threshold_changes(cli, labelled):
    jury = "ollama:m,ollama:n"
    cli("calibrate", labelled, "--judge", jury, *BANK)
    assert "Miss rate 50%" in accuracy_of(jury)
    cli("calibrate", labelled, "--judge", "ollama:m", "--set-threshold", 0.7)
    assert accuracy_of(jury) == "Miss rate not measured."
    cli("calibrate", labelled, "--judge", jury, *BANK)
    assert "Miss rate 0%" in accuracy_of(jury)


def test_the_judge_gets_the_whole_typed_case(cli, jsonl, server, database):
    row = {
        "context": [{"text": "Fees are £5.", "title": "Fees"}, {"text": "Flag it.", "internal": True}],
        "transaction": {"plan": "Basic"},
        "history": [{"role": "user", "content": "I moved house."}],
        "question": "And the fee?",
        "answer": "It is £5.",
    }
    cli("gate", jsonl([row]), "--judge", "ollama:m", "--no-rewrite")
    cli("calibrate", jsonl([row | {"label": "pass"}]), "--judge", "ollama:m")
    live, measured = server.calls
    assert measured.text == live.text
    [calibration] = find_calibrations(database)
    grounds = case_texts(database, calibration.id)[0].grounds
    assert (grounds.sources[1].internal, grounds.history[0].content) == (True, "I moved house.")
    assert calibration.half == "payments"


def test_a_change_of_threshold_enters_the_chain(cli, labelled, database):
    for threshold in (0.7, 0.8):
        cli("calibrate", labelled, "--judge", "ollama:m", "--set-threshold", threshold)
    latest, _ = list_changes(database, "threshold")
    assert (latest.subject, latest.person, latest.detail) == (
        "ollama:m",
        account_name(),
        {"before": 0.7, "after": 0.8},
    )
    assert (verify(database).records, verify(database).fault) == (2, None)


def test_a_leads_mark_carries_the_case_as_it_was_judged(server, database):
    sources = [{"text": "=Fees are £5.", "title": "Fees"}, {"text": "Flag it.", "internal": True}]
    history = [{"role": "user", "content": "I moved house."}]
    result = run_evaluator_loop(
        "The fee?",
        sources,
        draft="£5.",
        transaction={"plan": "Basic"},
        history=history,
        customer="c1",
        judge="ollama:m",
    )
    record = load_record(database, result.record_id)
    record_action(database, record, "marked", "Lead", stage=1, right=False)
    [(case, text)] = read_labelled(marks_file(database), clinical=False).cases
    assert (case.label, text.grounds, text.customer) == ("fail", record.grounds, "c1")
