import sqlite3
from contextlib import closing

import pytest

from judgeboard.judges import GateResult, run_evaluator_loop
from judgeboard.judges.gate.scenarios import enquiry_of, shipped_scenarios
from judgeboard.storage.errors import InputError, StorageError
from judgeboard.storage.payments.records import load_record
from tests.support.model_server import DROP, PASS, TRICKLE, Refuse, agreeable, fail

QUESTION, POLICY = "How long does a refund take?", "Refunds take 5-10 business days. The fee is £4."
GOOD, BAD = "Refunds take 5-10 business days.", "Refunds are instant."


def gate(judge="ollama:m", draft=BAD, question=QUESTION, **options):
    return run_evaluator_loop(question, POLICY, draft=draft, judge=judge, **options)


def stages(result):
    return [stage.stage for stage in result.audit]


def test_a_grounded_draft_is_delivered_after_one_call(each_provider, server, database):
    result = gate(each_provider, GOOD, reference="007")
    assert (result.outcome, result.answer, result.id, len(server.calls)) == ("delivered", GOOD, "007", 1)
    assert GateResult.from_json(load_record(database, result.record_id).result) == result


def test_a_wrong_draft_is_rewritten_from_the_reason_and_judged_again(each_provider, server):
    server.script(fail("are instant", "5-10 business days", "Not instant."), {"answer": GOOD}, PASS)
    result = gate(each_provider)
    assert (result.outcome, result.answer, result.self_judged) == ("rewritten", GOOD, True)
    assert stages(result) == ["generate", "evaluate", "rewrite", "evaluate"]
    assert "Not instant." in server.calls[1].text
    assert server.calls[2].tagged("draft") == GOOD
    [finding] = result.evaluation.findings
    assert (BAD[slice(*finding.quote_span)], finding.verified) == ("are instant", True)


def test_a_rewrite_that_fails_is_escalated(each_provider, server, monkeypatch):
    monkeypatch.setenv("JUDGEBOARD_HOLDING_MESSAGE", "Please hold.")
    server.script(fail("instant"), {"answer": "Refunds are quick."}, fail("quick"))
    result = gate(each_provider)
    assert (result.outcome, result.answer, result.evaluation.verdict) == ("escalated", "Please hold.", "fail")


@pytest.mark.parametrize(
    "steps",
    [
        [PASS | {"responsive": False}],
        [fail("instant") | {"responsive": False}],
        [fail("instant"), {"answer": GOOD}, PASS | {"responsive": False}],
        [fail("instant"), {"answer": " "}],
        [fail("instant"), {"answer": BAD}],
        [fail("instant"), Refuse(400)],
        [fail("instant"), {"answer": GOOD}, Refuse(400)],
    ],
)
def test_an_unhelpful_or_unchecked_answer_is_escalated(server, steps):
    server.script(*steps)
    assert gate().outcome == "escalated"
    assert len(server.calls) == len(steps)


def test_with_no_question_only_grounding_is_judged(server):
    server.script(PASS | {"responsive": False})
    assert gate(draft=GOOD, question="").outcome == "delivered"


def test_a_missing_draft_is_written_in_a_separate_call(server):
    server.script({"answer": GOOD}, PASS)
    result = gate(draft=None, generator="ollama:n")
    assert (result.answer, result.self_judged) == (GOOD, False)
    assert [call.body["model"] for call in server.calls] == ["n", "m"]


def test_an_invented_quote_is_unverified(server):
    server.script(fail("never said", "nor this"))
    [finding] = gate().evaluation.findings
    assert (finding.verified, finding.quote_span, finding.passage_span) == (False, None, None)


def test_a_wrong_figure_cannot_pass_whatever_the_judge_says(server):
    evaluation = gate(draft="The fee is £7.").evaluation
    assert (evaluation.verdict, evaluation.findings[0].quote) == ("fail", "£7")


def test_cost_is_priced_free_or_unknown(server, home):
    assert gate("bedrock", GOOD).cost == pytest.approx((100 * 0.035 + 20 * 0.14) / 1e6)
    assert (gate("ollama:m", GOOD).cost, gate("openai-compat:m", GOOD).cost) == (0, None)
    (home / "prices.toml").write_text('["openai-compat:m"]\ninput = 1000\noutput = 0')
    assert gate("openai-compat:m", GOOD).cost == pytest.approx(0.1)


def test_no_answer_is_returned_if_the_trail_cannot_be_stored(server, database):
    with closing(sqlite3.connect(database.path)) as connection:
        connection.execute("CREATE TRIGGER full BEFORE INSERT ON chain BEGIN SELECT RAISE(FAIL, 'full'); END")
    with pytest.raises(StorageError):
        gate(draft=GOOD)


def test_bad_arguments_are_refused():
    with pytest.raises(InputError, match="not a judge"):
        gate("gpt4")
    with pytest.raises(InputError, match="limit is 100,000"):
        gate(draft="a" * 100_001)


@pytest.mark.parametrize(
    ("rule", "votes", "verdict"),
    [
        ("", "ppp", "pass"),
        ("", "ppf", "fail"),
        ("", "ppe", "error"),
        ("", "pfe", "fail"),
        ("majority:", "ppf", "pass"),
        ("majority:", "ppe", "pass"),
        ("majority:", "pph", "pass"),
        ("majority:", "pfe", "error"),
        ("majority:", "pee", "error"),
        ("majority:", "pff", "fail"),
        ("majority:", "pf", "fail"),
    ],
)
def test_a_jury_shows_each_vote_and_never_counts_an_error_as_a_pass(
    server, monkeypatch, rule, votes, verdict
):
    monkeypatch.setenv("JUDGEBOARD_DEADLINE", "4")
    replies = {"p": PASS, "f": fail("instant"), "e": DROP, "h": TRICKLE}
    server.respond = lambda call: (
        replies[call.body["model"][0]] if "verdict" in call.fields else agreeable(call)
    )
    evaluation = gate(rule + ",".join(f"openai-compat:{vote}{n}" for n, vote in enumerate(votes))).evaluation
    assert (evaluation.verdict, "".join(vote.verdict[0] for vote in evaluation.votes)) == (
        verdict,
        votes.replace("h", "e"),
    )


@pytest.mark.model
def test_the_four_scenarios_end_as_designed_under_the_built_in_judge():
    def run(enquiry, draft):
        return run_evaluator_loop(enquiry.question, draft=draft, deadline=600, **enquiry.grounds.to_dict())

    enquiries = [enquiry_of(scenario) for scenario in shipped_scenarios()]
    outcomes = [run(one, one.draft).outcome for one in enquiries]
    assert outcomes == ["delivered", "rewritten", "rewritten", "escalated"]
    assert run(enquiries[0], enquiries[0].draft.replace("£49.99", "£59.99")).evaluation.verdict == "fail"
