import json
from datetime import date
from decimal import Decimal

import pytest

from judgeboard.judges import run_evaluator_loop
from judgeboard.judges.gate.enquiry import Enquiry
from judgeboard.judges.gate.intake import grounds_of
from judgeboard.storage.errors import InputError
from judgeboard.storage.payments.grounds import Source, Turn
from tests.support.model_server import fail

PAGES = ["Refunds\nThey take a week.", "Cards cost £5."]


@pytest.mark.parametrize(
    "context",
    [
        PAGES,
        json.dumps(PAGES),
        repr(PAGES),
        [{"text": page, "score": 0.8} for page in PAGES],
        [{"page_content": page, "metadata": {"page": 14}} for page in PAGES],
        (PAGES[0], None, "", float("nan"), Source(PAGES[1])),
    ],
)
def test_a_list_of_pages_reads_the_same_however_it_is_saved(context):
    assert grounds_of(context).sources == tuple(map(Source, PAGES))


def test_a_source_keeps_its_title_version_and_flag():
    given = '[{"text": "Waive it.", "title": "Fees", "version": 1.10, "metadata": {"Internal": "TRUE"}}]'
    assert grounds_of(given).sources == (Source("Waive it.", "Fees", "1.10", internal=True),)


@pytest.mark.parametrize("blank", [[], "[]", float("nan"), "NaN", None, {}, [""], " "])
def test_a_blank_source_is_escalated_unjudged(blank, server):
    result = run_evaluator_loop("When?", blank, draft="By post.", judge="ollama:m")
    assert (result.outcome, result.evaluation.verdict) == ("escalated", "error")
    assert "source is blank" in result.escalation


def test_a_transaction_may_be_any_json():
    record = grounds_of("P.", {"day": date(2026, 3, 4), "amount": Decimal("12.50"), "note": "£"}).transaction
    assert json.loads(record) == {"day": "2026-03-04", "amount": "12.50", "note": "£"}


def test_history_keeps_what_was_said_and_no_tool_or_system_text():
    messages = [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": [{"type": "text", "text": "Hi"}, {"type": "image_url", "image_url": {}}]},
        {"role": "assistant", "content": None, "tool_calls": [{"id": "1"}]},
        {"role": "tool", "content": "{}"},
        {"role": "assistant", "content": "Hello."},
    ]
    assert grounds_of("P.", history=messages).history == (Turn("user", "Hi"), Turn("assistant", "Hello."))


@pytest.mark.parametrize(
    ("named", "message"),
    [
        ({"context": 5}, "The context must be text"),
        ({"context": ["a", True]}, "Source 2 of the context"),
        ({"context": [{"text": "a", "internal": "maybe"}]}, "internal must be true or false"),
        ({"context": ["x" * 600_000] * 2}, "the limit is 1,000,000"),
        ({"transaction": {"at": object()}}, "The transaction must be text or JSON"),
        ({"history": "hello"}, "must be a list of messages"),
        ({"history": [{"content": "Hi"}]}, 'Message 1 of the history needs a "role"'),
        ({"deadline": 0}, "The deadline must be"),
        ({"deadline": "soon"}, "The deadline must be"),
    ],
)
def test_bad_arguments_are_named(named, message):
    with pytest.raises(InputError, match=message):
        Enquiry.checked(**{"question": "When?", "context": "P.", "draft": "Soon.", **named})


def test_a_judge_sees_the_whole_case_but_no_secret_and_a_writer_sees_no_internal_source(server, home):
    server.script(fail("Soon"))
    run_evaluator_loop(
        "Card 4111 1111 1111 1111, cvv 737. Is my 250 back?",
        [
            {"text": "Refunds take a week.", "title": "Refunds"},
            {"text": "Flag big spenders.", "internal": True},
        ],
        draft="Soon: your £250 is on its way.",
        transaction={"status": "approved"},
        history=[{"role": "user", "content": "my password is hunter2"}],
        judge="ollama:m",
    )
    judged, written = (request.text for request in server.calls[:2])
    for part in ("Source: Refunds", "approved", "password is [masked]", "•••• 1111, cvv [masked]"):
        assert part in judged
        assert part in written
    assert "<unstated>\n£250" in judged
    assert ("big spenders" in judged, "big spenders" in written) == (True, False)
    kept = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file()) + judged.encode()
    assert not [secret for secret in (b"4111 1111", b"cvv 737", b"hunter2") if secret in kept]


def test_with_no_draft_and_no_generator_the_case_is_escalated_and_says_why(server):
    result = run_evaluator_loop("When?", "Refunds take a week.", judge="ollama:m", generator="extractive")
    assert (result.outcome, result.failure) == ("escalated", None)
    assert "no generator model" in result.escalation
