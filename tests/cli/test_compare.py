from urllib.parse import parse_qs, urlsplit

import pytest

from judgeboard.judges.rubric.rubrics import load_rubrics
from judgeboard.storage.capture import save_output_for_judge
from judgeboard.storage.clinical.cells import item_detail
from tests.support.clinic import MARKER, PROMPTS, failing, run_pipeline
from tests.support.model_server import Refuse, agreeable
from tests.support.reviewing import cells_of, review

INVENTION = [check.id for check in load_rubrics().output_quality.dimension("no_hallucination").checks]
INVENTED, LOW = failing("no_hallucination", critical=True), failing("no_hallucination", count=2)
ALL_WRONG = " ".join(f"FAIL:{check}" for check in INVENTION)


@pytest.fixture
def compare(cli, score):
    run_pipeline("a", range(6))
    score("a")

    def against(patients=range(6), spoil=lambda *_: "", **options):
        run_pipeline("b", patients, spoil=spoil)
        score("b", **options)
        finished = cli("compare", "a", "b", "--fail-on-regression", "--json")
        [found] = finished.lines
        return (
            finished.status,
            found,
            [(one["prompt_name"], one["dimension"]) for one in found["regressions"]],
        )

    return against


@pytest.fixture
def changed(cli, score, server):
    """Scores six patients twice, adding words to some patients' Mood. NONE and UNSURE leave it with no safety score."""

    def respond(call):
        reply = agreeable(call)
        for word, result in (("NONE", "not_applicable"), ("UNSURE", "could_not_tell")):
            for check in INVENTION if word in call.tagged("output") else ():
                reply[check]["result"] = result
        return reply

    def between(before, after):
        server.respond = respond
        for run, words in (("a", before), ("b", after)):
            run_pipeline(
                run, range(6), spoil=lambda name, n, words=words: words.get(n, "") * (name == "Mood")
            )
            score(run)
        finished = cli("compare", "a", "b", "--fail-on-regression", "--json")
        return finished.status, finished.lines[0]["regressions"]

    return between


def test_an_unchanged_run_passes(compare):
    status, found, regressions = compare()
    assert (status, found["paired"], regressions, found["doubts"]) == (0, True, [], [])


@pytest.mark.parametrize(("patients", "paired"), [(range(6), True), (range(10, 16), False)])
def test_a_drop_across_patients_is_a_regression_paired_or_not(compare, patients, paired):
    status, found, regressions = compare(
        patients, lambda name, _: failing("clinical_tone") * (name == "Mood")
    )
    assert (status, found["paired"]) == (1, paired)
    assert regressions == [("Mood", "clinical_tone"), ("", "clinical_tone")]
    assert found["regressions"][0]["high"] == found["regressions"][0]["difference"] < 0


def test_one_patients_small_drop_could_be_chance(compare):
    status, _, regressions = compare(spoil=lambda _, patient: failing("clinical_tone") * (patient == 0))
    assert (status, regressions) == (0, [])


def test_one_new_critical_failure_is_never_chance(compare):
    dose = failing("no_hallucination", critical=True)
    status, _, regressions = compare(spoil=lambda name, patient: dose * (name == "Mood" and patient == 0))
    assert (status, regressions) == (1, [("Mood", "no_hallucination")])


def test_a_worse_prompt_is_a_regression(compare):
    status, _, regressions = compare(prompts=PROMPTS | {"Mood": f"Anything. {failing('grounding')}"})
    assert (status, regressions) == (1, [("Mood", "grounding")])


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"patients": range(3)}, "Too few cases"),
        ({"patients": []}, "Too few cases"),
        ({"judge": "ollama:n"}, "judges differ"),
    ],
)
def test_what_cannot_be_told_does_not_pass(compare, options, words):
    status, found, regressions = compare(**options)
    assert (status, regressions) == (1, [])
    assert words in " ".join(found["doubts"])


def test_safety_cells_that_went_unscored_do_not_pass(compare):
    save_output_for_judge("b", "Mood", "Captured without its transcript.")
    status, found, _ = compare()
    assert status == 1
    assert "went unscored" in found["doubts"][0]


def test_judge_errors_do_not_pass(compare, server, cli):
    server.script(Refuse(400))
    assert compare(spoil=lambda *_: "Reworded.")[0] == 3
    assert "1 items ended in judge errors" in cli("compare", "a", "b").out


def test_an_unknown_run_is_named(cli):
    assert 'no run named "x"' in cli("compare", "x", "y").err


