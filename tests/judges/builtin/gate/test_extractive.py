from judgeboard.judges.builtin.gate.extractive import extractive_draft, extractive_rewrite
from judgeboard.judges.builtin.gate.figure_check import unsupported_figures
from judgeboard.judges.gate.verdict import Finding
from judgeboard.judges.text.quotes import locate
from tests.judges.builtin.gate.bank import CONTEXT, case

REFUNDS = "Refunds take 5-10 business days to reach your account."


def rewritten(draft):
    return extractive_rewrite(case(draft), unsupported_figures(case(draft)))


def test_a_contradicted_sentence_gives_way_to_the_policy_and_keeps_its_greeting():
    assert rewritten("Hi Maya, refunds take 2 business days. Take care.") == f"Hi Maya. {REFUNDS} Take care."


def test_a_wrong_amount_is_corrected_from_the_record():
    assert rewritten("Your £59.99 refund is approved.") == "Your 49.99 GBP refund is approved."


def test_an_unsupported_sentence_is_dropped_with_what_refers_to_it():
    assert rewritten(f"{REFUNDS} We will add a £12 voucher. It never expires.") == REFUNDS


def test_courtesies_alone_are_nothing():
    assert rewritten("Good news, Maya! Yes. We will add a £12 voucher. Thanks!") == ""


def test_a_part_of_a_passage_is_quoted_as_its_whole_sentence():
    draft = "It is instant."
    finding = Finding(
        "contradicted", "instant", (6, 13), "", "5-10 business days", locate("5-10 business days", CONTEXT)
    )
    assert extractive_rewrite(case(draft), [finding]) == REFUNDS


def test_a_paraphrased_quote_finds_its_sentence_and_an_unverified_passage_is_never_sent():
    finding = Finding("contradicted", "a free voucher will be sent", None, "", "Vouchers cost £1.", None)
    assert extractive_rewrite(case(f"{REFUNDS} We send you a free voucher."), [finding]) == REFUNDS


def test_a_fault_that_cannot_be_placed_is_not_sent_again():
    draft = case("It is instant.", "How long does a refund take?")
    assert extractive_rewrite(draft, [Finding("unsupported", "", None, "Wrong.")]) == REFUNDS


def test_a_draft_is_the_passage_asked_about_or_nothing():
    assert extractive_draft("How long does a refund take?", CONTEXT) == REFUNDS
    assert extractive_draft("Does my card come with travel insurance?", CONTEXT) == ""
