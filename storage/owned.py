"""Deleting the rows that a table has marked, with `erased_with`, as holding someone's words."""

import json
from collections.abc import Collection, Iterable
from typing import Any

from sqlalchemy import Column, ColumnElement, Connection, delete, func, select

from judgeboard.storage.schema import Owner, all_tables

_MARKED = [column for table in all_tables() for column in table.c if "erased_with" in column.info]


def among(column: ColumnElement[Any], values: Iterable[object]) -> ColumnElement[bool]:
    """Like `in_`, for more values than a statement can have parameters."""
    return column.in_(select(func.json_each(json.dumps(list(values))).table_valued("value").c.value))


def columns_of(owner: Owner) -> list[Column[Any]]:
    return [column for column in _MARKED if column.info["erased_with"] == owner]


def delete_owned(connection: Connection, owner: Owner, ids: Collection[object]) -> None:
    for column in columns_of(owner):
        connection.execute(delete(column.table).where(among(column, ids)))
