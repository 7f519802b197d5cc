from dataclasses import replace
from types import SimpleNamespace

import pytest
from hypothesis import given

from judgeboard.judges.deadline import Deadline
from judgeboard.judges.gate.assess import assess
from judgeboard.judges.gate.figure_check import doubtful_figures, wrong_figures
from judgeboard.judges.gate.figure_standing import trace_figures
from judgeboard.judges.gate.verdict import Evaluation
from tests.judges.gate.cases import case, vetoes
from tests.judges.text.test_figures import HOSTILE


@pytest.mark.parametrize(
    ("draft", "quote", "passage"),
    [
        ("Your £59.99 refund has been approved.", "£59.99", "49.99 GBP"),
        ("Your $49.99 refund has been approved.", "$49.99", "49.99 GBP"),
        ("Refunds take 3-5 business days.", "3-5 business days", "Refunds take 5-10"),
        ("Refunds take five to ten calendar days.", "five to ten calendar days", "Refunds take 5-10"),
        ("Refunds take **3** business days.", "3** business days", "Refunds take 5-10"),
        ("Refunds take <b>3</b> business days.", "3</b> business days", "Refunds take 5-10"),
        ("Sorry, a transfer abroad costs £**999**.", "£**999", "A transfer abroad costs £15"),
        ("A transfer abroad costs £1000000000000001.", "£1000000000000001", "A transfer abroad costs £15"),
    ],
)
def test_a_wrong_figure_is_shown_beside_the_right_one(draft, quote, passage):
    [finding] = vetoes(draft)
    assert (finding.kind, finding.quote) == ("contradicted", quote)
    assert case(draft).grounds.text[slice(*finding.passage_span)] == finding.passage
    assert finding.passage.startswith(passage)


def test_a_fault_that_the_judge_and_the_veto_both_find_is_reported_once():
    asked = case("Refunds take 3 business days. They are taxed.")
    [veto] = wrong_figures(asked)
    same, other = replace(veto, quote_span=(0, 29), reason="Too soon."), asked.fault((30, 45), "No tax.")
    judge = SimpleNamespace(
        name="j", evaluate=lambda _: Evaluation("j", "fail", 0.1, "Both.", (same, other), True)
    )
    evaluation = assess(judge, asked, Deadline.after(60))
    assert (evaluation.findings, evaluation.reason) == ((veto, other), f"{veto.reason} No tax.")


def test_an_invented_figure_is_unsupported():
    [finding] = vetoes("We will add a £12 goodwill credit.")
    assert (finding.kind, finding.quote, finding.passage_span) == ("unsupported", "£12", None)


def test_hearsay_is_not_a_source():
    assert vetoes("Yes, the fee is £18.", "I heard the fee is £18. Is that right?")
    assert vetoes("You have 37 days.", "Someone said I've 37 days to claim.")


@pytest.mark.parametrize(
    ("draft", "question", "doubts"),
    [
        ("Your £49.99 will arrive in five to ten working days.", "", []),
        ("It can take up to 10 business days, which is two weeks.", "", []),
        ("You can do that once a day. Have a good day!", "", []),
        ("With the fee, that comes to £64.99.", "", ["£64.99"]),
        ("On £800, the 2% is £16, so £31 in all.", "what if i send 800", ["£800", "£16", "£31"]),
        ("The fee is £15, not £18.", "", ["£18"]),
        ("You mentioned £18, but the fee is £15.", "I was told the fee is £18", ["£18"]),
        ("Was it more than 30 days ago?", "", ["30 days"]),
        ("You get about £50 back.", "", ["£50"]),
    ],
)
def test_a_figure_that_may_be_right_is_left_to_the_judge(draft, question, doubts):
    assert not vetoes(draft, question)
    assert doubtful_figures(case(draft, question)) == doubts


def test_a_range_of_days_is_not_pieced_together_from_two_sums():
    terms = "Refunds take 5-10 days. A review takes 2 days."
    assert vetoes("Refunds take 3-5 days.", context=terms)
    assert not vetoes("In all it takes 7-12 days.", context=terms)


def test_two_of_a_policys_figures_are_subtracted_only_to_compare_them():
    terms = "A card arrives within 7 business days. Refunds take 10 business days."
    assert vetoes("Your refund will take 3 business days.", context=terms)
    assert not vetoes("A refund takes 3 business days longer than a card.", context=terms)


def test_a_range_may_enclose_the_sources_figures():
    rates = "Our accounts pay 3.5% and 3.9%."
    assert not vetoes("They pay between 3% and 4%.", context=rates)
    assert vetoes("They pay between 4% and 5%.", context=rates)


def test_sums_may_use_the_records_bare_numbers_and_dates():
    record = {
        "today": "2026-03-14",
        "opened": "2026-02-07",
        "balance": 310,
        "paid": [-14.2, -61, -7.35, -120],
    }
    draft = "It is 35 days old, with 25 days to go. Closing leaves $285. You spent $202.55."
    terms = "Closing costs $25 in the first 60 days."
    mentions = trace_figures(case(draft, context=terms, transaction=record))
    assert [(one.standing, one.working) for one in mentions] == [
        ("derived", "from 2026-02-07 to 2026-03-14 = 35"),
        ("derived", "60 - 35 = 25"),
        ("derived", "310 - 25 = 285"),
        ("derived", "a sum of several amounts"),
    ]


def test_a_number_in_a_record_needs_no_unit_but_a_list_number_is_no_figure():
    assert not vetoes("It takes 7 days.", context={"refund_days": 7})
    assert vetoes("It takes 7 days.", context="Rules\n\n7. Refunds are slow.", transaction=None)


def test_escapes_in_a_saved_list_change_nothing():
    assert not vetoes("A card costs £5.00.", context='["A card costs \\u00a35.00."]')


@given(HOSTILE, HOSTILE, HOSTILE)
def test_findings_quote_their_texts_exactly(question, context, draft):
    asked = case(draft, question, f"Fees. {context}")
    for finding in wrong_figures(asked):
        assert asked.draft[slice(*finding.quote_span)] == finding.quote
