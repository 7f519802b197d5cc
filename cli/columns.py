"""The options that say how a file of cases is laid out."""

import argparse
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from judgeboard.judges.gate.layouts import ColumnChoice

_HOLDS = {
    "context": "the source",
    "answer": "the draft",
    "question": "the customer's question",
    "transaction": "the customer's record",
    "history": "the earlier turns",
    "messages": "a whole conversation",
    "id": "your id for the case",
    "customer": "your id for the person",
    "deadline": "the seconds allowed",
    "label": "the label",
}


def add_column_options(parser: argparse.ArgumentParser, *, labelled: bool = False) -> None:
    group = parser.add_argument_group(
        "columns", "For a layout that is not recognised. The heading none leaves a field out."
    )
    for name, holds in _HOLDS.items():
        if labelled or name != "label":
            group.add_argument(f"--{name}-column", metavar="HEADING", help=holds)
    if labelled:
        group.add_argument(
            "--pass-label", metavar="VALUE", help="the label that means pass, such as 1 or yes"
        )
    group.add_argument("--sheet", metavar="NAME", help="read only this sheet of a workbook")


def column_choice(options: argparse.Namespace) -> "ColumnChoice":
    from judgeboard.judges.gate.layouts import ColumnChoice

    given = {name: getattr(options, f"{name}_column", None) for name in _HOLDS}
    columns = {
        name: None if heading.strip().lower() in ("", "none") else heading
        for name, heading in given.items()
        if heading is not None
    }
    return ColumnChoice(columns, getattr(options, "pass_label", None), options.sheet)
