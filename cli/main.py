"""The entry point. A command's module has `add_arguments` and `run`, and only the chosen one is imported."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from judgeboard.cli.terminal import BAD_INPUT, JUDGE_ERRORS, tell
from judgeboard.judges.errors import JudgeError, describe_bug
from judgeboard.storage.errors import JudgeboardError

COMMANDS = {
    "serve": "open the console on 127.0.0.1",
    "doctor": "check judges, database and folders, and say how to mend each",
    "gate": "judge, rewrite and record the support drafts in a file",
    "api": "serve the gate over HTTP on 127.0.0.1",
    "train": "adapt the built-in judge to your own labelled drafts",
    "calibrate": "measure a judge on labelled drafts",
    "verify": "check the audit chain",
    "capture": "stage a table of report outputs for scoring",
    "score": "score a run's prompts and outputs against the rubrics",
    "findings": "list a run's critical findings and its review queue",
    "compare": "show what changed between two runs",
    "validate": "measure a rubric judge on planted defects or your own labels",
    "export": "write a run as json, csv, xlsx or html",
    "import": "load a scores file",
    "prune": "remove old clinical or payment text",
    "erase": "remove one person's text",
    "delete": "delete a run, and record who did it",
    "backup": "copy the database safely",
    "samples": "load, remove or rebuild the recorded samples",
}
_INTERRUPTED, _BROKEN_PIPE, _BUG = 130, 141, 70


def build_parser(chosen: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="judgeboard",
        description="A review console for LLM judges.",
        epilog="Exit status: 0 done; 1 a requested check failed; 2 bad input or settings; 3 judge errors.",
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        if name == chosen:
            module = import_module(f"judgeboard.cli.{'import_scores' if name == 'import' else name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    options = build_parser(words[0] if words else None).parse_args(words)
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="backslashreplace")  # Cron's locale may lack £.
    try:
        return int(options.run(options))
    except JudgeboardError as error:
        tell(f"judgeboard: {error}")
        return JUDGE_ERRORS if isinstance(error, JudgeError) else BAD_INPUT
    except KeyboardInterrupt:
        tell("Stopped. What had finished is stored.")
        return _INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _BROKEN_PIPE
    except OSError as error:
        tell(f"judgeboard: {error}")
        return BAD_INPUT
    except Exception as error:
        tell(f"judgeboard: {describe_bug(error)}")
        return _BUG


if __name__ == "__main__":
    sys.exit(main())
