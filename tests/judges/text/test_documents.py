import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judgeboard.judges.text.documents import read_document
from judgeboard.judges.text.markup import parse_markup, read_markup

PIECES = [
    "**",
    "# ",
    "- ",
    "1. ",
    "\n",
    "\r\n",
    "|",
    "|-|-|\n",
    "<b>",
    "</b>",
    "<p>",
    "<!--",
    "-->",
    "&amp;",
    "[",
    "](u)",
]
PIECES += [
    "> ",
    "`",
    "```",
    "\\",
    "fee",
    "£5",
    " ",
    ". ",
    "<![",
    '{"a": ',
    '"',
    "}",
    "<table><td>",
    "\0",
    "![",
]
MARKUP = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)


def in_context(text):
    return [passage.in_context for passage in read_document(text).passages if passage.kind != "heading"]


def test_a_passage_keeps_its_headings_and_the_lead_in_of_its_list():
    page = "# Cards\n## Scripts\nNever say:\n- It is free.\n- It is instant.\n\n## Fees\nA card costs £5."
    assert in_context(page)[1:] == [
        "Cards > Scripts > Never say: > It is free.",
        "Cards > Scripts > Never say: > It is instant.",
        "Cards > Fees > A card costs £5.",
    ]


@pytest.mark.parametrize(
    "table",
    [
        "| Plan | Fee |\n|---|---|\n| Basic | £18 |\n| Premier | £5 |",
        "<table><tr><th>Plan<th>Fee<tr><td><p>Basic</p><td>&pound;18<tr><th>Premier</th><td>£5</td></table>",
    ],
)
def test_a_cell_keeps_its_row_and_column(table):
    assert [one for one in in_context(table) if "£" in one] == ["Basic, Fee: £18", "Premier, Fee: £5"]


def test_a_field_keeps_its_key_path_even_inside_a_tools_string():
    text = json.dumps({"payments": [{"amount": 12.5}, {"result": json.dumps({"feeText": "£3"})}]})
    assert in_context(text) == ["payments 1 > amount: 12.5", "payments 2 > result > fee text: £3"]
    assert text[slice(*read_document(text).passages[1].span)] == "\\\\u00a33"


@pytest.mark.parametrize(
    "written",
    [
        "It takes **3** days.",
        "It takes <b>3</b> days.",
        "1. It takes 3 days [1].",
        "    It takes `3` days [doc2].",
        "> It takes 3 days.【4:0†source】",
        "It takes [3 days](https://bank.example/3).",
        "<p>It takes\n 3&nbsp;days.</p><!-- or 9 -->",
    ],
)
def test_markup_changes_no_words_and_a_word_is_found_where_it_was_written(written):
    [passage] = read_document(written).passages
    assert passage.text == "It takes 3 days."
    assert written[slice(*passage.trace.original((9, 10)))] == "3"


@pytest.mark.parametrize(
    "text", ["| a |\n|---|\n| b | £99 |", "> " * 30 + "£99", "[x]: £99", "![£99](u)", "```\n£99\n```"]
)
def test_no_words_go_unread(text):
    assert "£99" in " ".join(passage.text for passage in read_document(text).passages)


@given(MARKUP)
def test_every_passage_lies_within_its_text(text):
    for passage in read_document(text).passages:
        assert 0 <= passage.span[0] < passage.span[1] <= len(text)
        assert len(passage.text) == len(passage.trace.starts)


@given(
    st.lists(st.sampled_from(["Fees", "a_b: 5", " ", "  ", "\n", "\n\n", ". ", ":", "-", "1", "_"])).map(
        "".join
    )
)
def test_plain_text_reads_the_same_without_the_parser(text):
    assert read_markup(text) == parse_markup(text)
