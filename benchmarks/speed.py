"""Times every feature through each interface: `python -m benchmarks.speed DATA [SECTION ...]`."""

import argparse
import subprocess
import sys
from importlib import import_module
from pathlib import Path

SECTIONS = ("peers", "api", "commands", "console", "review", "ollama", "builtin")

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of labelled data")
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"default: {', '.join(SECTIONS)}")
    options = parser.parse_args()
    for section in options.sections or SECTIONS:
        print(f"\n## {section}", flush=True)
        if section == "builtin":  # In a process of its own, since it reports peak memory.
            subprocess.run([sys.executable, "-m", "benchmarks.builtin_speed", options.data], check=True)
        else:
            import_module(f"benchmarks.speed_{section}").main(options.data.resolve())
