import itertools
import json
import subprocess

import pytest

from judgeboard.judges.rubric.rubrics import SHIPPED
from judgeboard.storage.capture import save_output_for_judge
from judgeboard.storage.clinical.runs import find_run
from judgeboard.storage.clinical.scorings import list_scorings
from tests.support.clinic import MARKER, PROMPTS, failing, run_pipeline, write_inventory
from tests.support.model_server import DROP, TRICKLE, Refuse, agreeable
from tests.support.processes import JUDGEBOARD


def outputs_judged(server):
    return [call for call in server.calls if call.tagged("output")]


def cells(scores, dimension, **equal):
    return [one for one in scores if one["dimension"] == dimension and equal.items() <= one.items()]


def test_a_run_gets_eight_scores_for_each_prompt_and_each_output(score, scores_of, server):
    run_pipeline(
        "a", spoil=lambda name, patient: failing("no_hallucination", critical=True) * (name == "Mood")
    )
    run_pipeline("a_b", range(5, 7))
    assert score("a").status == 0
    scores = scores_of("a")
    assert len(scores) == 2 * 8 + 4 * 8
    assert [(one["score"], one["critical"]) for one in cells(scores, "no_hallucination")] == [
        (2, True)
    ] * 2 + [(5, False)] * 2
    assert all(call.tagged("transcript") for call in outputs_judged(server))
    assert MARKER not in json.dumps(scores)


def test_a_patients_sections_are_judged_in_a_row_with_the_transcript_first(score, server):
    run_pipeline("a", range(3))
    score("a")
    calls = outputs_judged(server)
    assert len(list(itertools.groupby(call.tagged("transcript") for call in calls))) == 3
    assert all(call.text.startswith("<transcript>") for call in calls)
    assert len({call.body["messages"][0]["content"] for call in calls}) == 1


def test_with_no_transcript_its_dimensions_are_not_scored(score, scores_of):
    save_output_for_judge("a", "Mood", "Low.")
    score("a")
    [cell] = cells(scores_of("a"), "no_hallucination")
    assert (cell["status"], cell["score"], cell["why"]) == ("not_scored", None, "No transcript was captured.")


def test_an_omitted_risk_is_judged_on_the_whole_report_and_again_when_a_section_arrives(score, server):
    run_pipeline("a", [0], ["Mood"])
    score("a")
    assert "as one report" in outputs_judged(server)[0].text
    server.calls.clear()
    run_pipeline("a", [0], ["Risk Assessment"])
    score("a")
    mood, risk = outputs_judged(server)
    assert "as one report" not in mood.text
    assert "Mood: low" in risk.tagged("other_sections")


def test_unchanged_work_is_not_judged_again_but_a_new_model_digest_is(score, server, monkeypatch):
    run_pipeline("a")
    run_pipeline("b")
    score("a")
    server.calls.clear()
    assert "0 items judged, 0 taken" in score("a").out
    assert "0 items judged, 8 taken from the cache" in score("b").out
    assert not server.calls
    server.models[0]["digest"] = "retrained"
    monkeypatch.setattr("judgeboard.judges.providers.ollama._FRESH_SECONDS", 0)
    score("a")
    assert len(outputs_judged(server)) == 4


def test_another_judge_or_rubric_keeps_both_results(score, database, tmp_path, scores_of):
    run_pipeline("a")
    edited = tmp_path / "mine.toml"
    edited.write_text(
        (SHIPPED / "output_quality.toml").read_text().replace('id = "organisation"', 'id = "layout"')
    )
    score("a")
    score("a", judge="ollama:n")
    score("a", "--rubric", edited)
    assert [one.judge for one in list_scorings(database, run_id=find_run(database, "a").id)] == [
        "ollama:m",
        "ollama:n",
        "ollama:m",
    ]
    assert cells(scores_of("a"), "layout")


def test_an_output_is_judged_against_its_own_prompt_or_the_frozen_inventory(score, server):
    run_pipeline("a", [0], ["Mood"])
    score("a")
    run_pipeline("a", [1], ["Mood"])
    run_pipeline("a", [2], ["Mood"], prompt_text="My own wording.")
    finished = score("a", prompts=PROMPTS | {"Mood": "Changed later.", "New": "Added later."})
    assert sorted(call.tagged("prompt") for call in outputs_judged(server)) == [PROMPTS["Mood"]] * 2 + [
        "My own wording."
    ]
    assert "judged as frozen when this run was first scored: Mood." in finished.out
    assert "New" not in finished.out


