import asyncio
import inspect
import threading

import pytest

from judgeboard.judges import run_evaluator_loop
from judgeboard.judges.gate import asynchronous
from judgeboard.judges.gate.asynchronous import arun_evaluator_loop
from judgeboard.judges.gate.provenance import was_returned
from judgeboard.storage.errors import InputError
from judgeboard.storage.payments.actions import actions_on
from judgeboard.storage.payments.search import Search, count_records, find_records
from tests.support.model_server import PASS
from tests.support.processes import wait_until


def call():
    return arun_evaluator_loop("Is there a fee?", "Fees apply.", draft="Fees apply.", judge="openai-compat:m")


def cancel_when(condition):
    async def main():
        task = asyncio.create_task(call())
        await asyncio.to_thread(wait_until, condition)
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task

    asyncio.run(main())


def test_it_takes_the_same_arguments_and_raises_the_same_errors():
    assert inspect.signature(arun_evaluator_loop) == inspect.signature(run_evaluator_loop)
    with pytest.raises(InputError, match="neither a draft"):
        asyncio.run(arun_evaluator_loop("", "Fees apply."))


def test_many_calls_wait_for_the_judge_at_once(server, database):
    everyone = threading.Barrier(40)
    server.respond = lambda _: everyone.wait(60) >= 0 and PASS

    async def main():
        return await asyncio.gather(*(call() for _ in range(40)))

    assert {result.outcome for result in asyncio.run(main())} == {"delivered"}
    assert count_records(database, Search("live")) == 40


def test_a_call_cancelled_while_it_is_judged_is_not_audited_as_returned(server, database):
    released = threading.Event()
    server.respond = lambda _: released.wait(60) and PASS
    cancel_when(lambda: server.calls)
    released.set()
    [record] = wait_until(lambda: find_records(database, Search("live"), 9))
    assert not was_returned(record, [])


def test_nor_is_one_cancelled_while_it_is_stored(server, database, monkeypatch):
    released, store = threading.Event(), asynchronous.store_records
    monkeypatch.setattr(asynchronous, "store_records", lambda *a, **k: (store(*a, **k), released.wait(60))[0])
    cancel_when(lambda: count_records(database, Search("live")))
    released.set()
    [record] = find_records(database, Search("live"), 9)
    assert not was_returned(record, wait_until(lambda: actions_on(database, record.id)))
