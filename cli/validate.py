"""`judgeboard validate`"""

import argparse
import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

from judgeboard.cli import terminal

if TYPE_CHECKING:
    from judgeboard.judges.rubric.validity import Validity


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--judge", metavar="S", help=terminal.JUDGE_HELP)
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--dimension", action="append", default=[], metavar="D", help="only this; repeatable")
    cases = "measure on your own labels: reports with known errors, or a table of clinicians' scores"
    which.add_argument("--cases", type=Path, metavar="FILE", help=cases)
    parser.add_argument("--inventory", type=Path, metavar="FILE", help="with --cases, the sections' prompts")
    terminal.add_concurrency(parser)
    parser.add_argument(
        "--rubric",
        action="append",
        default=[],
        type=Path,
        metavar="FILE",
        help="an edited rubric, or your own",
    )
    parser.add_argument("--json", action="store_true", help="one dimension a line, or with --cases one line")


def run(options: argparse.Namespace) -> int:
    if options.cases:
        from judgeboard.cli.validate_cases import measure_on_cases

        return measure_on_cases(options)
    return _try_planted_defects(options)


def _try_planted_defects(options: argparse.Namespace) -> int:
    from judgeboard.judges import specs
    from judgeboard.judges.rubric.rubrics import load_rubrics
    from judgeboard.judges.rubric.validity import REQUIRED_SHARE, judge_pair, load_pairs, summarise

    rubrics = load_rubrics(options.rubric)
    pairs = load_pairs(rubrics, options.dimension)
    judge = specs.rubric_judge(options.judge)
    judge.version()  # A judge that is down fails here, once, and not on every pair.
    outcomes = []
    with terminal.progress_bar("pair") as progress:
        for pair in pairs:
            outcomes.append(judge_pair(judge, rubrics, pair))
            progress(len(outcomes), len(pairs))
    results = summarise(outcomes)

    if options.json:
        for result in results:
            terminal.show(json.dumps({"judge": judge.name, **_as_json(result)}))
    else:
        terminal.show_table([["Dimension", "Tuned", "Held out", "Errors", "Result"], *map(_as_row, results)])
        terminal.show(
            f"Pairs in which {judge.name} scored the planted defect lower. "
            f"A dimension needs {REQUIRED_SHARE:.0%}; errors and unscored pairs are misses."
        )
    errors = [side.why for one in outcomes for side in (one.sound, one.defective) if side.status == "error"]
    for message in list(dict.fromkeys(errors))[:5]:
        terminal.tell(f"Error: {message}")
    if errors:
        return terminal.JUDGE_ERRORS
    return terminal.CHECK_FAILED if any(result.status == "too_weak" for result in results) else terminal.DONE


def _as_row(result: "Validity") -> list[object]:
    halves = ["{} of {}".format(*result.tally(half)) for half in ("tuned", "held_out")]
    return [result.dimension, *halves, result.errors, result.status.replace("_", " ")]


def _as_json(result: "Validity") -> dict[str, Any]:
    tallies = {"all": result.tally(), "tuned": result.tally("tuned"), "held_out": result.tally("held_out")}
    misses = [
        {
            "half": one.pair.half,
            "defect": one.pair.defect,
            "sound": one.sound.score,
            "defective": one.defective.score,
        }
        for one in result.outcomes
        if not one.caught
    ]
    return {
        "dimension": result.dimension,
        "status": result.status,
        **{name: {"caught": caught, "pairs": tried} for name, (caught, tried) in tallies.items()},
        "errors": result.errors,
        "misses": misses,
    }
