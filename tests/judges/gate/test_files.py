import json

import pytest

from judgeboard.judges.gate.files import read_cases
from judgeboard.storage.errors import InputError
from judgeboard.storage.payments.grounds import Source, Turn
from judgeboard.storage.sheets import write_sheet
from judgeboard.storage.uploads import UserFile

TYPED = {
    "context": ["Cards cost £5.", {"text": "Waive it.", "title": "Staff", "version": "2", "internal": True}],
    "transaction": {"amount": 12.5, "items": [1, None], "paid": True, "note": {}},
    "history": [{"role": "user", "content": "Hello"}],
    "customer": "007",
    "deadline": 2.5,
    "answer": "It costs £5.",
}


def read(content):
    return read_cases(UserFile("cases", content)).cases[0].enquiry


@pytest.mark.parametrize("saved_as", ["jsonl", "csv", "xlsx"])
def test_a_file_carries_the_whole_typed_case(saved_as):
    cells = [json.dumps(value) if isinstance(value, list | dict) else value for value in TYPED.values()]
    enquiry = read(
        json.dumps(TYPED).encode() if saved_as == "jsonl" else write_sheet(saved_as, list(TYPED), [cells])
    )
    assert enquiry.grounds.sources == (Source("Cards cost £5."), Source("Waive it.", "Staff", "2", True))
    assert json.loads(enquiry.grounds.transaction) == TYPED["transaction"]
    assert enquiry.grounds.history == (Turn("user", "Hello"),)
    assert (enquiry.customer, enquiry.deadline) == ("007", 2.5)


def test_numbers_in_a_transaction_stay_numbers_as_typed():
    enquiry = read(b'{"context": "A.", "answer": "A.", "transaction": {"fee": 12.50, "code": "7"}}')
    assert enquiry.grounds.transaction == '{\n "fee": 12.50,\n "code": "7"\n}'


@pytest.mark.parametrize("blank", [b"NaN", b"[]", b"null", b'""'])
def test_nan_and_an_empty_list_are_a_blank_source(blank):
    enquiry = read(b'{"context": %s, "question": "When?", "answer": NaN}' % blank)
    assert (enquiry.grounds.is_blank, enquiry.draft) == (True, None)


def test_a_deadline_that_is_no_number_names_its_row():
    with pytest.raises(InputError, match="row 2: The deadline must be"):
        read(b"context,answer,deadline\nA.,A.,soon")
