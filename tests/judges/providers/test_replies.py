import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judgeboard.judges.errors import JudgeError
from judgeboard.judges.providers.prompts import fence
from judgeboard.judges.providers.replies import Shape, parse_reply
from judgeboard.judges.text.quotes import locate


class Note(Shape):
    words: str
    sure: bool


prose = st.text(st.characters(exclude_characters='<"', codec="utf-8"), max_size=40)
text = st.text(max_size=60)


@given(words=text, sure=st.booleans(), before=prose, after=prose)
def test_the_answer_is_found_whatever_prose_surrounds_it(words, sure, before, after):
    reply = f"So: {before} ```json\n{json.dumps({'words': words, 'sure': sure})}\n``` {after}"
    assert parse_reply(reply, Note) == Note(words=words, sure=sure)


@given(words=text, keep=st.floats(0, 0.99))
def test_a_cut_reply_never_parses(words, keep):
    whole = json.dumps({"words": words, "sure": True})
    with pytest.raises(JudgeError):
        parse_reply(whole[: int(keep * len(whole))], Note)


@given(st.text('{}[]":,<>/think \\a1', max_size=200))
def test_noise_is_a_judge_error_and_never_a_crash(noise):
    with pytest.raises(JudgeError):
        parse_reply(noise, Note)


def test_deep_nesting_is_a_judge_error():
    with pytest.raises(JudgeError):
        parse_reply('{"a":' * 50_000, Note)


def test_a_think_tag_quoted_in_the_answer_is_left_alone():
    assert parse_reply('{"words": "<think>a</think>", "sure": true}', Note).words == "<think>a</think>"


words = st.lists(
    st.text("abcé£$.,'-()[]<1", min_size=1, max_size=6).filter(lambda w: any(map(str.isalpha, w))),
    min_size=1,
    max_size=8,
)


@given(before=words, quote=words, after=words)
def test_a_real_quote_is_found_whatever_its_case_spacing_or_fencing(before, quote, after):
    whole = " ".join([*before, *quote, *after])
    as_the_judge_saw_it = fence(draft="\n ".join(quote)).removeprefix("<draft>").removesuffix("</draft>")
    start, end = locate(as_the_judge_saw_it.upper().replace("'", "’"), whole)
    assert whole[start:end] == " ".join(quote)


@given(text=text, quote=text)
def test_a_quote_that_is_not_there_is_not_found(text, quote):
    assert locate(f"{quote} zq9x", text) is None


@pytest.mark.parametrize(
    ("quote", "whole"),
    [("£4", "£49"), ("5 mg", "2.5 mg"), ("£49", "£49.99"), ("able", "unable"), (" ", "a b")],
)
def test_part_of_a_word_or_number_is_not_a_quote(quote, whole):
    assert locate(quote, whole) is None
