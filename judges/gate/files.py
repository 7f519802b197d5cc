"""Cases for the gate, read from a user's file."""

from judgeboard.judges.gate.enquiry import Enquiry
from judgeboard.judges.gate.verdict import join_context
from judgeboard.storage.errors import InputError
from judgeboard.storage.tables import Row

SOURCE_COLUMNS = ("context", "policy")
DRAFT_COLUMNS = ("answer", "draft")


def enquiry_from(row: Row, id_columns: tuple[str, ...] = ("id",)) -> Enquiry:
    policy, transaction = row.source("context") or row.source("policy") or "", row.source("transaction") or ""
    context = policy if transaction in policy else join_context(policy, transaction)
    fields = (row.get("question"), context, row.get(*DRAFT_COLUMNS), row.get(*id_columns))
    try:
        return Enquiry.checked(*fields)
    except InputError as error:
        raise InputError(f"{row.where}: {error}") from None
