import json

import numpy as np
import pandas as pd
import pytest

from judgeboard.judges.gate.files import read_cases
from judgeboard.judges.gate.labels import UnclearLabels
from judgeboard.judges.gate.layouts import ColumnChoice
from judgeboard.storage.errors import InputError
from judgeboard.storage.uploads import UserFile

Q, A, PAGES = "How long?", "It takes 3 days.", ["Refunds take 5 days.", 'Cards cost £5, and it\'s "final".']
ASKED = {"role": "user", "content": Q}
BEDROCK_PAGES = {"retrievalResults": [{"content": {"text": page}} for page in PAGES]}
LAYOUTS = {
    "response": {"question": Q, "context": PAGES, "response": A},
    "ragas": {"user_input": Q, "retrieved_contexts": PAGES, "response": A, "reference": "x", "answer": "x"},
    "older ragas": {"question": Q, "contexts": PAGES, "answer": A, "ground_truth": "x"},
    "deepeval": {"input": Q, "context": ["x"], "retrieval_context": PAGES, "actual_output": A},
    "deepeval with bars": {"input": Q, "retrieval_context": "|".join(PAGES), "actual_output": A},
    "deepeval with no retrieval": {
        "input": Q,
        "retrieval_context": None,
        "context": PAGES,
        "actualOutput": A,
    },
    "azure": {"query": Q, "context": PAGES, "response": A, "ground_truth": "x"},
    "azure results": {"inputs.query": Q, "inputs.context": PAGES, "inputs.response": A},
    "azure conversation": {
        "conversation": {
            "messages": [
                ASKED,
                {
                    "role": "assistant",
                    "content": A,
                    "context": {"citations": [{"content": p} for p in PAGES]},
                },
            ]
        }
    },
    "azure agent": {
        "query": [*({"role": "system", "content": page} for page in PAGES), ASKED],
        "response": [{"role": "assistant", "content": [{"type": "text", "text": A}]}],
    },
    "bedrock": {"prompt": Q, "referenceResponse": PAGES, "modelResponses": [{"response": A}]},
    "bedrock results": {
        "inputRecord": {"prompt": Q, "referenceResponse": PAGES},
        "modelResponses": [{"response": A}],
    },
    "bedrock retrieval": {
        "conversationTurns": [
            {"prompt": {"content": [{"text": Q}]}, "output": {"text": A, "retrievedPassages": BEDROCK_PAGES}}
        ]
    },
    "azure items": {"item": {"query": Q, "context": PAGES, "response": A, "ground_truth": "x"}},
    "deepeval turns": {"turns": [ASKED, {"role": "assistant", "content": A, "retrieval_context": PAGES}]},
    "messages beside a draft": {"messages": [ASKED], "context": PAGES, "answer": A},
}
CHAT = [
    {"role": "system", "content": "Refunds take 5 days."},
    {"role": "user", "content": "Hello"},
    {"role": "assistant", "content": "Which order?"},
    {"role": "user", "content": [{"type": "text", "text": "Order 7"}]},
    {
        "role": "assistant",
        "content": None,
        "tool_calls": [{"id": "c1", "function": {"name": "get_order", "arguments": '{"guess": 99}'}}],
    },
    {"role": "tool", "tool_call_id": "c1", "content": '{"total": 12.50}'},
    {"role": "assistant", "content": "You paid £12.50."},
    {"role": "user", "content": "Thanks"},
]


def lines(*rows):
    return UserFile("f.jsonl", "\n".join(map(json.dumps, rows)).encode())


def essentials(read):
    return [
        (case.enquiry.question, [source.text for source in case.enquiry.grounds.sources], case.enquiry.draft)
        for case in read.cases
    ]


@pytest.mark.parametrize("row", LAYOUTS.values(), ids=LAYOUTS)
def test_another_tools_file_is_read_as_it_stands(row):
    saved_by_pandas = UserFile("f.csv", pd.DataFrame([row]).to_csv().encode())
    assert essentials(read_cases(lines(row))) == essentials(read_cases(saved_by_pandas)) == [(Q, PAGES, A)]


def test_the_columns_taken_and_left_are_named():
    assert read_cases(lines(LAYOUTS["ragas"])).notes == (
        "Columns: question = user_input, context = retrieved_contexts, answer = response.",
        "Other columns: reference, answer.",
    )


