from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judgeboard.judges.text.dates import read_dates
from judgeboard.judges.text.derivation import same_quantity
from judgeboard.judges.text.figures import read_figures

PIECES = [
    "£",
    "$",
    "1",
    "50",
    ",",
    ".",
    " ",
    "-",
    " to ",
    "two",
    "hundred",
    " days",
    "mg",
    "%",
    "pm",
    ":",
    "May",
    "/",
    "a",
]
HOSTILE = st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=30).map("".join)
PENCE = st.integers(1, 10**9)


def only(text):
    (figure,) = read_figures(text)
    return figure


@pytest.mark.parametrize(
    ("text", "kind", "low", "high", "unit"),
    [
        ("£49.99", "money", "49.99", "49.99", "GBP"),
        ("1,400.00 USD", "money", "1400", "1400", "USD"),
        ("EUR 2,50", "money", "2.5", "2.5", "EUR"),
        ("$2.5k", "money", "2500", "2500", "USD"),
        ("one pound fifty", "money", "1.5", "1.5", "GBP"),
        ("a hundred and five dollars", "money", "105", "105", "USD"),
        ("70p", "money", "0.7", "0.7", ""),
        ("£5-10", "money", "5", "10", "GBP"),
        ("4.2 per cent", "percent", "4.2", "4.2", "%"),
        ("5–10 working days", "period", "5", "10", "business day"),
        ("between three and five business days", "period", "3", "5", "business day"),
        ("a 12-month period", "period", "12", "12", "month"),
        ("twenty-four hours", "period", "24", "24", "hour"),
        ("2.5mg", "dose", "2.5", "2.5", "mg"),
        ("point five milligrams", "dose", "0.5", "0.5", "mg"),
        ("nought point two five mg", "dose", "0.25", "0.25", "mg"),
        ("thirty-seven point five milligrams", "dose", "37.5", "37.5", "mg"),
        ("half a milligram", "dose", "0.5", "0.5", "mg"),
        ("two and a half years", "period", "2.5", "2.5", "year"),
        ("at this point five milligrams", "dose", "5", "5", "mg"),
        ("£1234567890123456", "money", "1234567890123456", "1234567890123456", "GBP"),
        ("4:30 p.m.", "time", "990", "990", ""),
    ],
)
def test_a_figure_is_read_however_it_is_written(text, kind, low, high, unit):
    figure = only(text)
    assert (figure.kind, figure.low, figure.high, figure.unit) == (kind, Decimal(low), Decimal(high), unit)


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("two weeks", "14 days", True),
        ("48 hours", "2 days", True),
        ("1 g", "1000 mg", True),
        ("5pm", "17:00", True),
        ("12 business days", "12 calendar days", False),
        ("7 days", "one week", True),
        ("5 days", "one week", False),
        ("£10", "$10", False),
        ("50 mg", "50 mcg", False),
    ],
)
def test_quantities_are_compared_across_units(first, second, same):
    assert same_quantity(only(first), only(second)) is same


@pytest.mark.parametrize("written", ["9 March", "March 9th, 2026", "the 9th of Mar", "09/03/2026", "3/9/26"])
def test_a_date_is_known_in_any_format_and_is_no_figure(written):
    (recorded,), (date,) = read_dates("2026-03-09"), read_dates(written)
    assert date.same_day(recorded)
    assert not date.same_day(read_dates("2026-03-10")[0])
    assert read_figures(written) == []


def test_the_verb_may_is_not_a_month():
    assert read_dates("Step 2 may take longer") == []


@given(HOSTILE)
def test_any_text_gives_ordered_figures_inside_it(text):
    position = 0
    for figure in read_figures(text):
        assert position <= figure.span[0] < figure.span[1] <= len(text)
        assert figure.low <= figure.high
        position = figure.span[1]


@given(PENCE, st.sampled_from(["£{:,.2f}", "£{:.2f}", "{:,.2f} GBP", "GBP {:.2f}", "{:.2f} pounds"]))
def test_an_amount_survives_its_format(pence, style):
    amount = Decimal(pence) / 100
    written = style.format(amount)
    text = f"We sent {written}, as asked."
    figure = only(text)
    assert (figure.low, figure.unit, text[slice(*figure.span)]) == (amount, "GBP", written)


@given(st.integers(1, 99), st.integers(1, 99), st.sampled_from(["-", "–", " - ", " to "]))
def test_a_range_keeps_both_ends(low, width, link):
    figure = only(f"Allow {low}{link}{low + width} business days.")
    assert (figure.low, figure.high) == (low, low + width)
