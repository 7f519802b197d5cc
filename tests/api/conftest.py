import threading

import pytest

from tests.support.gate_service import gate_service
from tests.support.model_server import PASS


@pytest.fixture
def api(server, tmp_path):
    with gate_service(tmp_path) as client:
        yield client
    assert "Traceback" not in (log := (tmp_path / "api.log").read_text())
    assert "Unexpected" not in log


@pytest.fixture
def judge_may_answer(server):
    """The judge holds every call until this is set."""
    released = threading.Event()
    server.respond = lambda call: released.wait(90) and PASS
    yield released
    released.set()
