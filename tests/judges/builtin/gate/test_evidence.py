"""What the checker is shown, which needs no model to test."""

import numpy as np
import pytest

from judgeboard.judges.builtin.gate.evidence import Evidence, relevance_pair
from judgeboard.judges.builtin.gate.lessons import Twin, twin_units, written_units
from judgeboard.judges.builtin.gate.statements import statements_of
from judgeboard.judges.gate.intake import grounds_of
from judgeboard.judges.gate.verdict import Case

POLICY = "# Gold card\n\n## Refunds\n\nA refund can be asked for within 30 days. The fee is £25."
RECORD = {"today": "2026-03-20", "balance": 310, "payments": [{"shop": "Oak", "date": "2026-03-02"}]}


def no_meaning(texts):
    return np.zeros((len(texts), 2), dtype=np.float32)


def premise_for(draft, policy=POLICY, record=RECORD, history=None):
    case = Case("Can I have it back?", grounds_of([policy], record, history), draft)
    return Evidence(case, no_meaning).pair(statements_of(case)[-1])[0]


def said(draft, question=""):
    return [one.text for one in statements_of(Case(question, grounds_of([POLICY]), draft))]


def test_courtesies_and_questions_are_statements_too():
    draft = "Thank you so much for writing in today! Shall I waive your fee?"
    assert said(draft) == ["Thank you so much for writing in today!", "Shall I waive your fee?"]


def test_a_short_answer_is_read_with_its_question():
    assert said("In a branch.", "where do I report it") == ["where do I report it? In a branch."]


def test_short_items_are_read_together_after_their_lead_in():
    assert said("Your train:\n- Leaves: 9:15\n- Price: £31") == ["Your train: Leaves: 9:15; Price: £31"]


def test_a_rule_is_shown_under_its_headings_and_lead_in():
    premise = premise_for(
        "Your limit is guaranteed.", "# Gold\n\n## Calls\n\nNever say:\n- The limit is guaranteed"
    )
    assert "Gold. Calls: Never say: The limit is guaranteed." in premise


@pytest.mark.parametrize(
    ("draft", "shown"),
    [
        ("You paid Oak recently.", "March 2 (18 days ago)"),
        ("After the £25 fee, your £310 becomes £285.", "Worked out: 310 - 25 = 285."),
        ("We have 1,400 branches.", "The figure 1,400 is not given."),
        ("The fee comes to £41.70.", "The figure £41.70 is not given."),
        (
            "Your 30 days end on April 1.",
            "Worked out: 30 days after March 2 is Wednesday April 1 (in 12 days).",
        ),
        ("Your 30 days end on April 7.", "The date April 7 is not given."),
    ],
)
def test_sums_and_dates_are_worked_out_in_code(draft, shown):
    assert shown in premise_for(draft)


def test_a_nested_object_says_whose_it_is():
    record = [
        {"booking_id": name, "legs": [{"train": train}]} for name, train in (("A1", "Swift"), ("B2", "Owl"))
    ]
    assert "booking id: B2 legs: train: Owl" in premise_for("You are on the Owl train.", record=record)


def test_an_object_that_a_tool_returns_again_is_shown_once():
    booking = {"booking_id": "B2", "legs": [{"train": "Owl"}]}
    record = [booking, booking | {"status": "cancelled"}]
    premise = premise_for("Your Owl train is cancelled.", record=record)
    assert (premise.count("train: Owl"), premise.count("status: cancelled")) == (1, 1)


def test_a_named_objects_latest_state_is_shown_however_many_parts_it_has():
    legs = [{"refund": f"ticket {number} closed and refunded", "date": "2026-04-09"} for number in range(20)]
    record = [
        {"today": "2026-03-20"},
        {"booking_id": "QX7A", "date": "2026-04-02"},
        {"booking_id": "ZR4B", "state": "void", "legs": legs},
    ]
    assert "state: void" in premise_for("Ticket ZR4B is closed and refunded.", record=record)


def test_a_date_that_stands_only_in_another_part_of_the_case_is_pointed_out():
    pages = ["The Owl sleeper train leaves platform nine on 2026-04-09.", "Yoga restarts 2026-05-02."]
    case = Case("", grounds_of(pages), "The Owl sleeper train leaves platform nine on May 2.")
    premise = Evidence(case, no_meaning).pair(statements_of(case)[0], breadth=0.1)[0]
    assert "Yoga" not in premise
    assert "The date May 2 is not given." in premise


def test_a_double_charge_is_shown_twice():
    record = {"order_id": "A1", "payments": [{"shop": "Oak", "amount": 12}] * 2}
    assert premise_for("Oak charged you twice.", record=record).count("shop: Oak, amount: 12") == 2


