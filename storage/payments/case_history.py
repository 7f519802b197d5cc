"""Adding to a case's history, so that what a person typed is masked, searchable and erasable."""

import secrets
from collections.abc import Mapping
from typing import Any

from sqlalchemy import Connection, select

from judgeboard.storage import chain
from judgeboard.storage.errors import InputError
from judgeboard.storage.masking import masked
from judgeboard.storage.payments.bodies import detail_texts, detail_words
from judgeboard.storage.payments.texts import index
from judgeboard.storage.schema.records import action_search, case_actions, gate_records


def append_action(
    connection: Connection, record_id: str, action: str, person: str, detail: Mapping[str, Any]
) -> None:
    """Inside the caller's write transaction."""
    case = select(gate_records.c.sample, gate_records.c.erased_at).filter_by(id=record_id)
    if not (record := connection.execute(case).first()):
        raise InputError("No case has that id.")
    if record.erased_at:
        raise InputError("This case has been erased, so nothing more can be recorded about it.")
    detail = masked_detail(detail)
    row = {"record_id": record_id, "action": action, "person": person, "detail": detail}
    [stored] = chain.append(
        connection, case_actions, [{**row, "sample": record.sample, "salt": secrets.token_hex(16)}]
    )
    index(connection, action_search, [(stored["seq"], detail_words(detail))])


def masked_detail(detail: Mapping[str, Any]) -> dict[str, Any]:
    return {**detail, **{name: masked(text) for name, text in detail_texts(detail)}}