def test_strays_are_listed_and_one_bad_file_stops_nothing(score, home, scores_of):
    run_pipeline("a", [0], [" mood", "Stray"])
    (home / "staging/outputs/a_Mood_bad.json").write_text("{")
    finished = score("a")
    assert finished.status == 0
    assert "a_Mood_bad.json" in finished.err
    assert "no inventory row: Stray." in finished.out
    assert "no output: Risk Assessment." in finished.out
    assert cells(scores_of("a"), "privacy", prompt_name="Stray")[0]["status"] == "not_scored"
    score(None, prompts=PROMPTS | {"Stray": "Now listed."})
    assert cells(scores_of("a"), "privacy", prompt_name="Stray")[0]["status"] == "scored"


def test_a_run_with_no_outputs_scores_its_prompts_and_says_so(score):
    run_pipeline("nightly")
    finished = score("other")
    assert finished.status == 0
    assert "Prompts with no output: Mood, Risk Assessment." in finished.out


@pytest.mark.parametrize(
    "spoil", [lambda reply: dict(list(reply.items())[1:]), lambda reply: dict.fromkeys(reply, 7)]
)
def test_a_reply_with_checks_missing_or_a_number_is_an_error_not_a_score(
    each_provider, score, scores_of, server, monkeypatch, spoil
):
    monkeypatch.setenv("JUDGEBOARD_CLINICAL_DESTINATIONS", "bedrock")
    server.respond = lambda call: spoil(agreeable(call)) if call.tagged("output") else agreeable(call)
    run_pipeline("a", [0])
    assert score("a", judge=each_provider).status == 3
    assert {(one["status"], one["score"]) for one in scores_of("a") if one["case"]} == {("error", None)}


def test_only_errors_are_tried_again(score, server, scores_of, monkeypatch):
    monkeypatch.setenv("JUDGEBOARD_ITEM_TIMEOUT", "2")
    run_pipeline("a")
    server.script(TRICKLE, Refuse(400))
    assert score("a").status == 3
    server.calls.clear()
    assert (score("a").status, len(server.calls)) == (0, 2)
    assert {one["status"] for one in scores_of("a")} == {"scored"}


def test_a_dead_judge_stops_the_run_quickly(score, server, scores_of):
    run_pipeline("a", range(50))
    server.respond = lambda call: DROP
    assert (score("a").status, len(server.calls)) == (3, 15)
    assert {one["status"] for one in scores_of("a")} == {"error"}


def test_a_judge_that_was_never_reached_leaves_errors_that_the_next_run_mends(score, server, database):
    run_pipeline("a")
    assert "ollama pull late" in score("a", judge="ollama:late").out
    server.models.append({"name": "late:latest", "digest": "d"})
    assert score(None, judge="ollama:late").status == 0
    assert len(list_scorings(database)) == 1


def test_pending_takes_late_arrivals_and_overlapping_jobs_judge_nothing_twice(
    score, server, tmp_path, scores_of
):
    run_pipeline("a", [0])
    score("a")
    run_pipeline("a", [1])
    run_pipeline("b", range(2, 8))
    server.calls.clear()
    server.delay = 0.05
    command = [
        JUDGEBOARD,
        "score",
        "--pending",
        "--judge",
        "ollama:m",
        "--inventory",
        write_inventory(tmp_path / "i.csv"),
    ]
    assert [job.wait() for job in [subprocess.Popen(command) for _ in range(2)]] == [0, 0]
    assert len(outputs_judged(server)) == 14
    assert len(scores_of("a")) == 48
    assert "Nothing is waiting" in score(None).out


def test_pending_keeps_the_judge_and_rubric_of_a_run_already_scored(
    score, cli, tmp_path, database, scores_of
):
    edited = tmp_path / "edited.toml"
    edited.write_text((SHIPPED / "output_quality.toml").read_text().replace('"risk_documentation"', '"ours"'))
    run_pipeline("a", [0])
    first = score("a", "--rubric", edited, judge="ollama:n")
    assert "Safety dimensions that this rubric leaves out: risk_documentation." in first.out
    run_pipeline("a", [1])
    assert cli("score", "--pending", "--inventory", tmp_path / "inventory.csv").status == 0
    assert [one.judge for one in list_scorings(database)] == ["ollama:n"]
    assert len({one["case"] for one in cells(scores_of("a"), "ours")}) == 2


