"""Nothing leaks, under default settings."""

import http.client
import sys
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from judgeboard.judges import run_evaluator_loop
from judgeboard.judges.gate.intake import grounds_of
from judgeboard.pages.components.frame import SCREENS
from judgeboard.storage.capture import save_output_for_judge
from judgeboard.storage.payments.scenarios import Scenario, save_scenarios
from tests.support import processes
from tests.support.clinic import failing
from tests.support.model_server import ModelServer, agreeable, fail
from tests.support.screens import (
    begin_reviewing,
    download,
    key,
    open_tab,
    press,
    read_through,
    sees,
    type_in,
    unfold,
    visit,
)

# The console, with every connection and name lookup that its process makes written to its log.
WATCHED = (
    sys.executable,
    "-c",
    "import sys; from judgeboard.cli.main import main\n"
    "def note(event, arguments):\n"
    "    if event in ('socket.connect', 'socket.getaddrinfo'):\n"
    "        print('REACHED', arguments[1] if event == 'socket.connect' else arguments[:2], flush=True)\n"
    "sys.addaudithook(note); main()",
)


def status_of(url, path="/", **headers):
    connection = http.client.HTTPConnection(urlsplit(url).netloc)
    connection.request("GET", path, headers=headers)
    return connection.getresponse().status


def test_it_listens_on_loopback_whatever_it_is_told_and_refuses_foreign_hosts(tmp_path):
    (tmp_path / ".streamlit").mkdir()
    (tmp_path / ".streamlit/config.toml").write_text('[server]\naddress = "127.0.0.3"\nallowedHosts = ["*"]')
    with processes.console(tmp_path, command=WATCHED, STREAMLIT_SERVER_ADDRESS="127.0.0.2") as url:
        with pytest.raises(ConnectionRefusedError):
            status_of(url.replace("127.0.0.1", "127.0.0.2"))
        socket = {
            "Connection": "Upgrade",
            "Upgrade": "websocket",
            "Sec-WebSocket-Version": "13",
            "Sec-WebSocket-Key": "A" * 22 + "==",
        }
        assert (
            status_of(url, "/_stcore/stream", Host="localhost:9", Origin="http://localhost:9", **socket)
            == 101
        )
        assert status_of(url, "/_stcore/stream", Origin="http://other.invalid", **socket) == 403
        assert (
            status_of(url, "/_stcore/stream", Host="other.invalid", Origin="http://other.invalid", **socket)
            == 403
        )
        assert status_of(url, "/media/x", Host="other.invalid") == 403
    assert "invalid" not in "".join(
        line for line in (tmp_path / "console.log").read_text().splitlines() if "REACHED" in line
    )


@pytest.mark.parametrize("name", SCREENS)
def test_on_another_address_every_page_refuses_to_show_data(name, monkeypatch, home):
    from streamlit import config
    from streamlit.testing.v1 import AppTest

    real = config.get_option
    monkeypatch.setattr(config, "get_option", lambda key: "0.0.0.0" if key == "server.address" else real(key))
    app = AppTest.from_file(processes.ROOT / "pages" / f"{name}.py", default_timeout=60).run()
    assert "shows nothing" in app.error[0].value
    assert not home.exists()


@pytest.mark.browser
def test_streamlit_run_works_too(page, tmp_path, server, monkeypatch):
    monkeypatch.setenv("JUDGEBOARD_JUDGE", "ollama:m")
    port = processes.free_port()
    command = [sys.executable, "-m", "streamlit", "run", "app.py", "--server.port", str(port)]
    with processes.serving(command, port, tmp_path / "log", cwd=processes.ROOT):
        visit(page, f"http://localhost:{port}/runs")
        sees(page, "Output quality")


@pytest.mark.browser
@pytest.mark.parametrize("half", ["payments", "clinical"])
def test_one_half_is_served_alone_deep_links_included(page, tmp_path, half):
    with processes.console(tmp_path, "--only", half, JUDGEBOARD_JUDGE="ollama:m") as url:
        for name in (name for name, screen in SCREENS.items() if screen.half not in (half, None)):
            page.goto(f"{url}/{name}")
            sees(page, "This page is not served here.")
        visit(page, url)
        assert page.url.split("?")[0].endswith("/scenarios" if half == "payments" else "/runs")
        visit(page, f"{url}/judges")
        expect(page.get_by_role("tab")).to_have_count(1 if half == "payments" else 3)


