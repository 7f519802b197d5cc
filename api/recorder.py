"""Storing the records of many calls through one thread, which is much cheaper than a waiting thread for each."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from judgeboard.storage.database import open_database
from judgeboard.storage.payments.records import AlreadyStored, Record, store_records


class Recorder:
    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1)
        self._waiting: list[tuple[Record, asyncio.Future[None]]] = []
        self._writing: asyncio.Task[None] | None = None

    async def store(self, record: Record) -> None:
        """The record is on disk when this returns. Raises as `store_records` does."""
        stored = asyncio.get_running_loop().create_future()
        self._waiting.append((record, stored))
        if not self._writing or self._writing.done():
            self._writing = asyncio.create_task(self._write_all())
        await stored

    async def _write_all(self) -> None:
        while self._waiting:
            group, self._waiting = self._waiting, []
            await self._write(group)

    async def _write(self, group: list[tuple[Record, asyncio.Future[None]]]) -> None:
        records, failure = [record for record, _ in group], None
        try:
            await asyncio.wrap_future(self._thread.submit(lambda: store_records(open_database(), records)))
        except Exception as error:
            failure = error
        for record, stored in group:
            if (
                isinstance(failure, AlreadyStored) and len(group) > 1
            ):  # That is one call's affair, not the group's.
                await self._write([(record, stored)])
            elif not stored.cancelled():
                stored.set_exception(failure) if failure else stored.set_result(None)
