"""A process that forks after a call, as gunicorn's and multiprocessing's do."""

import multiprocessing
import threading
from functools import cached_property

import pytest

from judgeboard.judges import forks, specs
from judgeboard.judges.deadline import Deadline
from judgeboard.judges.providers.replies import Shape
from tests.support.processes import wait_until

pytestmark = pytest.mark.filterwarnings("ignore:.*multi-threaded.*fork:DeprecationWarning")


class Echo(Shape):
    may_quote = True
    said: str


def echo(spec, text):
    asked = Deadline.after(60).run(
        lambda: specs.model(spec).ask("Echo.", text, Echo, max_tokens=9, clinical=False)
    )
    return asked.answer.said


def in_children(*works):
    """What each returns, in a fork of this process. All run at once."""
    context = multiprocessing.get_context("fork")
    results = [context.Queue() for _ in works]
    children = [
        context.Process(target=lambda work=work, result=result: result.put(work()))
        for work, result in zip(works, results, strict=True)
    ]
    for child in children:
        child.start()
    try:
        return [result.get(timeout=60) for result in results]
    finally:
        for child in children:
            child.kill()
            child.join()


def test_each_process_has_its_own_connection_and_its_own_replies(each_provider, server):
    connections = {}

    def respond(call):
        # The server has a thread for each connection.
        connections.setdefault(threading.current_thread(), set()).add(call.text.split()[0])
        return {"said": call.text}

    def talk(name):
        return lambda: [echo(each_provider, f"{name} {number}") for number in range(12)]

    server.respond = respond
    echo(each_provider, "parent")
    assert in_children(talk("first"), talk("second")) == [
        [f"{name} {number}" for number in range(12)] for name in ("first", "second")
    ]
    assert echo(each_provider, "parent again") == "parent again"
    assert {" and ".join(users) for users in connections.values()} == {"first", "parent", "second"}


def test_a_call_in_flight_and_a_held_lock_do_not_reach_the_child(each_provider, server):
    release, replies = threading.Event(), []
    server.respond = lambda call: (call.text != "slow" or release.wait(60)) and {"said": call.text}
    caller = threading.Thread(target=lambda: replies.append(echo(each_provider, "slow")))
    caller.start()
    wait_until(lambda: server.calls)
    with specs.model(each_provider)._pacer.get()._changed:
        assert in_children(lambda: echo(each_provider, "child")) == ["child"]
    release.set()
    caller.join()
    assert replies == ["slow"]


def test_a_cached_property_that_another_thread_is_computing_does_not_stall_the_child(monkeypatch):
    entered, release = threading.Event(), threading.Event()

    class Slow:
        def __init__(self, waits):
            self.waits = waits

        @cached_property
        def value(self):
            entered.set()
            return release.wait(60) if self.waits else "computed"

    monkeypatch.setattr(forks, "Slow", Slow, raising=False)
    threading.Thread(target=lambda: Slow(waits=True).value).start()
    entered.wait(60)
    try:
        assert in_children(lambda: Slow(waits=False).value) == ["computed"]
    finally:
        release.set()