@pytest.mark.browser
def test_hostile_text_shows_as_typed_and_nothing_is_fetched(
    page, server, score, cli, jsonl, database, tmp_path
):
    trap = ModelServer()
    hostile = f"![i]({trap.url}/a) [l]({trap.url}) <img src={trap.url}/b>"
    hostile += "</script><b>$49.99 and $5</b> :red[x] :smile: **y**"
    server.respond = lambda call: (
        fail(hostile, hostile, hostile)
        if "verdict" in call.fields
        else {"answer": hostile}
        if "answer" in call.fields
        else agreeable(call)
    )
    case = run_evaluator_loop(hostile, hostile, draft=hostile, judge="ollama:m", reference=hostile)
    save_scenarios(
        database,
        hostile,
        [Scenario(hostile, hostile, grounds_of(hostile, hostile), hostile, "delivered", hostile)],
    )
    cli(
        "calibrate",
        jsonl([{"id": hostile, "context": hostile, "answer": hostile, "label": "pass"}], "![i](x).jsonl"),
        "--judge",
        "ollama:m",
    )
    for run, spoiled in (("before", ""), (hostile, failing("no_hallucination", critical=True))):
        save_output_for_judge(run, hostile, f"{hostile} {spoiled}", transcript=hostile, case_id=hostile)
        score(run, prompts={hostile: hostile + run})
    cli("export", hostile, "--format", "html", "-o", tmp_path)
    requests = []
    page.context.on("request", lambda request: requests.append(request.url))

    def check():
        sees(page, hostile)
        expect(
            page.locator(f'img[src*="{trap.url}"], a[href*="{trap.url}"], .katex, .jb-text b')
        ).to_have_count(0)

    with processes.console(tmp_path, command=WATCHED, JUDGEBOARD_JUDGE="ollama:m") as url:
        for name in SCREENS:
            visit(page, f"{url}/{name}")
            for tab in page.get_by_role("tab").all_inner_texts():
                open_tab(page, tab)
        for path in (
            "inbox",
            "judges",
            "compare",
            "compare?view=Prompt+changes",
            f"audit?case={case.record_id}",
        ):
            visit(page, f"{url}/{path}")
            check()
        (tmp_path / "dispute.html").write_bytes(download(page, "Dispute record"))
        visit(page, f"{url}/scenarios")
        unfold(page, "Edit the question")
        type_in(page, "Draft", hostile)
        press(page, "Run live")
        check()
        visit(page, f"{url}/replay")
        press(page, "Replay suite")
        sees(page, "outcomes flipped")
        check()
        begin_reviewing(page, f"{url}/spot_check", hostile)
        type_in(page, "Note", hostile)
        key(page, "ArrowDown", "m")
        check()
        key(page, "Escape")
        read_through(page)
        key(page, "s")
        sees(page, "The judge is right")
        check()
        visit(page, f"{url}/runs?view=Needs+attention")
        press(page, "Evidence")
        check()
    page.goto((tmp_path / "dispute.html").as_uri())
    check()
    page.goto((tmp_path / "rubric_dashboard.html").as_uri())
    expect(page.locator("svg.marks")).to_have_count(6)
    assert page.locator("option").inner_text() == hostile
    trap.stop()
    assert trap.paths == []
    assert {one for one in requests if not one.startswith((url, "file:", "blob:", "data:"))} == set()
    log = (tmp_path / "console.log").read_text()
    assert {line for line in log.splitlines() if "REACHED" in line} == {
        f"REACHED ('127.0.0.1', {server.server_port})"
    }
    assert "Unexpected" not in log
    assert not any("converse" in path for path in server.paths)


@pytest.mark.browser
def test_a_crash_shows_and_logs_nothing_of_its_message(page, tmp_path):
    sabotage = (
        "import judgeboard.judges.rubric.cells as cells; cells.load_cells = lambda *_: {}['SEC' + 'RET']\n"
    )
    with processes.console(tmp_path, command=(*WATCHED[:2], sabotage + WATCHED[2])) as url:
        page.goto(f"{url}/runs")
        page.get_by_test_id("stException").wait_for()
        assert "SECRET" not in page.content()
    assert "Unexpected KeyError" in (tmp_path / "console.log").read_text()
    assert "SECRET" not in (tmp_path / "console.log").read_text()
