import asyncio
import json
import signal
import threading
from functools import partial

from judgeboard.api import workers
from judgeboard.api.current import CurrentGate
from judgeboard.api.service import Service
from judgeboard.api.turns import Turns
from judgeboard.judges.gate.enquiry import Enquiry
from judgeboard.judges.gate.loop import Gate
from judgeboard.storage.payments.search import Search, count_records
from tests.support.model_server import PASS
from tests.support.processes import wait_until


def test_workers_judge_a_rush_and_the_death_of_one_loses_no_call(server, database, monkeypatch):
    monkeypatch.setattr(workers, "_RUSH_CALLS", 1)
    started, spawn = [], asyncio.create_subprocess_exec

    async def spawning(*words, **options):
        started.append(await spawn(*words, **options))
        return started[-1]

    monkeypatch.setattr(asyncio, "create_subprocess_exec", spawning)
    judged_here, decide = [], Gate.decide
    monkeypatch.setattr(Gate, "decide", lambda gate, enquiry: judged_here.append(1) or decide(gate, enquiry))
    gate = CurrentGate(partial(Gate.configured, "openai-compat:m"))
    service = Service(gate, Turns(8, 8), workers.Workers(1, gate.configure, 8))

    async def calls():
        enquiries = [Enquiry.checked("Any fee?", "Fees apply.", "Fees apply.", number) for number in "abcdef"]
        answers = await asyncio.gather(*(service.answer(one, None, lambda: False) for one in enquiries))
        assert [json.loads(one.record.result)["id"] for one in answers] == list("abcdef")
        assert {one.record.outcome for one in answers} == {"delivered"}

    async def main():
        async with service.workers.running():
            await asyncio.to_thread(wait_until, lambda: service.workers.ready)
            started[0].send_signal(signal.SIGTERM)  # As systemd does, to every process.
            await calls()
            assert not judged_here
            released = threading.Event()
            server.respond = lambda call: released.wait(60) and PASS
            held = asyncio.create_task(calls())
            await asyncio.to_thread(wait_until, lambda: len(server.calls) == 12)
            started[0].kill()
            await started[0].wait()
            released.set()
            await held
            assert len(judged_here) == 6

    asyncio.run(main())
    assert count_records(database, Search("live")) == 12
