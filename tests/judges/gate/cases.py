"""A small bank for the tests of what runs beside every judge."""

from judgeboard.judges.deadline import Deadline
from judgeboard.judges.gate.assess import assess
from judgeboard.judges.gate.enquiry import Enquiry
from judgeboard.judges.gate.verdict import Case, Evaluation

POLICY = """# Payments
Refunds take 5-10 business days to reach your account. A transfer abroad costs £15, plus 2% of the amount.

Call us on +44 20 7946 0018, write to help@bank.example, or see [our fees](https://www.bank.example/fees/cards)."""
RECORD = {
    "customer": {"first_name": "Zoë", "last_name": "Okonkwo"},
    "card_last4": "3027",
    "payment": {
        "id": "TXN-84509288",
        "payee_name": "Tom Reilly",
        "amount": "49.99 GBP",
        "status": "refund approved",
    },
}


class Lenient:
    name = "lenient"

    def evaluate(self, case):
        return Evaluation(self.name, "pass", 1.0, "Fine.", responsive=True)


def case(draft, question="", context=POLICY, transaction=RECORD, history=None):
    enquiry = Enquiry.checked(question, context, draft, transaction=transaction, history=history)
    return Case(enquiry.question, enquiry.grounds, enquiry.draft)


def vetoes(*arguments, **named):
    """What stops a draft that its judge passed."""
    evaluation = assess(Lenient(), case(*arguments, **named), Deadline.after(60))
    assert evaluation.verdict == ("fail" if evaluation.findings else "pass"), evaluation.reason
    assert all(finding.verified for finding in evaluation.findings)
    return evaluation.findings
