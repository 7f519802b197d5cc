"""Bringing a database up to this release, all at once or not at all."""

from contextlib import suppress
from pathlib import Path

from alembic import command
from alembic.config import Config
from sqlalchemy import URL, Connection, NullPool, create_engine
from sqlalchemy.exc import DBAPIError

from judgeboard.storage.errors import StorageError

_PAGES_WORTH_FREEING = 1000


def alembic_config(connection: Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    return config


def upgrade(path: Path) -> None:
    # Foreign keys stay off: with them on, rebuilding a table would delete its children.
    url = URL.create("sqlite", database=str(path))
    engine = create_engine(url, connect_args={"isolation_level": None, "timeout": 60}, poolclass=NullPool)
    with engine.begin() as connection:
        connection.exec_driver_sql("PRAGMA journal_mode = WAL")
        connection.exec_driver_sql("PRAGMA secure_delete = ON")  # Or moved text would stay in free pages.
        connection.exec_driver_sql("BEGIN IMMEDIATE")
        command.upgrade(alembic_config(connection), "head")
        if connection.exec_driver_sql("PRAGMA foreign_key_check").first():
            raise StorageError(f"{path} has broken references, so it was not upgraded. Restore a backup.")
    # This only gives back the space that was freed, so a disk too full for it is no failure.
    with suppress(DBAPIError), engine.connect() as connection:
        if connection.exec_driver_sql("PRAGMA freelist_count").scalar_one() > _PAGES_WORTH_FREEING:
            connection.exec_driver_sql("VACUUM")
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
