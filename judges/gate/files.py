"""Cases for the gate, read from a user's file."""

from judgeboard.judges.gate.enquiry import Enquiry
from judgeboard.storage.errors import InputError
from judgeboard.storage.tables import Row

SOURCE_COLUMNS = ("context", "policy")
DRAFT_COLUMNS = ("answer", "draft", "response")


def enquiry_from(row: Row, id_columns: tuple[str, ...] = ("id",)) -> Enquiry:
    context = row.source("context") or row.source("policy")
    fields = (row.get("question"), context, row.get(*DRAFT_COLUMNS), row.get(*id_columns))
    transaction, history = row.source("transaction"), row.source("history")
    customer, deadline = row.get("customer"), row.get("deadline")
    try:
        return Enquiry.checked(
            *fields, transaction=transaction, history=history, customer=customer, deadline=_seconds(deadline)
        )
    except InputError as error:
        raise InputError(f"{row.where}: {error}") from None


def _seconds(cell: str | None) -> float | None:
    try:
        return float(cell) if cell else None
    except ValueError:
        raise InputError("The deadline must be a number of seconds.") from None
