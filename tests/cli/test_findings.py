import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from judgeboard.storage.capture import save_output_for_judge
from tests.support.clinic import MARKER, failing, run_pipeline
from tests.support.reviewing import cells_of, review

INVENTED = failing("no_hallucination", critical=True)


def with_two_findings(run):
    run_pipeline(run, range(3), spoil=lambda name, patient: INVENTED * (name == "Mood" and patient < 2))


@pytest.fixture
def webhook(monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            listener.bodies.append(self.rfile.read(int(self.headers["Content-Length"])).decode())
            self.send_response(listener.status)
            self.end_headers()

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as listener:
        listener.bodies, listener.status = [], 200
        threading.Thread(target=listener.serve_forever, args=(0.02,), daemon=True).start()
        monkeypatch.setenv("JUDGEBOARD_WEBHOOK_URL", f"http://127.0.0.1:{listener.server_port}/secret-path")
        yield listener
        listener.shutdown()


def test_score_prints_its_critical_findings_and_can_fail_on_them(score):
    with_two_findings("a")
    finished = score("a")
    assert (finished.status, MARKER in finished.out) == (0, False)
    assert "2 critical findings, in 2 sections of 2 patients." in finished.out
    assert finished.out.count("no_invented_medication") == 2
    assert score("a", "--fail-on-critical").status == 1
    run_pipeline("sound")
    assert score("sound", "--fail-on-critical").status == 0


@pytest.mark.parametrize(("name", "transcript"), [("Stray", "Hello."), ("Mood", None)])
def test_an_output_that_was_not_checked_is_not_clear(score, name, transcript):
    run_pipeline("a")
    save_output_for_judge("a", name, "Lithium.", transcript=transcript)
    finished = score("a", "--fail-on-critical")
    assert (finished.status, "Cannot tell" in finished.out, "No critical" in finished.out) == (1, True, False)


def test_a_run_in_which_no_prompt_name_matches_is_refused(score):
    run_pipeline("a", prompts=["Stray"])
    finished = score("a")
    assert (finished.status, "Not judged: 2 of 2 outputs." in finished.out) == (2, True)


def test_a_night_with_nothing_to_score_fails_no_check(score):
    assert score(None, "--fail-under", 4, "--fail-on-critical").status == 0


def test_findings_follow_what_people_decide(cli, score, database, tmp_path):
    with_two_findings("a")
    score("a")
    waiting = cli("findings", "a", "--json").lines[0]["counts"]["queue_cells"]
    cells = cells_of(database, "a").query("dimension == 'no_hallucination'")
    flagged, clear = (cells[cells.critical == flag].to_dict("records") for flag in (True, False))
    review(database, "a", flagged[0], action="settlement")
    review(database, "a", clear[0], answer="failed")
    cli("export", "a", "-o", tmp_path / "a.json")
    [found] = cli("findings", "a", "--json").lines
    assert sorted(one["state"] for one in found["findings"]) == ["added", "open", "overturned"]
    assert (found["counts"]["critical"], found["counts"]["queue_cells"] < waiting) == (2, True)
    assert "Waiting for a person" in cli("findings", "a").out

    [added] = [
        one for one in json.loads((tmp_path / "a.json").read_text())["scores"] if one["finding"] == "added"
    ]
    assert (added["critical"], added["score"], added["person_score"]) == (True, 5, 1)
    assert cli("import", tmp_path / "a.json", "--run-id", "copy").status == 0
    [copied] = cli("findings", "copy", "--json").lines
    assert sorted(one["state"] for one in copied["findings"]) == ["added", "open", "overturned"]


def test_the_webhook_gets_counts_and_a_link_and_no_text(score, webhook, monkeypatch):
    monkeypatch.setenv("JUDGEBOARD_CONSOLE_URL", "http://localhost:9000/")
    with_two_findings(MARKER)
    score(MARKER)
    [body] = webhook.bodies
    assert (MARKER in body, "Mood" in body) == (False, False)
    assert json.loads(body)["counts"]["critical"] == 2
    assert json.loads(body)["link"] == "http://localhost:9000/runs?run=1&scoring=1"


def test_a_webhook_that_failed_is_told_the_next_time(score, webhook):
    with_two_findings("a")
    webhook.status = 500
    finished = score("a")
    assert ("status 500" in finished.err, "secret-path" in finished.err) == (True, False)
    webhook.status = 200
    assert [score(None).status for _ in range(2)] == [0, 0]
    assert webhook.bodies == [webhook.bodies[0]] * 2


def test_a_mistyped_webhook_is_refused_before_any_scoring(score, server, monkeypatch):
    monkeypatch.setenv("JUDGEBOARD_WEBHOOK_URL", "not an address")
    assert (score("a").status, server.calls) == (2, [])
