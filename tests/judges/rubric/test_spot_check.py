import pytest

from judgeboard.judges.review.queue import in_queue_order
from judgeboard.judges.rubric import spot_check
from judgeboard.judges.rubric.rubrics import Check, Dimension
from judgeboard.judges.rubric.scoring import score_dimension
from judgeboard.pages.components.sign_off import sign_off_status
from judgeboard.storage.clinical.reviews import standing_reviews
from judgeboard.storage.errors import InputError
from tests.support.clinic import PROMPTS, failing, run_pipeline
from tests.support.reviewing import cells_of, clear_queue, review, scoring_of


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        ("mmmm", 5),
        ("mmmf", 4),
        ("mmnf", 3),
        ("mfff", 2),
        ("nfff", 1),
        ("fmmm", 2),
        ("fccc", 1),
        ("mmmc", None),
        ("nnnn", None),
    ],
)
def test_a_score_follows_from_its_checks_of_which_the_first_is_critical(answers, expected):
    words = {"m": "met", "f": "failed", "n": "not_applicable", "c": "could_not_tell"}
    dimension = Dimension(
        id="d", title="D", checks=[Check(id=f"c{n}", text="t", critical=n == 0) for n in range(4)]
    )
    assert (
        score_dimension(dimension, {f"c{n}": words[letter] for n, letter in enumerate(answers)}).score
        == expected
    )


@pytest.fixture
def run(score):
    dose = failing("no_hallucination", critical=True)
    run_pipeline("a", spoil=lambda name, patient: dose * (name == "Mood" and patient == 1))
    score("a")


def first(cells, dimension):
    return cells[cells.dimension == dimension].to_dict("records")[0]


def test_the_worst_comes_first_and_every_safety_five_is_queued(run, database):
    cells = cells_of(database, "a")
    queue = in_queue_order(cells[cells.queued_for != ""])
    assert list(queue.queued_for[:1]) == ["critical"]
    fives = queue[queue.queued_for == "five"].dimension.value_counts().to_dict()
    assert fives == {"risk_documentation": 4, "clinical_safety": 2, "pii_handling": 2}
    assert cells.unconfirmed.sum() == 8


def test_about_one_in_twenty_of_the_rest_is_drawn(score, database):
    run_pipeline("big", range(100))
    score("big")
    reasons = cells_of(database, "big").queued_for
    assert 0.02 < (reasons == "random").sum() / reasons.isin(["", "random"]).sum() < 0.09


def test_a_confirmation_carries_over_only_while_the_text_is_unchanged(run, score, database):
    clear_queue(database, "a")
    score("b", prompts=PROMPTS | {"Mood": "Reworded."})
    cells = cells_of(database, "b")
    assert set(cells.prompt_name[cells.unconfirmed]) == {"Mood"}


def test_a_disagreement_shows_the_lower_score_until_it_is_settled(run, database):
    cell = first(cells_of(database, "a"), "pii_handling")

    def state():
        now = first(cells_of(database, "a"), "pii_handling")
        return now["shown"], now["score"], now["disputed"], now["awaiting"]

    review(database, "a", cell, "A")
    assert state() == (5, 5, False, False)
    review(database, "a", cell, "B", "failed")
    assert state() == (1, 5, True, True)
    review(database, "a", cell, "C", action="settlement")
    assert state() == (5, 5, False, False)
    spot_check.undo(database, scoring_of(database, "a"), standing_reviews(database, sample=False)[-1:], "C")
    assert state() == (1, 5, True, True)


def test_a_decision_made_after_seeing_the_judge_is_not_blind(run, database):
    cell = first(cells_of(database, "a"), "pii_handling")
    review(database, "a", cell, "A", "failed")
    spot_check.undo(database, scoring_of(database, "a"), standing_reviews(database, sample=False)[-1:], "A")
    review(database, "a", cell, "a ")
    assert spot_check.blind_opinions(standing_reviews(database, sample=False)) == []


def test_a_sign_off_needs_an_empty_queue_and_lapses_when_scores_change(run, score, database):
    def status():
        return sign_off_status(database, scoring_of(database, "a"), cells_of(database, "a"))[0]

    with pytest.raises(InputError, match="still to be checked"):
        spot_check.sign_off(database, scoring_of(database, "a"), "A")
    clear_queue(database, "a")
    spot_check.sign_off(database, scoring_of(database, "a"), "A")
    score("a")
    assert "A person read 4 of 4 outputs" in status()
    run_pipeline("a", [9])
    score("a")
    clear_queue(database, "a")
    assert "has lapsed" in status()


def test_a_persons_finding_outlasts_a_late_section_and_reaches_exports_and_thresholds(score, database, cli):
    run_pipeline("a", range(5), ["Risk Assessment"])
    score("a")
    review(database, "a", first(cells_of(database, "a"), "no_hallucination"), answer="failed")
    run_pipeline("a", range(5), ["Mood"])
    assert "no_hallucination: the worst case is 1" in score("a", "--fail-under", 4).out
    assert cells_of(database, "a").alarm.sum() == 1
    assert [one["person_score"] for one in cli("export", "a").lines[0]["scores"] if one["person_score"]] == [
        1
    ]


def test_cannot_tell_settles_nothing(run, database):
    review(database, "a", first(cells_of(database, "a"), "pii_handling"), answer="could_not_tell")
    cell = first(cells_of(database, "a"), "pii_handling")
    assert (cell["awaiting"], cell["unconfirmed"]) == (True, True)


def test_a_cell_whose_text_is_gone_cannot_be_reviewed(run, database, cli):
    cli("prune", "--days", 0, "--include-spared")
    with pytest.raises(InputError, match="not here any more"):
        review(database, "a", first(cells_of(database, "a"), "no_hallucination"))


def test_outputs_that_only_another_judge_scored_block_a_sign_off(run, score, database):
    clear_queue(database, "a")
    scoring = scoring_of(database, "a")
    run_pipeline("a", [9])
    score("a", judge="ollama:n")
    with pytest.raises(InputError, match="2 items not judged"):
        spot_check.sign_off(database, scoring, "A")
