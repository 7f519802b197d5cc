"""One call to the gate, checked and made safe to keep."""

from dataclasses import dataclass
from typing import Any, Self

from judgeboard.judges.gate.intake import grounds_of, is_missing
from judgeboard.storage.errors import InputError
from judgeboard.storage.limits import checked_name, checked_text
from judgeboard.storage.masking import masked_case
from judgeboard.storage.payments.grounds import Grounds

_LONGEST_DEADLINE = 1e6


@dataclass(frozen=True)
class Enquiry:
    question: str
    grounds: Grounds
    draft: str | None = None
    reference: str | None = None
    customer: str | None = None
    """The caller's id for the person, by which their text can be erased."""
    deadline: float | None = None
    """Seconds for this call, in place of the setting."""

    @classmethod
    def checked(
        cls,
        question: str | None,
        context: Any,
        draft: str | None,
        reference: str | int | None = None,
        *,
        transaction: Any = None,
        history: Any = None,
        customer: str | int | None = None,
        deadline: float | None = None,
    ) -> Self:
        """The way in for anything that a caller or a file gives. It masks secrets, and raises InputError."""
        question = "" if is_missing(question) else checked_text(question or "", "The question")
        draft = None if draft is None or is_missing(draft) else checked_text(draft, "The draft")
        if draft is None and not question.strip():
            raise InputError("There is neither a draft to judge nor a question to answer.")
        grounds = grounds_of(context, transaction, history)
        question, grounds, [masked_draft] = masked_case(question, grounds, [draft or ""])
        return cls(
            question,
            grounds,
            None if draft is None else masked_draft,
            _optional_id(reference, "The id"),
            _optional_id(customer, "The customer's id"),
            None if deadline is None else _seconds(deadline),
        )


def _optional_id(value: str | int | None, what: str) -> str | None:
    return None if is_missing(value) or value == "" else checked_name(str(value), what)


def _seconds(deadline: object) -> float:
    if (
        isinstance(deadline, bool)
        or not isinstance(deadline, int | float)
        or not 0 < deadline <= _LONGEST_DEADLINE
    ):
        raise InputError("The deadline must be a number of seconds, above 0 and at most 1,000,000.")
    return float(deadline)
