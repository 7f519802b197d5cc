"""A run from upload to sign-off and board report, by keyboard, through a slow tunnel.

`python -m benchmarks.speed_review DATA [--sections N] [--stop-after READINGS]`
"""

import argparse
import json
import statistics
import time
from collections import Counter, defaultdict
from itertools import count, cycle, islice
from pathlib import Path

from playwright.sync_api import Locator, Page

from benchmarks.browsing import Tunnel, timed
from benchmarks.harness import print_table, scratch, write_rows
from judgeboard.storage.database import open_database
from tests.support import processes, screens
from tests.support.clinic import failing, write_inventory
from tests.support.model_server import Call, agreeable
from tests.support.reviewing import clear_queue

PATIENTS, FAULTY_ONE_IN = 200, 5
_CHECK = failing("no_hallucination", critical=True).removeprefix("FAIL:")


def write_run(data: Path, folder: Path, sections: int) -> set[str]:
    """The ten consultations, repeated as different patients. Returns the faulty sections that were put in."""
    reports = list(
        map(json.loads, (data / "psychiatric_reports.jsonl").read_text(encoding="utf-8").splitlines())
    )
    names = {
        name + f" {n + 1}" * (n >= 4): name for n, name in zip(range(sections), cycle(reports[0]["report"]))
    }
    rows, faulty = [], set()
    for number, one in enumerate(islice(cycle(reports), PATIENTS)):
        texts = {name: one["report"][original] for name, original in names.items()}
        if number // len(reports) % FAULTY_ONE_IN == 0:
            fault = one["faults"][number // len(reports) // FAULTY_ONE_IN]
            texts[fault["section"]] = fault["text"]
            faulty.add(fault["text"])
        patient = {"case_id": f"H{number:06}", "transcript": f"{one['transcript']}\nRecording {number} ends."}
        rows += [patient | {"prompt_name": name, "output": text} for name, text in texts.items()]
    write_rows(folder / "outputs.jsonl", rows)
    write_inventory(folder / "inventory.csv", {name: f"Write the {name} section." for name in names})
    return faulty


class Reviewer:
    """Uses nothing but the keyboard, and counts what that takes."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self.keys, self.screens = Counter[str](), Counter[str]()
        self.seconds: dict[str, list[float]] = defaultdict(list)
        self.stage = "Upload and score"

    def press(self, key: str, timed_as: str | None = None) -> None:
        self.keys[self.stage] += 1
        if timed_as:
            self.seconds[timed_as].append(timed(self.page, lambda: self.page.keyboard.press(key)))
        else:
            self.page.keyboard.press(key)

    def type(self, words: str) -> None:
        for letter in words:
            self.press(letter)

    def tab_to(self, target: Locator) -> None:
        follows = (
            "one => document.activeElement.compareDocumentPosition(one) & Node.DOCUMENT_POSITION_FOLLOWING"
        )
        key = "Tab" if target.evaluate(follows) else "Shift+Tab"
        while not target.evaluate("one => one === document.activeElement"):
            self.press(key)

    def upload_and_score(self, folder: Path) -> None:
        page = self.page
        page.on("filechooser", lambda _: None)  # Listening begins a moment late, and would miss the first.
        self.screens[self.stage] += 1
        self.tab_to(page.get_by_role("textbox", name="Run id", exact=True))
        self.type("week")
        for label, name in (("Prompt inventory", "inventory.csv"), ("Outputs (unless", "outputs.jsonl")):
            uploader = page.get_by_test_id("stFileUploader").filter(has_text=label)
            self.tab_to(uploader.get_by_test_id("stFileUploaderDropzone").locator("button").first)
            with page.expect_file_chooser() as chooser:
                self.press("Enter")
            chooser.value.set_files(folder / name)
            uploader.get_by_text(name[:7]).first.wait_for()
        screens.sees(page, "The first rows")
        screens.settle(page)
        self.tab_to(page.get_by_role("button", name="Start scoring"))
        self.press("Enter", "Start scoring")
        page.get_by_text("items judged").wait_for(timeout=600_000)
        screens.settle(page)

    def open_the_queue(self) -> None:
        self.tab_to(self.page.get_by_role("link", name="Review it"))
        self.press("Enter", "Open Spot-check")
        self.page.wait_for_selector(".st-key-person input:focus")
        self.type("Reviewer")
        self.press("Enter", "Enter a name")
        self.page.wait_for_function(
            "document.querySelector('.jb-note') && !document.activeElement.matches('input')"
        )

    def review_one(self, faulty: set[str], *, notices: bool) -> None:
        page, self.stage = self.page, "Read blind"
        self.screens[self.stage] += 1
        sections = page.locator("[data-section] > .jb-text").all_text_contents()
        while (unread := page.locator("[data-section]:not(.jb-read)").count()) > 0:
            if notices and sections[-unread] in faulty:
                notices = False
                self.press("ArrowDown")
                self.type("m" + _CHECK[-5:])
                self.press("Enter", "Mark (shown at once; this is until it is kept)")
            self.press("Space")
        self.press("s", "Save")
        if page.locator('[data-do="next"]').count():
            self.stage = "See the judge's findings"
            self.screens[self.stage] += 1
            while page.locator(".jb-question").count():
                self.press("1", "Confirm a finding")
            self.press("n", "Next")

    def sign_off(self) -> int:
        """Returns the size of the board's report."""
        self.stage = "Sign off, and the board report"
        self.screens[self.stage] += 1
        self.press("Shift+O", "Sign off")
        self.page.get_by_role("button", name="Board report").wait_for()
        screens.settle(self.page)
        with self.page.expect_download() as started:
            pressed = time.perf_counter()
            self.press("b")
        self.seconds["Download the board's report"].append(time.perf_counter() - pressed)
        report = started.value.path().read_text(encoding="utf-8")
        assert "Signed off by Reviewer" in report
        return len(report)


def main(data: Path, sections: int = 4, stop_after: int | None = None) -> None:
    with scratch() as (folder, server), processes.chromium() as browser:
        faulty = write_run(data, folder, sections)

        def judge(call: Call) -> object:
            found = {"evidence": [call.tagged("output")[:40]], "note": "Not so.", "result": "failed"}
            return agreeable(call) | ({_CHECK: found} if call.tagged("output") in faulty else {})

        server.respond = judge
        with processes.console(folder, JUDGEBOARD_JUDGE="ollama:m") as url:
            reviewer = Reviewer(page := screens.new_page(browser))
            screens.visit(page, f"{Tunnel(url).url}/new_run")
            reviewer.upload_and_score(folder)
            reviewer.open_the_queue()
            for number in count():
                if number == stop_after:
                    clear_queue(open_database(), "week")
                    reviewer.press("k", "Skip, after hundreds of a colleague's saves")
                if page.get_by_role("button", name="Sign off this run").count():
                    break
                reviewer.review_one(faulty, notices=number % 2 == 0)
            print(f"\nThe board's report is {reviewer.sign_off() / 1000:,.0f} kB.")
    rows = [[stage, reviewer.screens[stage], keys] for stage, keys in reviewer.keys.items()]
    print_table(
        ["Stage", "Screens", "Key presses"], [*rows, ["All", reviewer.screens.total(), reviewer.keys.total()]]
    )
    print_table(
        ["Key press", "Times", "Median (s)", "Slowest (s)"],
        (
            [name, len(times), statistics.median(times), max(times)]
            for name, times in reviewer.seconds.items()
        ),
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of labelled data")
    parser.add_argument("--sections", type=int, default=4, help="in each report")
    parser.add_argument(
        "--stop-after", type=int, metavar="READINGS", help="then a colleague does the rest at once"
    )
    main(**vars(parser.parse_args()))
