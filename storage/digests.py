"""The digest that the chain holds for a row."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from typing import Any

from sqlalchemy import ColumnElement, Connection, RowMapping, Table, literal_column, select

from judgeboard.storage.payments.bodies import DAMAGE, Body
from judgeboard.storage.payments.texts import StoredParts
from judgeboard.storage.schema.records import gate_records, record_texts

_PARTS_IN_MEMORY = 1000


def sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def stored_rows(connection: Connection, table: Table, *where: ColumnElement[bool]) -> Iterator[RowMapping]:
    """Raw values, so that a row too damaged to decode is still named. A record comes with its text."""
    statement: Any = select(literal_column(f"{table.name}.*")).select_from(table)
    if table is gate_records:
        statement = statement.add_columns(*list(record_texts.c)[1:]).outerjoin(record_texts)
    return iter(connection.execute(statement.where(*where).order_by(table.c.seq)).mappings())


def row_digest(row: Mapping[Any, Any]) -> str:
    # Nulls are left out, so that a migration can add a column without breaking the chain.
    values = {
        str(name): hashlib.sha256(value).hexdigest() if isinstance(value, bytes) else value
        for name, value in row.items()
        if value is not None
    }
    return sha256(json.dumps(values, sort_keys=True, default=repr))


def digests(connection: Connection, table: Table, *where: ColumnElement[bool]) -> Iterator[tuple[str, str]]:
    """The id of each row, and its digest as it now stands."""
    parts = StoredParts(connection)
    for row in stored_rows(connection, table, *where):
        if len(parts) > _PARTS_IN_MEMORY:
            parts.clear()
        try:
            yield row["id"], _record_digest(row, parts) if table is gate_records else row_digest(row)
        except DAMAGE:
            yield row["id"], "damaged"


def _record_digest(row: RowMapping, parts: StoredParts) -> str:
    body = Body.unpacked(row["body"])
    if any(parts[digest].digest != digest for digest in body.digests):
        raise ValueError("A source was changed.")
    if body.salt is not None:
        return row_digest(row)
    # The first schema kept the text in the row, and said nothing of what a record was for.
    text = {"question": body.question, "context": body.grounds(parts).text, "result": body.result}
    return row_digest(
        {**row, **text, "history": body.history or None, "body": None, "purpose": None, "leads_to": None}
    )