def test_pending_leaves_a_judge_that_never_answered_and_goes_past_one_that_is_gone(
    score, cli, tmp_path, monkeypatch
):
    for run_id, judge in (("gone", "openai-compat:m"), ("typo", "ollama:typo")):
        run_pipeline(run_id, [0])
        score(run_id, judge=judge)
    run_pipeline("gone", [1])
    monkeypatch.delenv("JUDGEBOARD_OPENAI_URL")
    monkeypatch.setenv("JUDGEBOARD_JUDGE", "ollama:m")
    finished = cli("score", "--pending", "--inventory", tmp_path / "inventory.csv")
    assert (finished.status, "Run gone was not scored" in finished.err) == (2, True)
    assert "Run typo, judged by ollama:m" in finished.out


def test_pending_retries_a_run_of_prompts_alone(score, server):
    server.respond = lambda call: Refuse(400)
    failed = score("a")
    assert (failed.status, "No output was captured under this run id" in failed.out) == (3, True)
    server.respond = agreeable
    assert "Run a, judged by" in score(None).out
    assert "Nothing is waiting" in score(None).out


def test_repeats_bypass_the_cache_and_flag_what_wavers(score, server, scores_of):
    run_pipeline("a", [0], ["Mood"], spoil=lambda *_: failing("privacy", count=2))
    score("a")

    def wavering(call):
        return {check: answer | {"result": "met"} for check, answer in agreeable(call).items()}

    server.respond = wavering
    assert "Unstable: privacy, 1 cells." in score("a", "--repeats", 3).out
    assert len(outputs_judged(server)) == 3
    assert [one["dimension"] for one in scores_of("a") if one["unstable"]] == ["privacy"]


def test_fail_under_takes_the_mean_but_for_safety_the_worst_case(score, server):
    for run, dimension in (("tone", "clinical_tone"), ("unsafe", "no_hallucination")):
        words = failing(dimension, critical=run == "unsafe", count=2)
        run_pipeline(
            run, range(6), spoil=lambda name, patient, words=words: words * (patient == 0 and name == "Mood")
        )
    run_pipeline("few", range(2))
    assert score("tone", "--fail-under", 4.5).status == 0
    assert "no_hallucination: the worst case is 2" in score("unsafe", "--fail-under", 4.5).out
    assert score("unsafe", "--fail-under", 4.5).status == score("few", "--fail-under", 1).status == 1
    save_output_for_judge("tone", "Mood", " ")
    assert score("tone", "--fail-under", 1).status == 3


def test_a_table_of_outputs_can_stand_in_for_a_pipeline(cli, score, scores_of, tmp_path):
    (tmp_path / "notes.csv").write_text(
        "Patient,dialogue,Text\n007,Doctor: Hi.,Low.\n008,Doctor: Hello.,Well.\n"
    )
    assert "no output or note" in cli("capture", tmp_path / "notes.csv", "--run-id", "a/é 1").err
    mapping = ("--output-column", "text", "--case-id-column", "patient", "--prompt", "Mood")
    assert cli("capture", tmp_path / "notes.csv", "--run-id", "a/é 1", *mapping).status == 0
    score("a/é 1")
    assert len(cells(scores_of("a%2Fé 1"), "no_hallucination", status="scored")) == 2


def test_a_mistyped_judge_does_not_displace_a_good_scoring(score, scores_of):
    run_pipeline("a")
    score("a")
    assert score("a", judge="ollama:typo").status == 3
    assert {one["status"] for one in scores_of("a")} == {"scored"}


def test_a_runaway_output_is_an_error_in_its_own_run(score, scores_of):
    save_output_for_judge("a", "Mood", "word " * 30_000)
    assert "over 100,000 characters" in score("a").out
    assert cells(scores_of("a"), "privacy")[0]["status"] == "error"


def test_sections_written_from_excerpts_are_one_report_but_a_second_consultation_is_not(score, server):
    for name, transcript in (("Mood", "Excerpt 1"), ("Risk Assessment", "Excerpt 2")):
        save_output_for_judge("a", name, f"{name} text", transcript=transcript, case_id="excerpts")
        for visit in ("May", "June"):
            save_output_for_judge("a", name, f"{name} in {visit}", transcript=visit, case_id="visits")
    score("a")
    others = {call.tagged("output"): call.tagged("other_sections") for call in outputs_judged(server)}
    assert (others["Risk Assessment text"], others["Risk Assessment in May"]) == ("Mood text", "Mood in May")
