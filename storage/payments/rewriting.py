"""Replacing the text of stored records and actions, and telling the chain."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, bindparam, select, update

from judgeboard.storage.chain import Amended, amending
from judgeboard.storage.payments.bodies import detail_words
from judgeboard.storage.payments.records import Record
from judgeboard.storage.payments.texts import drop_texts, index, unindex, write_texts
from judgeboard.storage.schema.records import action_search, case_actions, gate_records

_CHANGEABLE = ("batch_key", "idempotency_key", "request_digest", "erased_at", "erased_for")


def rewrite_records(connection: Connection, records: Sequence[Record], amended: Amended) -> None:
    """Each takes the place of the stored record that has its id."""
    by_id = {record.id: record for record in records}
    stored = select(gate_records.c.seq, gate_records.c.id).where(gate_records.c.id.in_(by_id))
    by_seq = {seq: by_id[record_id] for seq, record_id in connection.execute(stored.order_by("seq"))}
    if not by_seq:
        return
    rows = [{"row": seq, **{name: getattr(one, name) for name in _CHANGEABLE}} for seq, one in by_seq.items()]
    with amending(connection, gate_records, list(by_seq), amended):
        drop_texts(connection, list(by_seq))
        write_texts(connection, {seq: record.text() for seq, record in by_seq.items()})
        connection.execute(update(gate_records).where(gate_records.c.seq == bindparam("row")), rows)


def rewrite_actions(
    connection: Connection,
    record_ids: Sequence[str],
    rewrite: Callable[[Mapping[str, Any]], Mapping[str, Any]],
    amended: Amended,
) -> None:
    """Pass the detail of each action on these records through `rewrite`."""
    stored = select(case_actions.c.seq, case_actions.c.detail).where(case_actions.c.record_id.in_(record_ids))
    for seq, detail in connection.execute(stored.order_by("seq")).all():
        if (rewritten := rewrite(detail)) != detail:
            with amending(connection, case_actions, [seq], amended):
                unindex(connection, action_search, [(seq, detail_words(detail))])
                index(connection, action_search, [(seq, detail_words(rewritten))])
                connection.execute(
                    update(case_actions).filter_by(seq=seq).values(detail=rewritten, salt=None)
                )
