"""Text that a visitor has typed and not yet saved or sent, kept so that a reload loses none of it."""

from collections.abc import Mapping
from dataclasses import dataclass

from sqlalchemy import Connection, delete, insert, select

from judgeboard.storage.database import Database
from judgeboard.storage.limits import MAX_SOURCE_CHARACTERS, checked_text
from judgeboard.storage.masking import masked, masked_cards
from judgeboard.storage.schema import timestamp
from judgeboard.storage.schema.records import gate_records
from judgeboard.storage.schema.scenarios import scenarios, unsaved_texts

_texts = unsaved_texts.c


@dataclass(frozen=True)
class Owner:
    """The case or scenario whose customer a text may speak of. The text is erased with it."""

    record_id: str | None = None
    scenario_id: int | None = None


NOBODY = Owner()


@dataclass(frozen=True)
class Begun:
    person: str
    updated_at: str
    text: str


def keep_texts(
    database: Database,
    subject: str,
    visitor: str,
    texts: Mapping[str, str],
    owner: Owner = NOBODY,
    person: str = "",
    *,
    of_a_source: bool = False,
) -> None:
    """Store `texts` by field. A page left open cannot bring back the text of an erased owner.

    As in the gate, a source loses only card numbers, since a policy may well speak of PINs and figures.
    """
    mask = masked_cards if of_a_source else masked
    shared = {"subject": subject, "visitor": visitor, "person": person, "updated_at": timestamp()}
    rows = [
        {"field": field, "text": mask(checked_text(text, "The text", MAX_SOURCE_CHARACTERS))}
        | shared
        | vars(owner)
        for field, text in texts.items()
    ]
    with database.write() as connection:
        if _exists(connection, owner):
            connection.execute(insert(unsaved_texts).prefix_with("OR REPLACE"), rows)


def _exists(connection: Connection, owner: Owner) -> bool:
    if owner.record_id:
        return bool(
            connection.scalar(select(gate_records.c.id).filter_by(id=owner.record_id, erased_at=None))
        )
    return not owner.scenario_id or bool(
        connection.scalar(select(scenarios.c.id).filter_by(id=owner.scenario_id))
    )


def kept_texts(database: Database, subject: str, visitor: str) -> dict[str, str]:
    statement = select(_texts.field, _texts.text).filter_by(subject=subject, visitor=visitor)
    with database.read() as connection:
        return dict(connection.execute(statement).all())


def begun_by_others(database: Database, subject: str, visitor: str) -> list[Begun]:
    statement = select(_texts.person, _texts.updated_at, _texts.text).where(
        _texts.subject == subject, _texts.visitor != visitor, _texts.text != ""
    )
    with database.read() as connection:
        return [Begun(*row) for row in connection.execute(statement.order_by(_texts.updated_at))]


def forget_texts(database: Database, subject: str, visitor: str, *fields: str) -> None:
    """All of the subject's fields, unless some are named."""
    statement = delete(unsaved_texts).filter_by(subject=subject, visitor=visitor)
    with database.write() as connection:
        connection.execute(statement.where(_texts.field.in_(fields)) if fields else statement)
