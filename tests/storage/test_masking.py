import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judgeboard.storage.masking import masked, masked_case
from judgeboard.storage.payments.grounds import Grounds, Source, Turn


@pytest.mark.parametrize(
    ("typed", "kept"),
    [
        ("card 4111111111111111 was declined", "card •••• 1111 was declined"),
        ("its 5555-5555-5555-4444.", "its •••• 4444."),
        ("amex 3782 822463 10005", "amex •••• 0005"),
        ("card4242424242424242", "card•••• 4242"),
        ("4111 1111 1111 1111 12/27 123", "•••• 1111 12/27 [masked]"),
        ("4111 1111 1111 1111 5555 5555 5555 4444", "•••• 1111 •••• 4444"),
        ("order 2026 4111 1111 1111 1111", "order 2026 •••• 1111"),
        ("4111\u00a01111\u00a01111\u00a01111, cvv 737", "•••• 1111, cvv [masked]"),
        ("my PIN is 4821, why was £200 refused?", "my PIN is [masked], why was £200 refused?"),
        ("pin:4821", "pin:[masked]"),
        ("PIN4821", "PIN[masked]"),
        ("my pin number's 4 8 2 1", "my pin number's [masked]"),
        ("I changed the pin from 1234 to 9876", "I changed the pin from [masked] to [masked]"),
        ("4821 is my new pin", "[masked] is my new pin"),
        ("the pin is four eight two one", "the pin is [masked]"),
        ("The PIN for my card ending 3027 is 4821.", "The PIN for my card ending 3027 is [masked]."),
        ("the three digits on the back are 123", "the three digits on the back are [masked]"),
        ("Security code:\n123", "Security code:\n[masked]"),
        ("the code you just texted me is 482 913", "the code you just texted me is [masked]"),
        ("OTP 482913 didn't work", "OTP [masked] didn't work"),
        ("my password is hunter2 and it fails", "my password is [masked] and it fails"),
        ("My password is sunshine.", "My password is [masked]."),
        ('password: "correct horse battery"', 'password: "[masked]"'),
        ("tried password Tr0ub4dor&3 twice", "tried password [masked] twice"),
        ("I set my password to Bluebird! but no luck", "I set my password to [masked] but no luck"),
        ("The password for the app is marmalade", "The password for the app is [masked]"),
        ("Summer2024! is my password", "[masked] is my password"),
    ],
)
def test_a_secret_is_masked_and_the_rest_is_kept(typed, kept):
    assert masked(typed) == kept
    assert masked(kept) == kept


@pytest.mark.parametrize(
    "typed",
    [
        "reference 4111111111111112",
        "I was charged £4111111111111111",
        "created 1735689600008",
        "IBAN DE89 3704 0044 0532 0130 00",
        "My PIN is blocked and I need £1000.",
        "pin failed when I tried to take out 1000",
        "I forgot the PIN for the card ending in 3027",
        "My pin stopped working on 2026-03-04 at 14:30",
        "new PIN ordered 3 March 2026",
        "locked PIN, customer no 12345678",
        "wrong PIN 3 times. I spent 1500 yesterday",
        "My password is not working",
        "my password is wrong, and my password was stolen",
        "I need a password to log in",
        "How do I reset my password? My email is jo42@example.com",
        "The password reset link is broken.",
        "my shopping came to 1234",
    ],
)
def test_other_numbers_and_words_stay(typed):
    assert masked(typed) == typed


def test_a_bare_reply_to_a_request_is_masked_and_so_is_every_echo_of_it():
    history = (
        Turn("assistant", "What is your PIN?"),
        Turn("user", "its 4821"),
        Turn("assistant", "Got 4821."),
    )
    question, grounds, [draft] = masked_case(
        "Is 4821 ok?", Grounds((), "", history), ["4821 works. You have £4821."]
    )
    assert [turn.content for turn in grounds.history] == [
        "What is your PIN?",
        "its [masked]",
        "Got [masked].",
    ]
    assert (question, draft) == ("Is [masked] ok?", "[masked] works. You have £4821.")


def test_a_record_stays_json_and_keeps_its_other_numbers():
    record = {
        "pan": 4111111111111111,
        "card_cvv": 737,
        "password": "blue sky",
        "why": "wrong PIN",
        "amount": 1200,
    }
    nested = json.dumps({"content": json.dumps(record)})
    kept = record | {"pan": "•••• 1111", "card_cvv": "[masked]", "password": "[masked]"}
    assert json.loads(masked_case("", Grounds((), json.dumps(record)))[1].transaction) == kept
    assert json.loads(json.loads(masked_case("", Grounds((), nested))[1].transaction)["content"]) == kept


def test_a_policy_or_draft_that_speaks_of_a_pin_is_left_alone():
    text = "To reset your PIN dial 0800 1234. A password is mandatory."
    _, grounds, [draft] = masked_case("", Grounds((Source(text),)), [text])
    assert grounds.sources[0].text == draft == text


@given(st.text("0123456789", min_size=14, max_size=14), st.sampled_from(["", " ", "-"]))
def test_any_valid_card_keeps_only_its_last_four(middle, separator):
    body = f"4{middle}"
    total = sum(sum(divmod(int(digit) * (2 - place % 2), 10)) for place, digit in enumerate(body))
    number = f"{body}{-total % 10}"
    typed = separator.join(number[start : start + 4] for start in range(0, 16, 4))
    assert masked(f"card {typed} please") == f"card •••• {number[-4:]} please"
