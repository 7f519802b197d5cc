"""What the commands share: exit statuses, common options, and output. Results go to stdout, the rest to stderr."""

import argparse
import math
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

DONE, CHECK_FAILED, BAD_INPUT, JUDGE_ERRORS = 0, 1, 2, 3
JUDGE_HELP = (
    "builtin, builtin:NAME, ollama:MODEL, bedrock:MODEL, openai-compat:MODEL or, for drafts, "
    "bedrock-guardrail:ID:VERSION (default: $JUDGEBOARD_JUDGE, or builtin)"
)
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def show(text: str) -> None:
    print(_inert(text), flush=True)


def tell(text: str) -> None:
    print(_inert(text), file=sys.stderr, flush=True)


def _inert(text: str) -> str:
    """Users' text must not drive the terminal."""
    return _CONTROL.sub(lambda match: ascii(match.group())[1:-1], text)


def show_table(rows: Sequence[Sequence[object]]) -> None:
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    for row in rows:
        show("  ".join(str(cell).ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


@contextmanager
def progress_bar(unit: str) -> Iterator[Callable[[int, int], None]]:
    from tqdm import tqdm

    # A log file gets a line now and then, not a redrawn bar.
    with tqdm(unit=unit, delay=1, mininterval=0.2 if sys.stderr.isatty() else 30, maxinterval=60) as bar:

        def advance(done: int, total: int) -> None:
            if done < bar.n:
                bar.reset()
            bar.total = total
            bar.update(done - bar.n)

        yield advance


def between(kind: Callable[[str], float], least: float, most: float) -> Callable[[str], float]:
    def parse(text: str) -> float:
        try:
            value = kind(text)
        except ValueError:
            value = math.nan
        if not least <= value <= most:
            raise argparse.ArgumentTypeError(
                f"must be a {'whole ' * (kind is int)}number from {least:g} to {most:g}"
            )
        return value

    return parse


def add_concurrency(parser: argparse.ArgumentParser) -> None:
    text = "calls at once (default: 1 for builtin and Ollama, else 8)"
    parser.add_argument("--concurrency", type=between(int, 1, 256), metavar="N", help=text)


def add_whose_scoring(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--judge", metavar="S", help="use this judge's scoring (default: the latest)")


def add_staging(parser: argparse.ArgumentParser) -> None:
    text = "default: $JUDGEBOARD_STAGING, or $JUDGEBOARD_HOME/staging"
    parser.add_argument("--staging", type=Path, metavar="DIR", help=text)
