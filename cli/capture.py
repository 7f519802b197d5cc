"""`judgeboard capture`"""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from judgeboard.cli import terminal

if TYPE_CHECKING:
    from judgeboard.storage.clinical.inputs import Capture

_FIELDS = ("output", "transcript", "prompt_name", "prompt_text", "case_id")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="CSV, xlsx or JSON Lines, one output a row")
    parser.add_argument("--run-id", required=True, metavar="ID")
    terminal.add_staging(parser)
    parser.add_argument("--prompt", metavar="NAME", help="the prompt's name, if every row has the same one")
    for field in _FIELDS:
        option, hint = (
            f"--{field.replace('_', '-')}-column",
            f"if it is not called {field}; none leaves it out",
        )
        parser.add_argument(option, dest=field, metavar="HEADING", help=hint)
    parser.add_argument("--sheet", metavar="NAME", help="read only this sheet of a workbook")
    used = parser.add_mutually_exclusive_group()
    used.add_argument("--add", action="store_true", help="add to a run that has this id already")
    used.add_argument("--replace", action="store_true", help="first delete any run that has this id")


def run(options: argparse.Namespace) -> int:
    from judgeboard.storage.capture import staging_folder
    from judgeboard.storage.clinical.inputs import stage_captures
    from judgeboard.storage.clinical.output_tables import OUTPUT_COLUMNS, guess_columns, outputs_from
    from judgeboard.storage.tables import read_table
    from judgeboard.storage.uploads import UserFile

    given = {field: heading for field in _FIELDS if (heading := getattr(options, field)) is not None}
    named = {field: None if one.strip().lower() in ("", "none") else one for field, one in given.items()}
    required = [[heading] for heading in named.values() if heading]
    required += [] if named.get("output") else [list(OUTPUT_COLUMNS["output"])]
    table = read_table(UserFile.read(options.file), required, sheet=options.sheet)
    columns, staging = guess_columns(table) | named, staging_folder(options.staging)
    outputs = outputs_from(table, columns, options.run_id, options.prompt)
    _make_way(options, outputs.captures, staging)
    stage_captures(outputs.captures, staging)
    terminal.tell(
        "Columns: " + ", ".join(f"{field} = {heading or 'none'}" for field, heading in columns.items())
    )
    for note in outputs.notes:
        terminal.tell(note)
    terminal.show(f"{len(outputs.captures)} outputs staged for run {options.run_id}.")
    return terminal.DONE


def _make_way(options: argparse.Namespace, captures: "list[Capture]", staging: Path) -> None:
    """Until a run is scored, it may be built up from several files. After that, joining it takes --add."""
    from judgeboard.judges.rubric.contents import contents_of, staged_runs
    from judgeboard.storage.clinical.items import known_captures
    from judgeboard.storage.clinical.runs import capture_digest, require_scorable
    from judgeboard.storage.database import open_database
    from judgeboard.storage.errors import InputError

    database, name = open_database(), captures[0].run_id
    if not (held := contents_of(database, name, staged_runs(staging))).exists:
        return
    if options.replace:
        from judgeboard.judges.rubric.removal import delete_run
        from judgeboard.storage.changes import account_name

        delete_run(database, name, account_name(), staging)
        terminal.tell(f'The earlier run "{name}" is deleted.')
        return
    require_scorable(database, name)
    if {capture_digest(database, capture) for capture in captures} <= known_captures(database).keys():
        terminal.tell("The run holds all of these already.")
        return
    if held.run and held.outputs and not options.add:
        raise InputError(f"{held.describe()} Give --add, --replace or another --run-id.")
    terminal.tell(f"{held.describe()} These are added to it.")
