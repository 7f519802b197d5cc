"""The enquiries in one row of a file: one, or else one for each reply of a conversation."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from judgeboard.judges.gate.conversations import Exchange, exchanges, is_conversation
from judgeboard.judges.gate.enquiry import Enquiry
from judgeboard.judges.gate.layouts import cell_at, sources_in
from judgeboard.storage.errors import InputError
from judgeboard.storage.payments.grounds import TRANSACTION_HEADING
from judgeboard.storage.tables import Row
from judgeboard.storage.typed_json import read_cell, write_typed


def holds_conversation(row: Row, columns: Mapping[str, str]) -> bool:
    """Ragas and Azure keep a conversation where they keep a question."""
    question = cell_at(row, columns["question"]) if "question" in columns else None
    return "messages" in columns or is_conversation(read_cell(question or ""))


def enquiries_in(row: Row, columns: Mapping[str, str]) -> list[Enquiry]:
    cells = {name: cell_at(row, path) for name, path in columns.items()}
    context, transaction = cells.get("context") or "", cells.get("transaction")
    sources = sources_in(context, columns.get("context", ""))
    if isinstance(sources, str) and not transaction:  # As records and exports show a case.
        sources, _, transaction = sources.partition(TRANSACTION_HEADING)
    try:
        given: dict[str, Any] = {
            "question": cells.get("question"),
            "context": sources if isinstance(sources, str) else write_typed(sources),
            "draft": cells.get("answer"),
            "reference": cells.get("id"),
            "transaction": transaction,
            "history": cells.get("history"),
            "customer": cells.get("customer"),
            "deadline": _seconds(cells.get("deadline")),
        }
        if not holds_conversation(row, columns):
            return [Enquiry.checked(**given)]
        replies = _replies(cells.get("messages") or cells.get("question") or "", given["draft"])
        return [
            Enquiry.checked(**given | _arguments(one, given, f"/{number}" * (len(replies) > 1)))
            for number, one in enumerate(replies, 1)
        ]
    except InputError as error:
        raise InputError(f"{row.where}: {error}") from None


def _replies(cell: str, draft: str | None) -> list[Exchange]:
    conversation, ending = read_cell(cell), read_cell(draft or "")
    # Azure keeps an agent's last steps, tool results included, in the response.
    is_continued = isinstance(conversation, list) and is_conversation(ending)
    found = list(exchanges(conversation + ending if is_continued else conversation))
    if not found:
        raise InputError("The conversation has neither a question nor a reply.")
    answered = [one for one in found if one.reply is not None]
    if draft is not None and not is_continued:
        return [replace(found[-1], reply=draft)]
    return answered[-1 if is_continued else 0 :] or found


def _arguments(exchange: Exchange, given: Mapping[str, Any], suffix: str) -> dict[str, Any]:
    listed, record = read_cell(given["context"]), read_cell(given["transaction"] or "")
    results = [record] * bool(record) + exchange.tool_results
    return {
        "question": exchange.question,
        "context": write_typed([*(listed if isinstance(listed, list) else [listed]), *exchange.sources]),
        "draft": exchange.reply,
        "reference": given["reference"] and given["reference"] + suffix,
        "transaction": write_typed(results) if exchange.tool_results else given["transaction"],
        "history": exchange.history,
    }


def _seconds(cell: str | None) -> float | None:
    try:
        return float(re.sub(r",(?=\d\d?$)", ".", cell)) if cell and cell.lower() != "nan" else None
    except ValueError:
        raise InputError("The deadline must be a number of seconds.") from None