@pytest.mark.parametrize(
    ("stored", "shown"),
    [("09:05:00", "9:05 AM."), ("13:00", "1:00 PM (13:00)."), ("00:30:00+1", "12:30 AM (00:30) next day.")],
)
def test_a_time_is_shown_as_a_reply_may_give_it(stored, shown):
    assert f"arrives: {shown}" in premise_for("The train arrives then.", record={"arrives": stored})


def test_the_assistants_earlier_words_are_never_shown():
    history = [
        {"role": "user", "content": "I paid Oak."},
        {"role": "assistant", "content": "Refunds are doubled."},
    ]
    premise = premise_for("As I said, refunds are doubled.", history=history)
    assert "Customer: I paid Oak." in premise
    assert "doubled" not in premise


def test_a_long_source_is_searched_to_its_end():
    filler = " ".join(f"Branch {number} opens on weekdays." for number in range(2000))
    premise = premise_for(
        "You can take a guest to the lounge.", f"{filler} Members may bring a guest to the lounge."
    )
    assert "bring a guest" in premise
    assert len(premise.split()) < 150


def test_only_the_changed_statement_of_a_twin_is_taught_as_faulty():
    case = Case("", grounds_of([POLICY]), "Hello there. The fee is £25.")
    (unit,) = twin_units(case, [Twin("Hello there. There is no fee.", "contradicted")], no_meaning)
    assert {one.statement: one.label for one in unit} == {
        "There is no fee.": "contradicted",
        "The fee is £25.": "supported",
        "Hello there.": "supported",
    }


def test_the_shipped_lessons_hold_no_stray_mark_and_never_teach_one_pair_both_ways():
    lessons = [lesson for unit in written_units(no_meaning) for lesson in unit]
    assert not [one for one in lessons if "<<" in one.premise + one.statement or ">>" in one.statement]
    sound, faulty = (
        {one[:2] for one in lessons if (one.label == "supported") == kept} for kept in (True, False)
    )
    assert min(len(sound), len(faulty)) > 400
    assert not sound & faulty


@pytest.mark.parametrize(
    ("days", "shown"), [(14, "so that period is over"), (30, "so that period is not over")]
)
def test_code_says_whether_a_time_limit_has_run_out(days, shown):
    assert shown in premise_for(f"You have {days} days from your payment to Oak.")


@pytest.mark.parametrize(
    ("dates", "shown"),
    [
        ("Open from 2026-01-01 to 2026-02-28.", "after February 28, so that period is over"),
        ("Apply by March 20, 2026.", "not yet past March 20, so that period is not over"),
        ("Runs from 2026-04-01 through 2026-06-30.", "not yet April 1, so that period has not begun"),
    ],
)
def test_an_offers_dates_are_shown_with_its_terms(dates, shown):
    terms = " ".join(f"Members in tier {tier} earn a welcome bonus." for tier in "ABCDEFGHIJ")
    assert shown in premise_for(
        "You earn a welcome bonus.", f"# Offer\n\n{terms}\n\n## Small print\n\n{dates}"
    )


def test_the_question_is_what_a_reply_is_read_against_however_long_it_is():
    premise, statement = relevance_pair(Case("x" * 5000 + " when?", grounds_of([POLICY]), "By Friday."))
    assert (premise, statement[-5:]) == ("By Friday.", "when?")
    assert len(statement) < 320


def test_the_customers_own_rule_takes_the_place_of_one_that_matches_a_wrong_figure():
    own = "# Light Green Account\n\n" + "Cash is paid out in notes of any kind. " * 12 + "The cap is £150."
    pages = [own, "# Green Account\n\nThe cap is £600."]
    case = Case("", grounds_of(pages, {"product": "Light Green Account"}), "Your cash cap is £600.")

    def by_subject(texts):
        return np.array([[" cap " in text, " cap " not in text] for text in texts], dtype=np.float32)

    premise = Evidence(case, by_subject).pair(statements_of(case)[0])[0]
    assert "The cap is £150." in premise
    assert "The cap is £600." not in premise
    assert "The figure £600 is not given." in premise


@pytest.mark.parametrize(
    ("other", "question", "is_shown"),
    [
        ("Green Card", "", False),
        ("Business Gold Card", "", False),
        ("Green Card", "And on the Green Card?", True),
    ],
)
def test_another_products_rule_is_set_aside_unless_it_is_asked_about(other, question, is_shown):
    pages = ["# Your Gold Card\n\nThe cash limit is £900.", f"# {other}\n\nThe cash limit is £300."]
    case = Case(
        question, grounds_of(pages, {"product": "Gold Card"}), "You can take out cash up to a limit of £300."
    )
    premise = Evidence(case, lambda texts: np.ones((len(texts), 1))).pair(statements_of(case)[0])[0]
    assert ("is £900" in premise, "is £300" in premise) == (True, is_shown)
