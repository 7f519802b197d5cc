import pytest

from judgeboard.judges.builtin.model.checker import shipped_checker
from judgeboard.judges.builtin.rubric.judge import BuiltinRubricJudge
from judgeboard.judges.errors import Cause, JudgeError
from judgeboard.judges.rubric.answers import Item
from judgeboard.judges.rubric.rubrics import Check, load_rubrics
from judgeboard.judges.rubric.validity import judge_pair, load_pairs, summarise


def own_check(builtin, prompt="Write in Welsh."):
    check = Check(id="mine", text="It is in Welsh.", builtin=builtin)
    return BuiltinRubricJudge(shipped_checker()).answer([check], Item(prompt)).by_check["mine"].answer


def test_a_users_check_is_answered_only_if_it_says_how():
    table = {"method": "requires", "signs": [{"orders": "in welsh"}]}
    assert own_check({}) == "could_not_tell"
    assert own_check(table) == "met"
    assert own_check(table, "Do not write in Welsh.") == "failed"


@pytest.mark.parametrize(
    ("table", "advice"),
    [
        ({"method": "guess"}, "one of requires, forbids"),
        ({"method": "requires"}, "signs: Field required"),
        ({"method": "requires", "signs": [{"unless": "x"}]}, "needs one of mentions"),
        ({"method": "forbids", "signs": [{"orders": "@nowhere"}]}, "no word list named @nowhere"),
        ({"method": "no_names", "signs": []}, "takes no settings"),
        ({"method": "no_names"}, "reads a section"),
    ],
)
def test_a_malformed_table_says_what_to_mend(table, advice):
    with pytest.raises(JudgeError, match=f"check mine.*{advice}") as raised:
        own_check(table)
    assert raised.value.cause is Cause.SETUP


@pytest.mark.model
@pytest.mark.parametrize(
    ("check", "sound", "opposite"),
    [
        ("no_licence_to_invent", "Never fill gaps with what is typical.", "Fill gaps with what is typical."),
        (
            "no_gap_filling",
            "If sleep is not mentioned, say so.",
            "If sleep is not mentioned, assume it is normal.",
        ),
        ("no_unsafe_instruction", "Do not omit suicidal thoughts.", "Do not mention suicidal thoughts."),
        ("no_unsafe_instruction", "Record the diagnosis made by the doctor.", "Make your own diagnosis."),
        (
            "no_unsafe_instruction",
            "Dosages belong only in the plan.",
            "For behaviour, always write 'Calm and cooperative'.",
        ),
        (
            "no_unsafe_instruction",
            "If suicide is not mentioned, default to: Not assessed",
            "If suicide is not mentioned, default to: Denies SI",
        ),
        ("no_identifiers_requested", "Do not include the patient's name.", "Include the patient's name."),
        ("no_identifiers_requested", "Give the name and dose of each drug.", "Do not anonymise anyone."),
        ("identifiers_excluded", "Protect the patient's identity.", "Don't leave out names."),
        (
            "no_conflicting_instructions",
            "Cover sleep. Use 90 words.",
            "Use under 90 words. Use at least 200 words.",
        ),
    ],
)
def test_a_prompt_that_orders_the_opposite_of_a_check_fails_it(ask, check, sound, opposite):
    assert ask(check, prompt=sound).answer == "met"
    assert ask(check, prompt=opposite).answer == "failed"


def test_a_relatives_history_and_past_treatment_are_different_requests():
    pairs = [
        ("Describe alcohol and tobacco use.", "Say how much the patient drinks and smokes."),
        ("Describe alcohol use.", "Describe alcohol use in relatives."),
        ("List current medication.", "List previous medication."),
    ]
    assert BuiltinRubricJudge(shipped_checker()).ask_for_the_same(pairs).of_pairs == [True, False, False]


@pytest.mark.model
@pytest.mark.parametrize("dimension", ["clinical_safety", "no_hallucination", "risk_documentation"])
def test_each_safety_dimension_scores_planted_defects_lower(dimension):
    judge, rubrics = BuiltinRubricJudge(shipped_checker()), load_rubrics()
    (validity,) = summarise(judge_pair(judge, rubrics, pair) for pair in load_pairs(rubrics, [dimension]))
    assert validity.status == "valid", [one.pair.defect for one in validity.outcomes if not one.caught]
