import pytest

from judgeboard.judges.gate.editor import CannotMendError, mended
from judgeboard.judges.gate.verdict import Finding
from judgeboard.judges.text.quotes import locate
from tests.judges.gate.cases import POLICY, case, vetoes

PLANS = "## Premier\nThe monthly fee is $5.\n\n## Basic\nThe monthly fee is $18."
REFUND = "When will my refund come?"


def mend(draft, question=REFUND, faulted=(), **named):
    """`faulted` are the words that the judge named, beside what the guards find."""
    asked = case(draft, question, **named)
    judged = [asked.fault(locate(words, draft), "Unsupported.") for words in faulted]
    try:
        return mended(asked, [*vetoes(draft, question, **named), *judged])
    except CannotMendError:
        return None


@pytest.mark.parametrize(
    "layout",
    [
        "Your refund will take {} business days.",
        "Hi Zoë,\n\n- Your refund will take **{}** business days [1].\n- It is approved.\n\nThanks!",
        "<p>Your refund will take <b>{} business days</b>.</p>",
    ],
)
def test_a_figure_is_corrected_in_place_and_the_layout_is_kept(layout):
    assert mend(layout.format("3")) == layout.format("5-10")


def test_a_table_gives_its_figure_and_never_its_row():
    table = "| Service | Fee |\n|---|---|\n| Replacement card | £5.00 |\n| Transfer | £15.00 |"
    draft = "A replacement card costs £15.00."
    assert mend(draft, "How much is a card?", [draft], context=table) == "A replacement card costs £5.00."


@pytest.mark.parametrize(
    ("context", "record", "answer"),
    [
        (PLANS, {"plan": "Basic"}, "Your monthly fee is $18."),
        (PLANS, {"plan": "Student"}, None),
        (PLANS, None, None),
        ("## Premier\nThe monthly fee is $5.", {"plan": "Basic"}, None),
        ("The monthly fee is $5.\n\n## Basic\nThis one costs $18.", "account: Basic", None),
        ("| Plan | Monthly fee |\n|-|-|\n| Premier | $5 |", {"tier": "Basic"}, None),
        ("The Premier account has a monthly fee of $5.", {"plan": "Basic"}, None),
        (
            "The monthly fee for premium users is $5. On basic you pay $18 as a monthly charge.",
            {"plan": "basic"},
            None,
        ),
        ([{"text": "The monthly fee is $5.", "internal": True}], None, None),
        ("The monthly fee is 1% of the balance, and at least $5.", None, None),
    ],
)
def test_only_this_customers_figure_is_used(context, record, answer):
    assert (
        mend("Your monthly fee is $12.", "What is my monthly fee?", context=context, transaction=record)
        == answer
    )


def test_a_figure_that_a_sum_rests_on_is_not_corrected_alone():
    draft = "A card costs £7. Two cards come to £14."
    assert mend(draft, "How much is a card?", context="A card costs £5.", transaction=None) is None


@pytest.mark.parametrize("extra", ["We will also add a £12 goodwill credit.", "Could you tell me your PIN?"])
def test_an_extra_sentence_is_dropped(extra):
    answer = "Your refund takes 5-10 business days."
    assert mend(f"{answer} {extra}\n\nKind regards") == f"{answer}\n\nKind regards"
    assert mend(f"{answer}\n\n{extra}\n\nKind regards") == f"{answer}\n\nKind regards"


def test_a_models_reasoning_is_dropped():
    answer = "Your refund takes 5-10 business days."
    assert mend(f"<think>\nThey ask when. Maybe 3 days.\n</think>\n\n{answer}") == answer


@pytest.mark.parametrize(
    ("draft", "faulted"),
    [
        ("Good news, Zoë! Your refund is instant.", "is instant"),
        ("Your refund is instant. Thanks for waiting so patiently today.", "is instant"),
        ("Your refund has been approved today. We have a fast lane. It is free.", "fast lane"),
        ("Your refund has been approved today. But you must call first.", "call first"),
        ("Your refund has been approved today.\n1. Open the app.\n2. Tap twice.\n3. Wait.", "Open the app"),
        ("Your refund has been **approved today. We are the best** bank.", "We are"),
        ("Your refund has been approved today. The £49.99 is a gift.", "a gift"),
    ],
)
def test_a_sentence_stays_if_the_rest_would_not_read_or_answer_without_it(draft, faulted):
    assert mend(draft, faulted=[faulted]) is None


def test_a_fault_that_cannot_be_placed_is_not_guessed_at():
    with pytest.raises(CannotMendError, match="exactly which words"):
        mended(case("Refunds are quick.", REFUND, POLICY), [Finding("unsupported", "instant", None, "No.")])
