"""One policy and transaction for the built-in judge's tests."""

from judgeboard.judges.gate.intake import grounds_of
from judgeboard.judges.gate.verdict import Case, join_context

POLICY = (
    "Refunds take 5-10 business days to reach your account. A transfer abroad costs £15, plus 2% of the amount. "
    "After £300 of taps in a row, you must enter your PIN. A single tap is limited to £100. "
    "We can remove a hold only if the merchant sends us a written release. Your PIN stays the same on a new card."
)
RECORD = "merchant: Northline Audio\namount: 49.99 GBP\ndate: 2026-03-02\nstatus: refund approved; no release received"
CONTEXT = join_context(POLICY, RECORD)


def case(draft, question=""):
    return Case(question, grounds_of(CONTEXT), draft)
