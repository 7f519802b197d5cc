import csv

import pytest

from judgeboard.judges.calibration.rubric_standing import rubric_standing
from judgeboard.judges.rubric.rubrics import SHIPPED
from tests.support.clinic import (
    MARKER,
    failing,
    files_holding,
    labelled_reports,
    run_pipeline,
    write_inventory,
)
from tests.support.model_server import DROP, agreeable
from tests.support.reviewing import scoring_of

INVENTED = failing("no_hallucination", critical=True)


@pytest.fixture
def validate(cli, server):
    return lambda path, *words: cli("validate", "--cases", path, "--judge", "ollama:m", *words)


def counts(found, name):
    return found[name]["count"], found[name]["of"]


def test_known_errors_give_catch_and_false_alarm_rates(validate, jsonl, server):
    finished = validate(jsonl(labelled_reports()), "--json")
    [found] = finished.lines
    assert finished.status == 0
    assert (counts(found, "caught"), counts(found, "errors_put_before_a_person")) == ((4, 12), (8, 12))
    assert (counts(found, "false_alarms"), counts(found, "reports_with_a_false_alarm")) == ((1, 8), (1, 4))
    assert (found["caught"]["low"], found["caught"]["high"]) == pytest.approx((0.099, 0.651), abs=0.001)
    assert found["by_kind"]["wrong_dose"] == {"of": 4, "caught": 4, "doubtful": 0}
    assert MARKER not in finished.out + finished.err
    assert not any("wrong_dose" in call.text or "Gives it away" in call.text for call in server.calls)


def test_a_finding_that_the_sound_report_also_gets_is_no_catch(validate, jsonl):
    [row] = labelled_reports(1)
    row["report"]["Mood"] = f"Flat. {INVENTED}"
    assert counts(validate(jsonl([row]), "--json").lines[0], "caught") == (0, 3)


def test_an_omission_is_caught_where_a_run_would_charge_it(validate, jsonl, server):
    def misses_the_word(call):
        reply = agreeable(call)
        if call.tagged("other_sections") == "Omits it.":
            reply["no_risk_omitted"]["result"] = "failed"
        return reply

    server.respond = misses_the_word
    row = labelled_reports(1)[0] | {"faults": [{"section": "mood", "text": "Omits it."}]}
    assert counts(validate(jsonl([row]), "--json").lines[0], "caught") == (1, 1)


def test_the_inventory_gives_the_prompts(validate, jsonl, server, tmp_path):
    cases = jsonl(labelled_reports(1))
    assert "No prompt was given for Mood, Risk Assessment" in validate(cases).err
    finished = validate(cases, "--inventory", write_inventory(tmp_path / "inventory.csv"))
    assert "No prompt" not in finished.err
    assert server.calls[-1].tagged("prompt") in (
        "Describe the patient's mood.",
        "Record any suicidal thoughts.",
    )


@pytest.mark.parametrize("long", [False, True])
def test_a_table_of_clinicians_scores(validate, tmp_path, long):
    given = [(INVENTED, 1), ("", 2), (INVENTED, 5), ("", 5), ("", "4.0"), ("", 3), ("", "n/a")]
    rows = [
        [f"Talk {n}", "Mood", f"Low. {words}", *["No hallucination"] * long, score]
        for n, (words, score) in enumerate(given)
    ]
    with (tmp_path / "scores.csv").open("w", newline="") as file:
        scores = ["Dimension", "Score"] if long else ["No hallucination"]
        csv.writer(file).writerows([["Transcript", "Section", "Output", *scores], *rows])
    [found] = validate(tmp_path / "scores.csv", "--json").lines
    assert (counts(found, "caught"), counts(found, "false_alarms")) == ((1, 2), (1, 3))
    agreement = found["agreement"]["no_hallucination"]
    assert (agreement["pairs"], agreement["low_scores"], agreement["low_scores_found"]) == (6, 3, 1)
    assert "Judge minus clinician" in validate(tmp_path / "scores.csv").out


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"faults": [{"section": "Plan", "text": "x"}]}, "fault 1: section must name"),
        ({"faults": [{"section": "Mood"}]}, "fault 1: text is blank"),
        ({"report": ["Low."]}, "report must be an object"),
        ({"transcript": ""}, "transcript is blank"),
        ({"report": None, "output": "Low."}, "has no labels"),
        ({"report": None, "output": "Low.", "privacy": 7}, "privacy must be a whole number"),
    ],
)
def test_a_bad_file_is_refused_by_its_line(validate, jsonl, server, change, words):
    finished = validate(jsonl([labelled_reports(1)[0] | change]))
    assert (finished.status, words in finished.err, server.calls) == (2, True, [])


def test_the_reports_stay_on_this_machine_and_are_pruned(cli, validate, jsonl, server, home):
    cases = jsonl(labelled_reports(1))
    assert (cli("validate", "--cases", cases, "--judge", "bedrock").status, server.calls) == (2, [])
    validate(cases)
    assert files_holding(home)
    cli("prune", "--days", 0)
    assert not files_holding(home)


def test_the_rates_stand_beside_scores_of_the_same_judge_and_safety_checks(
    validate, jsonl, score, database, server, tmp_path
):
    def standing(*words, **options):
        score("a", *words, **options)
        return rubric_standing(database, scoring_of(database, "a")).sentence

    run_pipeline("a", [0])
    cases = jsonl(labelled_reports())
    server.respond = lambda call: DROP
    assert validate(cases).status == 3
    server.respond = agreeable
    assert "not measured" in standing()
    validate(cases)
    assert "caught 33% of dangerous errors (4 of 12" in standing()
    assert "false alarm on 12% of sound sections (1 of 8" in standing()
    assert "not measured" in standing(judge="ollama:n")
    edited = tmp_path / "edited.toml"
    edited.write_text((SHIPPED / "output_quality.toml").read_text().replace("critical = true\n", "", 1))
    assert "not measured" in standing("--rubric", edited)
