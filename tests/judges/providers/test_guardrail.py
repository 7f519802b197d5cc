"""A Bedrock guardrail as the gate's judge, against botocore's model of the API."""

import pytest

from judgeboard.judges import run_evaluator_loop
from judgeboard.storage.errors import InputError
from tests.support.clinic import run_pipeline
from tests.support.envelopes import assessment
from tests.support.judging import POLICY, WRONG, assert_error, judged
from tests.support.model_server import GUARDRAIL, MAINTENANCE, Page, Refuse


def parts(call):
    return {block["text"]["qualifiers"][0]: block["text"]["text"] for block in call.body["content"]}


@pytest.mark.parametrize("identifier", ["gr1abc", "arn:aws:bedrock:us-east-1:123456789012:guardrail/gr1abc"])
def test_a_grounded_draft_is_delivered_with_its_score_and_cost(server, identifier):
    result = judged(f"bedrock-guardrail:{identifier}:DRAFT", POLICY)
    assert (result.outcome, result.evaluation.confidence) == ("delivered", 0.95)
    assert result.cost == pytest.approx(0.0003)
    [call] = server.calls
    assert call.path.endswith("gr1abc/version/DRAFT/apply")
    assert (call.body["source"], call.body["outputScope"]) == ("OUTPUT", "FULL")
    assert parts(call) == {"grounding_source": POLICY, "query": "How am I refunded?", "guard_content": POLICY}


@pytest.mark.parametrize(
    ("reply", "verdict", "responsive", "threshold"),
    [
        (assessment(0.1), "fail", True, 0.5),
        (assessment(0.7, threshold=0.75), "fail", True, 0.75),
        (assessment(0.7, threshold=0.75, blocks=False), "fail", True, 0.75),
        (assessment(0.3, threshold=0), "fail", True, 0.5),
        (assessment(0.9, other_policy=True), "fail", True, 0.5),
        (assessment(0.9, 0.1), "pass", False, 0.5),
    ],
)
def test_what_it_would_not_send_is_escalated(server, reply, verdict, responsive, threshold):
    server.respond = lambda call: Page(reply)
    result = run_evaluator_loop("How am I refunded?", POLICY, draft=WRONG, judge=GUARDRAIL)
    found = result.evaluation
    assert (result.outcome, found.verdict, found.responsive) == ("escalated", verdict, responsive)
    assert (found.threshold, found.findings) == (threshold, ())


@pytest.mark.parametrize(
    ("step", "words"),
    [
        (Page(assessment(None)), "Turn on its contextual grounding"),
        (Page(assessment(7)), "not a number from 0 to 1"),
        (MAINTENANCE, "maintenance"),
        (Refuse(400, "The guardrail identifier or version provided does not exist."), "Check its id"),
        (Refuse(403, "no", "AccessDeniedException"), "bedrock:ApplyGuardrail"),
    ],
)
def test_no_score_is_never_a_pass(server, step, words):
    server.respond = lambda call: step
    assert_error(judged(GUARDRAIL), words)


def test_throttling_is_waited_out(server):
    server.script(*[Refuse(429, "Too many requests", "ThrottlingException")] * 4)
    assert judged(GUARDRAIL, POLICY).outcome == "delivered"


def test_text_past_its_limits_is_never_cut(server):
    assert_error(judged(GUARDRAIL, draft=POLICY * 200), "5,000 characters")
    assert not server.calls


def test_the_latest_turns_go_with_the_question_and_are_no_source(server):
    history = [{"role": "user", "content": "Hello. " * 200}, {"role": "assistant", "content": "A refund?"}]
    run_evaluator_loop("Yes.", POLICY, draft=POLICY, history=history, judge=GUARDRAIL)
    sent = parts(server.calls[0])
    assert (sent["query"], sent["grounding_source"]) == ("assistant: A refund?\nuser: Yes.", POLICY)


def test_on_a_jury_the_language_model_writes(server):
    result = run_evaluator_loop("How am I refunded?", POLICY, judge=f"{GUARDRAIL},ollama:m")
    assert result.audit[0].model == "ollama:m"
    assert [vote.judge for vote in result.evaluation.votes] == [GUARDRAIL, "ollama:m"]


@pytest.mark.parametrize(
    "names", [{"judge": "bedrock-guardrail"}, {"judge": "bedrock-guardrail:gr1"}, {"generator": GUARDRAIL}]
)
def test_a_wrong_name_or_role_is_refused(server, names):
    with pytest.raises(InputError, match="guardrail"):
        run_evaluator_loop("", POLICY, draft=POLICY, **{"judge": "ollama:m"} | names)


@pytest.mark.parametrize("judge", [GUARDRAIL, f"ollama:m,{GUARDRAIL}"])
def test_clinical_text_does_not_reach_it(server, score, cli, jsonl, monkeypatch, judge):
    run_pipeline("r", [0])
    assert score("r", judge=judge).status == 2
    labelled = jsonl([{"context": POLICY, "answer": POLICY, "label": "pass"}])
    refused = cli("calibrate", labelled, "--judge", judge)
    assert (refused.status, server.calls) == (2, [])
    assert "JUDGEBOARD_CLINICAL_DESTINATIONS" in refused.err
    monkeypatch.setenv("JUDGEBOARD_CLINICAL_DESTINATIONS", "bedrock")
    assert cli("calibrate", labelled, "--judge", judge).status == 0
