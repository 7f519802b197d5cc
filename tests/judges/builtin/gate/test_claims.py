import pytest
from hypothesis import given
from hypothesis import strategies as st

from judgeboard.judges.builtin.gate.conditions import dropped_conditions
from judgeboard.judges.builtin.gate.parts import read_draft
from judgeboard.judges.builtin.gate.questions import statement_asked
from judgeboard.judges.builtin.gate.source import Source
from judgeboard.judges.text.retrieval import PassageIndex
from judgeboard.judges.text.sentences import split_sentences


def claims(draft, question=""):
    return [draft[slice(*part.span)] for part in read_draft(draft, question) if part.role == "claim"]


@pytest.mark.parametrize(
    "draft",
    [
        "Hi Maya, thanks for getting in touch.",
        "Good news, Maya!",
        "Here's what is happening:",
        "Kind regards,\nSam\nCustomer Support Team",
        "I’m so sorry for the trouble, and I understand the worry.",
        "Let me know if I can help with anything else.",
        "I can't give you an exact date.",
        "I don't have that information.",
        "Do you still have the receipt?",
    ],
)
def test_courtesies_questions_and_admissions_are_not_claims(draft):
    assert claims(draft) == []


@pytest.mark.parametrize(
    ("draft", "claim"),
    [
        ("Hi there, it's still pending.", "it's still pending."),
        ("I'm sorry for the delay, and we'll send you a voucher.", "we'll send you a voucher."),
        ("I'm sorry your refund was rejected.", "I'm sorry your refund was rejected."),
        ("I'm glad it has gone through.", "I'm glad it has gone through."),
        ("Don't worry, it's free.", "it's free."),
        ("I'm happy to confirm that the fee is waived.", "the fee is waived."),
        ("I can't give you a date, as your refund was rejected.", "your refund was rejected."),
        ("Your bonus is coming though I can't say when.", "Your bonus is coming"),
        ("We've frozen your card, did you notice?", "We've frozen your card"),
        ("Did you know that transfers are free?", "transfers are free?"),
    ],
)
def test_a_claim_cannot_hide_behind_other_talk(draft, claim):
    assert claims(draft) == [claim]


def test_sentences_survive_decimals_abbreviations_and_bullets():
    text = "Pay £4.50 by 5 p.m. on Friday. Ask Dr. Lee.\n- No fee\n2. Done!"
    sentences = [text[slice(*span)] for span in split_sentences(text)]
    assert sentences == ["Pay £4.50 by 5 p.m. on Friday.", "Ask Dr. Lee.", "No fee", "Done!"]


@given(
    st.lists(
        st.sampled_from(["Yes", "Sorry", "fee", ", ", ". ", "? ", " but we ", "\n", "; ", " ", "I can't say"])
    )
)
def test_parts_are_ordered_spans_of_the_draft(pieces):
    draft, position = "".join(pieces), 0
    for part in read_draft(draft, ""):
        assert position <= part.span[0] < part.span[1] <= part.sentence[1] <= len(draft)
        position = part.span[1]


@pytest.mark.parametrize(
    ("question", "statement"),
    [
        ("Can I cancel my order?", "You can cancel your order."),
        ("Has my refund been approved?", "Your refund has been approved."),
        ("The fee is £5, isn't it?", "The fee is £5."),
        ("I heard transfers are free. Is that right?", "Transfers are free."),
        ("Why was I charged?", ""),
    ],
)
def test_a_closed_question_is_read_as_what_yes_would_assert(question, statement):
    assert statement_asked(question) == statement


def test_retrieval_matches_stems_and_finds_nothing_for_a_stranger():
    index = PassageIndex(["Cards are replaced free.", "Refunds take a week.", "We refund fees on cards."])
    assert index.best("refunding a fee", 2) == [2, 1]
    assert index.best("travel insurance", 2) == []


def test_a_condition_is_dropped_only_if_the_draft_never_speaks_of_it():
    source = Source("We refund the surcharge if your balance is at least $2,500, and not otherwise.")
    claim = "We'll refund your surcharge."
    (dropped,) = dropped_conditions(claim, claim, source)
    assert dropped.text == "Your balance is at least $2,500."
    assert not list(dropped_conditions(claim, f"Your balance is over $2,500. {claim}", source))
