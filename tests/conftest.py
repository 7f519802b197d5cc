import json
import os
import shutil
import socket
from dataclasses import dataclass

import pytest
from hypothesis import HealthCheck, settings

from judgeboard.cli.main import main
from judgeboard.judges.providers import model
from judgeboard.storage.database import open_database
from tests.support import clinic, processes
from tests.support.model_server import SPECS, ModelServer

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def require(program, found):
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")


@pytest.fixture(scope="session")
def dead_address():
    """A loopback port of our own on which nothing listens."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch, dead_address):
    for name in list(os.environ):
        if name.startswith(("JUDGEBOARD_", "AWS_", "OPENAI_", "OLLAMA_", "STREAMLIT_")):
            monkeypatch.delenv(name)
    nowhere = {"OLLAMA_HOST": dead_address, "AWS_ENDPOINT_URL_BEDROCK_RUNTIME": dead_address}
    for name, value in {**processes.OFFLINE_AWS, **nowhere, "JUDGEBOARD_HOME": tmp_path / "home"}.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.setattr(model, "FIRST_PAUSE_SECONDS", 0.001)
    return tmp_path / "home"


@pytest.fixture
def database():
    return open_database()


@pytest.fixture
def server(monkeypatch):
    started = ModelServer()
    for name, value in started.environment().items():
        monkeypatch.setenv(name, value)
    yield started
    started.stop()


@pytest.fixture(params=SPECS.values())
def each_provider(request, server):
    return request.param


@dataclass
class Finished:
    status: int
    out: str
    err: str

    @property
    def lines(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def cli(capfd):
    def run(*words):
        capfd.readouterr()
        return Finished(main([str(word) for word in words]), *capfd.readouterr())

    return run


@pytest.fixture
def score(cli, server, tmp_path):
    def run(run_id, *words, prompts=clinic.PROMPTS, judge="ollama:m"):
        inventory = clinic.write_inventory(tmp_path / "inventory.csv", prompts)
        which = ["--run-id", run_id] if run_id else ["--pending"]
        return cli("score", "--inventory", inventory, *which, "--judge", judge, *words)

    return run


@pytest.fixture
def scores_of(home):
    return lambda run_id: json.loads((home / "staging/scores" / f"{run_id}_scores.json").read_text())[
        "scores"
    ]


@pytest.fixture
def jsonl(tmp_path):
    def write(rows, name="rows.jsonl"):
        (tmp_path / name).write_text("".join(json.dumps(row) + "\n" for row in rows))
        return tmp_path / name

    return write


@pytest.fixture(scope="session")
def ollama_address(tmp_path_factory):
    require("Ollama", processes.find_ollama())
    with processes.real_ollama(tmp_path_factory.mktemp("ollama"), "HuggingFaceTB/SmolLM2-135M-Instruct") as (
        address,
        _,
    ):
        yield address


@pytest.fixture(scope="module")
def browser():
    """Not for the session: while Playwright is open, no other test can start an event loop."""
    require("Chromium", shutil.which("chromium"))
    with processes.chromium() as launched:
        yield launched


@pytest.fixture
def page(browser):
    from tests.support.screens import new_page

    yield new_page(browser)
    for context in browser.contexts:
        context.close()


@pytest.fixture
def console(tmp_path, server):
    with processes.console(tmp_path, JUDGEBOARD_JUDGE="ollama:m") as url:
        yield url
    assert "Unexpected" not in (tmp_path / "console.log").read_text()
