"""A judge with a simple rule, and live cases for a lead to work on."""

import re

from judgeboard.cli.worker import work
from judgeboard.judges import run_evaluator_loop
from judgeboard.storage.jobs import create_job, stored_job
from tests.support.model_server import PASS, fail

POLICY = "Refunds take 5-10 business days."
FASTER = "Refunds take 3-5 business days."
_PERIOD = re.compile(r"\d+-\d+")


def by_the_period(call):
    """Passes a draft that gives the source's period, and writes one that does."""
    period = _PERIOD.search(call.tagged("source"))[0]
    if "verdict" not in call.fields:
        return {"answer": f"It takes {period} business days."}
    draft = call.tagged("draft")
    return PASS | {"responsive": draft != "Hello."} if period in draft or draft == "Hello." else fail(draft)


def live(draft, question="When is my refund?", context=POLICY, **given):
    return run_evaluator_loop(question, context, draft=draft, judge="ollama:m", **given).record_id


def escalated(question="When is my refund?", **given):
    """Needs `by_the_period`, which finds a greeting no answer."""
    return live("Hello.", question, **given)


def run_job(database, kind, judge="ollama:m", **parameters):
    job_id = create_job(database, kind, kind, {"judge": judge, **parameters})
    work(job_id)
    return stored_job(database, job_id)