def test_a_numpy_array_in_a_cell_keeps_its_pages_apart():
    content = pd.DataFrame([{"question": Q, "contexts": np.array(PAGES, dtype=object), "answer": A}]).to_csv()
    assert essentials(read_cases(UserFile("f.csv", content.encode()))) == [(Q, PAGES, A)]


def test_a_markdown_table_is_not_split_at_its_bars():
    table = "|Service|Fee|\n|---|---|\n|Card|£5|"
    read = read_cases(lines({"input": Q, "retrieval_context": table, "actual_output": A}))
    assert essentials(read) == [(Q, [table], A)]


def test_a_bedrock_prompt_with_no_reference_is_the_source():
    read = read_cases(lines({"prompt": PAGES[0], "modelResponses": [{"response": A}]}))
    assert essentials(read) == [("", PAGES[:1], A)]


def test_each_reply_of_a_conversation_is_a_case_with_what_came_before_it():
    first, second = (case.enquiry for case in read_cases(lines({"id": "t", "messages": CHAT})).cases)
    assert (first.reference, first.question, first.draft) == ("t/1", "Hello", "Which order?")
    assert (first.grounds.transaction, first.grounds.history) == ("", ())
    assert (second.reference, second.question, second.draft) == ("t/2", "Order 7", "You paid £12.50.")
    assert [turn.content for turn in second.grounds.history] == ["Hello", "Which order?"]
    assert "".join(second.grounds.transaction.split()) == '[{"get_order":{"total":12.50}}]'


def test_a_conversations_label_is_for_its_last_reply():
    [case] = read_cases(lines({"messages": CHAT, "label": "FAIL"}), labelled=True).cases
    assert (case.enquiry.draft, case.label) == ("You paid £12.50.", "fail")


def test_any_other_layout_can_be_mapped():
    file = lines({"ask": Q, "found": {"pages": PAGES}, "said": A, "history": "a note"})
    with pytest.raises(
        InputError, match=r"no context column. It has ask, found, said, history. .*--context-col"
    ):
        read_cases(file)
    choice = ColumnChoice({"question": "ask", "context": "found.pages", "answer": "Said", "history": None})
    assert essentials(read_cases(file, choice)) == [(Q, PAGES, A)]
    with pytest.raises(InputError, match="no pgaes column"):
        read_cases(file, ColumnChoice({"context": "pgaes", "answer": "said"}))
    with pytest.raises(InputError, match=r"no found.pgaes column"):
        read_cases(file, ColumnChoice(choice.columns | {"answer": "found.pgaes"}))


def test_a_row_of_data_is_never_quoted_as_a_list_of_columns():
    with pytest.raises(InputError) as raised:
        read_cases(UserFile("f.csv", b"Jo Smith,She takes sertraline every day\nA,B"))
    assert "Smith" not in str(raised.value)


@pytest.mark.parametrize("heading", ["bot_reply", "Model Output", "completion", "generated_text"])
def test_drafts_under_an_unknown_name_are_not_replaced_by_new_ones(heading):
    file = lines({"question": Q, "context": PAGES, heading: A})
    with pytest.raises(InputError, match=f'"{heading}" may hold the drafts'):
        read_cases(file)
    assert essentials(read_cases(file, ColumnChoice({"answer": None}))) == [(Q, PAGES, None)]


def test_an_expected_answer_is_no_draft():
    read = read_cases(lines({"input": Q, "context": PAGES, "expected_output": A}))
    assert (read.cases[0].enquiry.draft, read.notes[-1]) == (None, "Cases with no draft: 1 of 1.")


def labels(values, meaning=None):
    file = lines(*({"context": PAGES, "answer": A, "label": value} for value in values))
    return [case.label for case in read_cases(file, ColumnChoice(pass_label=meaning), labelled=True).cases]


@pytest.mark.parametrize(("good", "bad"), [(1, 0), (0.0, 1.0), ("Yes", "no"), (False, True), (1, -1)])
def test_the_user_says_which_label_means_pass(good, bad):
    with pytest.raises(UnclearLabels, match="--pass-label"):
        labels([good, bad])
    assert labels([good, bad], str(good).upper()) == ["pass", "fail"]


def test_labels_that_cannot_be_two_kinds_are_refused():
    assert labels([0, 0], "1") == ["fail", "fail"]
    for values, meaning, words in [
        ([1, 0], "yes", "Say which one"),
        (["pass", "fail", "unsure"], None, "line 3: .* a third"),
        (["pass", None], None, "line 2: the label must be"),
    ]:
        with pytest.raises(InputError, match=words):
            labels(values, meaning)
