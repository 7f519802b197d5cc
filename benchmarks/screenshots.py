"""Retakes the pictures in docs/images from the recorded samples: `python -m benchmarks.screenshots [FOLDER]`."""

import sys
from pathlib import Path

from benchmarks.harness import scratch
from tests.support import processes, screens

PICTURES = {
    "scenarios": "scenarios?scenario=Wrong+timeline",
    "runs": "runs?run=1",
    "spot-check": "spot_check?run=1",
    "patient": "patient?run=1",
}

if __name__ == "__main__":
    pictures = Path(sys.argv[1]) if sys.argv[1:] else processes.ROOT / "docs" / "images"
    with scratch() as (folder, server), processes.console(folder) as url, processes.chromium() as browser:
        server.models.clear()
        page = screens.new_page(browser)
        for name, path in PICTURES.items():
            screens.visit(page, f"{url}/{path}")
            if name in ("spot-check", "patient"):
                screens.begin_reviewing(page, page.url, "Reviewer")
            if name == "spot-check":
                screens.key(page, *["Space"] * 3, "ArrowDown")
            page.wait_for_timeout(3000)  # Charts draw after the script ends.
            page.screenshot(path=pictures / f"{name}.png")
