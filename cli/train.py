"""`judgeboard train`"""

import argparse
import json
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from judgeboard.cli import terminal
from judgeboard.cli.columns import add_column_options, column_choice

if TYPE_CHECKING:
    from judgeboard.judges.builtin.training.adapt import Comparison, Example


def add_arguments(parser: argparse.ArgumentParser) -> None:
    drafts = parser.add_mutually_exclusive_group(required=True)
    drafts.add_argument(
        "file", nargs="?", type=Path, metavar="FILE", help="gate rows with a label of pass or fail"
    )
    drafts.add_argument("--marks", action="store_true", help="learn from the verdicts that leads have marked")
    parser.add_argument("--name", default="custom", help="the new judge is builtin:NAME (default: custom)")
    parser.add_argument(
        "--judge", default="builtin", metavar="S", help="the built-in judge to start from and to beat"
    )
    passes = "times to go through the drafts (default: 2)"
    parser.add_argument("--passes", type=terminal.between(int, 1, 10), default=2, metavar="N", help=passes)
    parser.add_argument("--json", action="store_true", help="the comparison as one object")
    add_column_options(parser, labelled=True)


def run(options: argparse.Namespace) -> int:
    from judgeboard.judges import specs
    from judgeboard.judges.builtin.gate.judge import BuiltinJudge
    from judgeboard.judges.builtin.model.checker import checker_with
    from judgeboard.judges.builtin.training.adapt import Adaptation
    from judgeboard.storage.adapters import StoredAdapter
    from judgeboard.storage.errors import InputError

    start, target = specs.judge_name(options.judge), StoredAdapter(options.name.lower())
    if not specs.is_builtin(start) or len(specs.members(start)) > 1:
        raise InputError("Only builtin, or a judge that was trained from it, can be trained.")
    old = BuiltinJudge(checker_with(specs.adapter_file(start)), specs.threshold_of(start))
    parent = None if start == specs.BUILTIN else StoredAdapter(start.partition(":")[2])
    examples = _examples(options)
    with _Stages() as progress:
        adaptation = Adaptation(
            target, old, specs.adapter_file(start), parent, options.passes, progress.advance
        )
        comparison = adaptation.run(examples)
    name = f"{specs.BUILTIN}:{target.name}"
    if options.json:
        terminal.show(json.dumps({"judge": name, "kept": comparison.is_better, **asdict(comparison)}))
    else:
        _describe(comparison, start, name)
    return terminal.DONE if comparison.is_better else terminal.CHECK_FAILED


def _examples(options: argparse.Namespace) -> list["Example"]:
    from judgeboard.judges.builtin.training.adapt import Example
    from judgeboard.judges.calibration.labelled import labelled_set, marks_file
    from judgeboard.judges.gate.files import read_cases
    from judgeboard.judges.gate.verdict import Case
    from judgeboard.storage.database import open_database
    from judgeboard.storage.uploads import UserFile

    file = marks_file(open_database()) if options.marks else UserFile.read(options.file)
    read = read_cases(file, column_choice(options), labelled=True)
    for note in read.notes:
        terminal.tell(note)
    examples = []
    for result, text in labelled_set(read, clinical=True).cases:
        # A marked verdict's id is its record's, and then the stage.
        ids = filter(None, (text.reference, text.reference.rpartition("-")[0], text.customer))
        case = Case(text.question, text.grounds, text.answer)
        examples.append(Example(case, result.label == "pass", result.source, tuple(ids)))
    return examples


class _Stages(ExitStack):
    """A progress bar for each stage in turn."""

    _stage = ""

    def advance(self, stage: str, done: int, total: int) -> None:
        if stage != self._stage:
            self.close()
            terminal.tell(f"{stage}...")
            self._stage, self._bar = stage, self.enter_context(terminal.progress_bar("draft"))
        self._bar(done, total)


def _describe(comparison: "Comparison", old: str, new: str) -> None:
    from judgeboard.judges.calibration.figures import figures_of

    terminal.show(
        f"Learnt from {comparison.learnt} drafts. On {comparison.old.cases} others, from other sources:"
    )
    columns = [figures_of(asdict(one)) for one in (comparison.old, comparison.new)]
    terminal.show_table(
        [["", old, new], *([row, *(column[row] for column in columns)] for row in columns[0])]
    )
    terminal.show("Brackets are 95% intervals, resampled by source.")
    if comparison.is_better:
        terminal.show(f"Kept. Use it with --judge {new}, or JUDGEBOARD_JUDGE={new}.")
    else:
        terminal.show(
            f"Not kept: it is no better than {old}. More drafts, of the kinds that go wrong, may help."
        )
