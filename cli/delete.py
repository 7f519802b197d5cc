"""`judgeboard delete`"""

import argparse

from judgeboard.cli import terminal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="RUN")
    terminal.add_staging(parser)
    parser.add_argument("--yes", action="store_true", help="delete it; without this, only say what would go")


def run(options: argparse.Namespace) -> int:
    from judgeboard.judges.rubric.contents import contents_of, staged_runs
    from judgeboard.judges.rubric.removal import delete_run
    from judgeboard.pages.charts.report import refresh_dashboards
    from judgeboard.storage.capture import staging_folder
    from judgeboard.storage.changes import account_name
    from judgeboard.storage.database import existing_database
    from judgeboard.storage.errors import InputError

    database, staging, name = existing_database(), staging_folder(options.staging), options.name.strip()
    if not options.yes:
        if not (held := contents_of(database, name, staged_runs(staging))).exists:
            raise InputError(f'There is no run named "{name}".')
        raise InputError(f"{held.describe()} Nothing was deleted: add --yes.")
    delete_run(database, name, account_name(), staging)
    refresh_dashboards(database, staging)
    terminal.show(f"Run {name} is deleted. The audit chain records that, and keeps its reviews.")
    return terminal.DONE
