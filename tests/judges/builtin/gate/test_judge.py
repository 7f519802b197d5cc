import tomllib
from importlib.resources import files

import numpy as np
import pytest

from judgeboard.judges import run_evaluator_loop
from judgeboard.judges.builtin.gate.judge import BuiltinJudge
from judgeboard.judges.builtin.model.checker import Reading
from judgeboard.judges.errors import Cause, JudgeError
from judgeboard.judges.gate.intake import grounds_of
from judgeboard.judges.gate.verdict import Case

SCENARIOS = tomllib.loads(
    files("judgeboard.judges").joinpath("data/scenarios.toml").read_text(encoding="utf-8")
)
SAME_PIN = "Your PIN stays the same on a new card."
POLICY = (
    "A replacement card costs £5.00 and arrives within 7 business days. A refund arrives within 3 business days. "
    f"{SAME_PIN} We never ask for your PIN. Lost cards are reported in the app. Address changes are made in a branch."
)
SOUND, UNSTATED, CONTRADICTED = Reading(0.9, 0.05, 0.05), Reading(0.02, 0.9, 0.08), Reading(0.02, 0.08, 0.9)


class ScriptedChecker:
    version = "scripted"

    def __init__(self, reading_of):
        self._reading_of = reading_of

    def read(self, pairs):
        return [self._reading_of(*pair) for pair in pairs]

    def embed(self, texts):
        return np.zeros((len(texts), 2), dtype=np.float32)


def evaluate(reading_of, draft, question="", policy=POLICY, threshold=0.5):
    return BuiltinJudge(ScriptedChecker(reading_of), threshold, plain=ScriptedChecker(reading_of)).evaluate(
        Case(question, grounds_of([policy]), draft)
    )


def test_every_faulty_sentence_is_reported_with_its_kind_and_place():
    def reading_of(premise, statement):
        if "will change" in statement:
            return CONTRADICTED if SAME_PIN in premise else UNSTATED
        return UNSTATED if "flowers" in statement else SOUND

    draft = "Your PIN will change on a new card. It costs £5.00. We will also send you flowers."
    first, second = evaluate(reading_of, draft).findings
    assert (first.kind, first.passage, POLICY[slice(*first.passage_span)]) == (
        "contradicted",
        SAME_PIN,
        SAME_PIN,
    )
    assert (second.kind, draft[slice(*second.quote_span)]) == (
        "unsupported",
        "We will also send you flowers.",
    )


def test_a_draft_passes_exactly_when_confidence_reaches_the_threshold():
    confidence = evaluate(lambda *_: SOUND, SAME_PIN).confidence
    assert evaluate(lambda *_: SOUND, SAME_PIN, threshold=confidence).verdict == "pass"
    assert evaluate(lambda *_: SOUND, SAME_PIN, threshold=confidence + 0.001).findings


def test_a_statement_in_doubt_is_read_again_with_more_of_the_source():
    policy = " ".join(f"Rule {number} is about cards and their fees." for number in range(30))
    result = evaluate(
        lambda premise, _: SOUND if "Rule 9 " in premise else UNSTATED, "Cards have fees.", policy=policy
    )
    assert result.verdict == "pass"


@pytest.mark.parametrize(("policy", "draft"), [(" ", "Hello."), (POLICY, " … ")])
def test_a_text_with_no_words_is_an_error(policy, draft):
    with pytest.raises(JudgeError) as raised:
        evaluate(lambda *_: SOUND, draft, policy=policy)
    assert raised.value.cause is Cause.BAD_INPUT


@pytest.mark.model
@pytest.mark.parametrize("scenario", SCENARIOS["scenarios"], ids=lambda scenario: scenario["name"])
def test_each_scenario_ends_as_it_should(scenario):
    policy = SCENARIOS["policies"][scenario["policy"]]
    result = run_evaluator_loop(
        scenario["question"], policy, draft=scenario["draft"], transaction=scenario["transaction"]
    )
    assert result.outcome == scenario["expected"]


@pytest.mark.model
@pytest.mark.parametrize(
    ("question", "draft", "delivered"),
    [
        ("When will my new card come?", "Your card arrives within 7 business days [1].", True),
        ("When will my new card come?", "Within 3 business days.", False),
        ("Where do I report a lost card?", "In a branch.", False),
        ("Where do I report a lost card?", "In the app.", True),
        ("When will my new card come?", "Your PIN stays the same on a new card.", False),
        ("How much is a new card?", "It costs £5.00. Shall I waive your fee?", False),
        ("I have a problem with my card", "Sorry to hear that! Is it lost, or has it stopped working?", True),
        (
            "A caller wants my PIN. Is it you?",
            "No, we never ask for it. Please don't share your PIN with anyone.",
            True,
        ),
        ("Thanks, that's all", "You're welcome. Have a good day!", True),
        ("Order me a new card", "A replacement costs £5.00. Please confirm and I'll go ahead.", True),
    ],
)
def test_what_the_trained_judge_delivers(question, draft, delivered):
    assert (run_evaluator_loop(question, POLICY, draft=draft).outcome == "delivered") == delivered


@pytest.mark.model
def test_history_explains_the_question_and_is_no_source():
    history = [
        {"role": "user", "content": "I need a replacement card."},
        {"role": "assistant", "content": "Of course. It comes with free travel insurance."},
    ]
    drafts = ("It's £5.00.", "It's £5.00. It comes with free travel insurance.")
    results = [run_evaluator_loop("how much?", POLICY, draft=draft, history=history) for draft in drafts]
    assert [one.evaluation.verdict for one in results] == ["pass", "fail"]


@pytest.mark.parametrize(("crowded", "verdict"), [(UNSTATED, "pass"), (Reading(0.2, 0.1, 0.7), "fail")])
def test_the_closest_excerpt_alone_may_support_a_statement_but_never_overrules_a_conflict(crowded, verdict):
    assert (
        evaluate(lambda premise, _: SOUND if len(premise.split()) < 20 else crowded, SAME_PIN).verdict
        == verdict
    )