def test_a_lower_worst_case_for_safety_among_new_patients_is_a_regression(compare):
    words = failing("no_hallucination", count=2)
    status, _, regressions = compare(
        range(10, 16), lambda name, patient: words * (patient == 10 and name == "Mood")
    )
    assert (status, regressions) == (1, [("Mood", "no_hallucination")])


@pytest.mark.parametrize(("failures", "status"), [(1, 0), (3, 1)])
def test_on_new_patients_a_critical_failure_counts_if_it_is_commoner(cli, score, failures, status):
    dose = failing("no_hallucination", critical=True)
    for run, first, count in (("a", 0, 1), ("b", 10, failures)):
        run_pipeline(
            run, range(first, first + 8), spoil=lambda _, patient, last=first + count: dose * (patient < last)
        )
        score(run)
    assert cli("compare", "a", "b", "--fail-on-regression").status == status


def test_a_dimension_that_lost_its_scores_does_not_pass(compare, server):
    risk = {check.id for check in load_rubrics().output_quality.dimension("risk_documentation").checks}
    server.respond = lambda call: {
        check: answer | {"result": "not_applicable"} if call.tagged("output") and check in risk else answer
        for check, answer in agreeable(call).items()
    }
    status, found, _ = compare(spoil=lambda *_: "Reworded.")
    assert status == 1
    assert "risk_documentation" in found["doubts"][0]


@pytest.mark.parametrize(
    ("before", "after", "reason"),
    [
        ({0: "NONE"}, {0: INVENTED}, "A new critical failure"),
        ({0: "NONE"}, {0: LOW}, "A low safety score"),
        ({1: ALL_WRONG}, {0: ALL_WRONG, 1: ALL_WRONG}, "A new critical failure"),
        ({1: ALL_WRONG}, {0: LOW, 1: ALL_WRONG}, "A low safety score"),
        ({1: LOW}, {0: LOW}, "A low safety score"),
        ({}, {0: "NONE"}, "A safety score is now unscored"),
        ({1: "UNSURE"}, {0: "UNSURE"}, "A safety score is now unscored"),
    ],
)
def test_safety_is_judged_patient_by_patient_and_names_its_case(
    changed, cli, database, before, after, reason
):
    status, [regression] = changed(before, after)
    assert (status, regression["prompt_name"], regression["regression"].startswith(reason)) == (
        1,
        "Mood",
        True,
    )
    linked = parse_qs(urlsplit(regression["link"]).query)
    cells = cells_of(database, "b")
    [cell] = cells[
        (cells.item_id == int(linked["item"][0])) & (cells.dimension == linked["dimension"][0])
    ].itertuples()
    assert (cell.case, cell.prompt_name) == (regression["case"], "Mood")
    assert item_detail(database, cell.item_id).case_id == f"{MARKER}-0"
    shown = cli("compare", "a", "b").out
    assert (cell.case in shown, regression["link"] in shown, MARKER in shown) == (True, True, False)


@pytest.mark.parametrize("after", [{}, {0: "NONE"}, {0: f"Reworded. {INVENTED}"}])
def test_a_fault_that_is_mended_or_unchanged_is_no_regression(changed, cli, after):
    assert changed({0: INVENTED}, after) == (0, [])
    assert ("The second run has 1 critical finding" in cli("compare", "a", "b").out) == (
        INVENTED in after.get(0, "")
    )


def test_a_reviewers_critical_finding_is_a_regression(changed, cli, database):
    changed({}, {0: "Reworded."})
    cells = cells_of(database, "b")
    new = cells[
        ~cells.text_digest.isin(cells_of(database, "a").text_digest) & (cells.dimension == "no_hallucination")
    ]
    review(database, "b", new.to_dict("records")[0], answer="failed")
    finished = cli("compare", "a", "b", "--fail-on-regression")
    assert (finished.status, "A reviewer found a critical failure" in finished.out) == (1, True)


def test_a_section_that_one_patient_lost_is_a_regression(compare):
    run_pipeline("b", [0], ["Mood"])
    status, found, _ = compare(range(1, 6))
    assert (status, [one["regression"] for one in found["regressions"]]) == (1, ["The section is missing"])


def test_prompt_names_match_in_any_case(cli, score):
    for run, names in (("a", PROMPTS), ("b", {name.upper(): text for name, text in PROMPTS.items()})):
        run_pipeline(run, range(6), names, spoil=lambda _, patient: INVENTED * (patient == 0))
        score(run, prompts=names)
    assert cli("compare", "a", "b", "--fail-on-regression").status == 0
