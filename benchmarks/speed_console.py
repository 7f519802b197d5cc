"""The console in a real browser: on the samples alone, on a full database, and through a slow tunnel."""

import random
import re
import statistics
from collections.abc import Callable, Container
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import cycle
from pathlib import Path

from playwright.sync_api import Page

from benchmarks.browsing import Tunnel, timed
from benchmarks.harness import passing_payments, print_table, run, scratch, seconds
from judgeboard.judges import run_evaluator_loop
from judgeboard.judges.rubric.rubrics import load_rubrics
from judgeboard.judges.rubric.scores_file import Entry
from judgeboard.storage.clinical.imports import import_run
from judgeboard.storage.database import open_database
from judgeboard.storage.payments.records import load_record, store_records
from judgeboard.storage.schema import timestamp
from tests.support import processes, screens
from tests.support.clinic import run_pipeline, write_inventory

RUNS, RECORDS, FEW_RECORDS = 1000, 100_000, 50
# On the samples alone, the Inbox and Audit's charts are only a notice.
_LIVE_CLICKS = ("Replay", "Inbox", "Audit", "Audit: search", "Audit: charts")
_ROUNDS = 2


def add_run(name: str, prompts: int, patients: int, draw: random.Random) -> None:
    rubrics = load_rubrics()
    entries = [
        Entry(
            rubric=kind,
            prompt_name=f"Section {prompt}",
            case=case,
            dimension=one.id,
            status="scored",
            score=draw.choice([2, 4, *[5] * 18]),
        ).model_dump()
        for prompt in range(prompts)
        for kind, rubric in rubrics
        for case in ([None] if kind == "prompt_quality" else [f"case{n}" for n in range(patients)])
        for one in rubric.dimensions
    ]
    import_run(
        open_database(),
        name,
        ("ollama:m", "1"),
        (rubrics.digest, rubrics.model_dump_json()),
        entries,
        sample=False,
    )


def fill(data: Path) -> None:
    draw, database = random.Random(0), open_database()
    add_run("wide", 200, 5, draw)
    for number in range(RUNS):
        add_run(f"night-{number}", 10, 12, draw)
    sections = {f"Section {number}": f"Describe topic {number}." for number in range(10)}
    inventory = write_inventory(database.home / "inventory.csv", sections)
    for name in ("yesterday", "today"):  # With their text, so that they can be spot-checked.
        run_pipeline(name, range(12), sections)
        run(
            [processes.JUDGEBOARD, "score", "--run-id", name, "--inventory", inventory, "--judge", "ollama:m"]
        )
    add_records(data, RECORDS, 1000, draw)


def add_records(data: Path, count: int, a_day: int, draw: random.Random) -> None:
    """Copies of live records, on the days up to today. One in twenty is escalated, and one rewritten."""
    database, outcomes = open_database(), cycle(("escalated", "rewritten", *["delivered"] * 18))
    results = (
        run_evaluator_loop(r["question"], r["context"], draft=r["answer"], judge="ollama:m")
        for r in passing_payments(data, min(a_day, 48))
    )
    models = [record for result in results if (record := load_record(database, result.record_id))]
    for start in range(0, count, a_day):
        day = timestamp(datetime.now(UTC) - timedelta(days=(count - start) / a_day))
        copies = (
            replace(draw.choice(models), id=f"{count:08x}{n:08x}", created_at=day, outcome=next(outcomes))
            for n in range(start, start + a_day)
        )
        store_records(database, list(copies))


def clicks(page: Page) -> dict[str, Callable[[], object]]:
    def link(name: str) -> Callable[[], object]:
        return page.get_by_test_id("stSidebar").get_by_role("link", name=name, exact=True).click

    def search() -> None:
        page.get_by_role("textbox", name="Id, reference or words").fill(
            random.choice(["refund", "card", "days", "pend"]) + " " * random.randrange(99)
        )
        page.keyboard.press("Enter")

    return {
        **{name: link(name) for name in ("Replay", "Inbox", "Audit")},
        "Audit: search": search,
        "Audit: charts": page.get_by_role("tab", name="Rates").click,
        "Runs": link("Runs"),
        "Runs: open a cell": lambda: (
            page.locator(".mark-rect path[aria-label]").nth(1).click(position={"x": 5, "y": 5})
        ),
        "Runs: close it": lambda: page.keyboard.press("Escape"),
        "Runs: needs attention": page.get_by_role("tab", name="Needs attention").click,
        "Runs: profile": page.get_by_role("tab", name="Profile").click,
        "Compare": link("Compare"),
        "Compare: differences": page.get_by_role("tab", name="Differences").click,
        "Compare: trend": page.get_by_role("tab", name="Trend").click,
        "Spot-check": link("Spot-check"),
        "Spot-check: skip": page.get_by_role("button", name=re.compile("^(Skip|Next)")).click,
        "Patient": link("Patient"),
        **{name: link(name) for name in ("New run", "Judges", "Scenarios")},
    }


def tour(
    page: Page, url: str, tunnel: Tunnel | None = None, only: Container[str] | None = None
) -> dict[str, tuple[float, float]]:
    """Each click's median seconds and greatest kB. The first round only loads the browser's own scripts."""
    screens.visit(page, f"{url}/spot_check")
    screens.type_in(page, "Your name", "Benchmark")
    found: dict[str, list[tuple[float, int]]] = {}
    for _ in range(1 + _ROUNDS):
        for name, click in clicks(page).items():
            if only and name not in only:
                continue
            before = tunnel.sent if tunnel else 0
            took = timed(page, click)
            screens.settle(page)
            found.setdefault(name, []).append((took, tunnel.sent - before if tunnel else 0))
    return {
        name: (statistics.median(t for t, _ in runs[1:]), max(b for _, b in runs[1:]) / 1000)
        for name, runs in found.items()
    }


def first_visit(page: Page, url: str) -> float:
    """Seconds, with nothing in the browser's cache. It includes the 0.4 s that `settle` always waits."""
    return seconds(lambda: screens.visit(page, url))


def main(data: Path) -> None:
    with scratch() as (folder, _), processes.chromium() as browser:
        with processes.console(folder, JUDGEBOARD_JUDGE="ollama:m") as url:
            near = first_visit(page := screens.new_page(browser), url)
            with screens.new_page(browser) as remote:
                distant = first_visit(remote, Tunnel(url).url)
            print(f"\nThe first visit to a new console took {near:.1f} s.")
            print(f"A new browser's first visit through the tunnel took {distant:.1f} s.")
            small = tour(page, url)
        add_records(data, FEW_RECORDS, 10, random.Random(0))
        with processes.console(folder, JUDGEBOARD_JUDGE="ollama:m") as url:
            # Audit remembers its open tab until another page with tabs has been shown.
            few = tour(screens.new_page(browser), url, only=(*_LIVE_CLICKS, "Runs"))
        fill(data)
        with processes.console(folder, JUDGEBOARD_JUDGE="ollama:m") as url:
            large, tunnel = tour(screens.new_page(browser), url), Tunnel(url)
            far = tour(screens.new_page(browser), tunnel.url, tunnel)
    rows = (
        [name, took, large[name][0], f"{large[name][0] / took:.1f}x", far[name][0], round(far[name][1])]
        for name, (took, _) in small.items()
    )
    print_table(["Click", "Samples (s)", "Full (s)", "Ratio", "Full, tunnel (s)", "kB"], rows)
    rows = ([n, few[n][0], large[n][0], f"{large[n][0] / few[n][0]:.1f}x"] for n in _LIVE_CLICKS)
    print_table(["Click", "A few live records (s)", "Full (s)", "Ratio"], rows)
