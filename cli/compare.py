"""`judgeboard compare`"""

import argparse
import json

from judgeboard.cli import terminal
from judgeboard.cli.terminal import show


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("before", metavar="A", help="the earlier run")
    parser.add_argument("after", metavar="B", help="the later run")
    text = "exit 1 if B is worse or there are too few cases to tell, and 3 on judge errors"
    parser.add_argument("--fail-on-regression", action="store_true", help=text)
    terminal.add_whose_scoring(parser)
    parser.add_argument("--json", action="store_true")


def run(options: argparse.Namespace) -> int:
    from judgeboard.judges.rubric.cells import load_cells
    from judgeboard.judges.rubric.links import runs_link
    from judgeboard.judges.rubric.verdicts import compare_scorings, scorings_to_compare
    from judgeboard.judges.stats.comparison import ALL_PROMPTS
    from judgeboard.judges.stats.readable import readable
    from judgeboard.storage.clinical.runs import find_run
    from judgeboard.storage.database import open_database

    database = open_database()
    pair = scorings_to_compare(
        database, find_run(database, options.before), find_run(database, options.after), options.judge
    )
    found = compare_scorings(*pair, *(load_cells(database, scoring) for scoring in pair))
    links = [
        runs_link(pair[bool(row["item_after"])], row["item_after"] or row["item_before"], row["dimension"])
        for row in found.regressions.to_dict("records")
    ]
    if options.json:
        tables = {"regressions": found.regressions.assign(link=links), "differences": found.differences}
        listed = {name: json.loads(table.to_json(orient="records")) for name, table in tables.items()}
        show(json.dumps({"paired": found.paired, "doubts": found.doubts, "errors": found.errors, **listed}))
    else:
        show(f"{options.before} to {options.after}. {found.method}")
        overall = readable(found.differences[found.differences.prompt_name == ALL_PROMPTS])
        shown = {
            "Outputs": overall.drop(columns=["Case", "Why"]),
            "Regressions": readable(found.regressions).assign(Evidence=links),
        }
        for title, table in shown.items():
            if not table.empty:
                show(f"\n{title}:")
                terminal.show_table([list(table.columns), *table.to_numpy().tolist()])
        show("\n" + "\n".join(found.verdict))
    if not options.fail_on_regression:
        return terminal.DONE
    if found.errors and found.regressions.empty:
        return terminal.JUDGE_ERRORS
    return terminal.CHECK_FAILED if found.doubts or not found.regressions.empty else terminal.DONE
