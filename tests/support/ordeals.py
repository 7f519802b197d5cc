"""Crashes, a full disk and contention. The tests run short versions, and benchmarks/durability.py long ones."""

import json
import random
import resource
import subprocess
import sys
import time
from collections import Counter

from judgeboard.storage.chain import verify
from judgeboard.storage.database import open_database
from judgeboard.storage.payments.search import Search, find_records
from tests.support.clinic import run_pipeline, write_inventory
from tests.support.processes import JUDGEBOARD, wait_until
from tests.support.reviewing import cells_of

_WRITER = """
import sys
from judgeboard.judges import run_evaluator_loop
for n in range(int(sys.argv[1])):
    print(run_evaluator_loop("", "Fees apply.", draft="Fees apply.", judge="ollama:m").to_json(), flush=True)
"""


def gate_command(folder, name, count):
    rows = ({"id": f"{name}-{n}", "context": "Fees apply.", "answer": "Fees apply."} for n in range(count))
    (folder / "rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return [
        JUDGEBOARD,
        "gate",
        folder / "rows.jsonl",
        "--judge",
        "ollama:m",
        "--concurrency",
        "4",
        "--json",
        "--resume",
    ]


def acknowledged(output):
    """A line that the kill cut short was not acknowledged."""
    return [json.loads(line)["record_id"] for line in output.split(b"\n")[:-1]]


def assert_kept_once(record_ids):
    database = open_database()
    stored = find_records(database, Search("live"), 10**7)
    assert set(record_ids) <= {record.id for record in stored}
    assert max(Counter(record.reference or record.id for record in stored).values()) == 1
    assert (verify(database).fault, database.is_sound()) == (None, True)
    return len(stored)


def kill_repeatedly(command, server, folder, kills, seed):
    """Each kill falls a random time after a random number of judge calls."""
    draw, output = random.Random(seed), b""
    for _ in range(kills):
        target = len(server.calls) + draw.randint(1, 12)
        with (folder / "out").open("wb") as out:
            process = subprocess.Popen(command, stdout=out, stderr=subprocess.DEVNULL)
        wait_until(lambda target=target: len(server.calls) >= target)
        time.sleep(draw.uniform(0, 0.02))
        assert process.poll() is None, "it finished before the kill"
        process.kill()
        process.wait()
        output += (folder / "out").read_bytes().rpartition(b"\n")[0] + b"\n"
    return b"".join(line + b"\n" for line in output.split(b"\n") if line)


def kill_while_gating(server, folder, kills):
    server.delay, rows = 0.01, 60 * kills
    command = gate_command(folder, "killed", rows)
    seen = acknowledged(kill_repeatedly(command, server, folder, kills, seed=1))
    server.delay = 0
    final = acknowledged(subprocess.run(command, capture_output=True, check=True).stdout)
    assert len(final) == rows
    assert set(seen) <= set(final)
    return assert_kept_once(final)


def kill_while_scoring(server, folder, kills):
    server.delay, patients = 0.01, 30 * kills
    run_pipeline("killed", range(patients))
    command = [JUDGEBOARD, "score", "--run-id", "killed", "--judge", "ollama:m", "--concurrency", "4"]
    command += ["--inventory", write_inventory(folder / "inventory.csv")]
    kill_repeatedly(command, server, folder, kills, seed=2)
    before = cells_of(open_database(), "killed")
    left, calls = (
        before.item_id[(before.kind == "output") & (before.item_status != "done")].nunique(),
        len(server.calls),
    )
    server.delay = 0
    subprocess.run(command, capture_output=True, check=True)
    cells = cells_of(open_database(), "killed")
    assert sum(bool(call.tagged("output")) for call in server.calls[calls:]) == left < 2 * patients
    assert (len(cells), set(cells.status)) == (8 * (2 + 2 * patients), {"scored"})
    assert not cells.duplicated(["prompt_name", "case", "dimension"]).any()
    return len(cells)


def fill_the_disk(folder, rows):
    """A cap on file size makes writes fail part-way, as a full disk does."""
    cap = open_database().path.stat().st_size + 200_000
    command = gate_command(folder, "full", rows)
    capped = subprocess.run(
        command, capture_output=True, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (cap, cap))
    )
    assert (capped.returncode, b"Check the disk" in capped.stderr) == (2, True)
    seen = acknowledged(capped.stdout)
    final = acknowledged(subprocess.run(command, capture_output=True, check=True).stdout)
    assert 0 < len(seen) < len(final) == rows
    return assert_kept_once(seen + final)


def write_at_once(folder, writers, each, meanwhile=lambda: time.sleep(0.05)):
    logs = [folder / f"writer-{n}" for n in range(writers)]
    running = []
    for log in logs:
        with log.open("wb") as out:
            running.append(subprocess.Popen([sys.executable, "-P", "-c", _WRITER, str(each)], stdout=out))
    while any(process.poll() is None for process in running):
        meanwhile()
    assert [process.returncode for process in running] == [0] * writers
    seen = [record_id for log in logs for record_id in acknowledged(log.read_bytes())]
    assert len(seen) == writers * each
    return assert_kept_once(seen)


def browsing(pages, url):
    """Each call sends the next visitor to another page, which must draw without an error."""
    from tests.support.screens import visit

    turns = iter(range(10**6))

    def browse():
        turn = next(turns)
        page = pages[turn % len(pages)]
        visit(page, f"{url}/{('audit', 'runs', 'inbox')[turn % 3]}")
        assert page.locator(".jb-notice.jb-bad").count() == 0

    return browse
