"""One short draft through the gate, for tests of what lies between it and a server."""

from judgeboard.judges import run_evaluator_loop

POLICY = "Refunds go back to your card."
WRONG = "Refunds are paid in cash."


def judged(spec, draft=WRONG, context=POLICY):
    return run_evaluator_loop("How am I refunded?", context, draft=draft, judge=spec, generator="extractive")


def assert_error(result, words):
    assert (result.outcome, result.evaluation.verdict, result.evaluation.confidence) == (
        "escalated",
        "error",
        None,
    )
    assert words in result.evaluation.reason
    assert WRONG not in result.answer
