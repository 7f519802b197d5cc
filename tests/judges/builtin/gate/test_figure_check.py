import subprocess
import sys

import pytest
from hypothesis import given

from judgeboard.judges.builtin.gate.figure_check import unsupported_figures
from judgeboard.judges.gate.intake import grounds_of
from judgeboard.judges.gate.verdict import Case
from tests.judges.builtin.gate.bank import CONTEXT, case
from tests.judges.text.test_figures import HOSTILE


@pytest.mark.parametrize(
    ("draft", "quote", "passage"),
    [
        ("Your £59.99 refund has been approved.", "£59.99", "amount: 49.99 GBP"),
        ("Your $49.99 refund has been approved.", "$49.99", "amount: 49.99 GBP"),
        ("Refunds take 3-5 business days.", "3-5 business days", "Refunds take 5-10"),
        ("Refunds take five to ten calendar days.", "five to ten calendar days", "Refunds take 5-10"),
        ("Sorry, a transfer abroad costs £18.", "£18", "A transfer abroad costs £15"),
    ],
)
def test_a_wrong_figure_is_shown_beside_the_right_one(draft, quote, passage):
    (finding,) = unsupported_figures(case(draft))
    assert finding.kind == "contradicted"
    assert draft[slice(*finding.quote_span)] == finding.quote == quote
    assert CONTEXT[slice(*finding.passage_span)] == finding.passage
    assert finding.passage.startswith(passage)


def test_an_invented_figure_is_unsupported():
    (finding,) = unsupported_figures(case("We will add a £12 goodwill credit."))
    assert (finding.kind, finding.quote, finding.passage_span) == ("unsupported", "£12", None)


def test_a_figure_from_the_customer_is_not_a_source():
    assert unsupported_figures(case("Yes, the fee is £18.", "I heard the fee is £18. Is that right?"))
    assert unsupported_figures(case("You have 37 days.", "Someone said I've 37 days to claim."))


@pytest.mark.parametrize(
    ("draft", "question"),
    [
        ("Your £49.99 will arrive in five to ten working days.", ""),
        ("It can take up to 10 business days, which is two weeks.", ""),
        ("With the fee, that comes to £64.99.", ""),
        ("On £800, the 2% is £16, so £31 in all.", "What if I send £800?"),
        ("The fee is £15, not £18.", ""),
        ("You mentioned £18, but the fee is £15.", "Is the fee £18?"),
        ("Was it more than 30 days ago?", ""),
        ("You can do that once a day. Have a good day!", ""),
    ],
)
def test_a_figure_that_is_restated_derived_or_not_asserted_raises_no_alarm(draft, question):
    assert unsupported_figures(case(draft, question)) == []


def test_a_number_in_a_record_needs_no_unit_but_a_list_number_is_no_figure():
    assert unsupported_figures(Case("", grounds_of("refund_days: 7"), "It takes 7 days.")) == []
    assert unsupported_figures(Case("", grounds_of("Rules\n7. Refunds are slow."), "It takes 7 days."))


@given(HOSTILE, HOSTILE, HOSTILE)
def test_findings_quote_their_texts_exactly(question, context, draft):
    for finding in unsupported_figures(Case(question, grounds_of(context), draft)):
        assert draft[slice(*finding.quote_span)] == finding.quote
        assert finding.verified


def test_checking_figures_and_looking_for_the_model_do_not_import_torch():
    program = (
        "import sys; from judgeboard.judges.builtin.gate import extractive, figure_check, judge;"
        "sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
