"""Removing one patient's text from the database and from staging, whatever its age and whoever awaits it."""

import json
import re
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from judgeboard.judges.rubric.pipeline import run_claimed, staging_folders
from judgeboard.storage.changes import record_removal
from judgeboard.storage.clinical import erasure
from judgeboard.storage.clinical.inputs import Staged, read_staging
from judgeboard.storage.clinical.runs import opaque_case
from judgeboard.storage.database import Database
from judgeboard.storage.errors import InputError


@dataclass(frozen=True)
class PatientText:
    case: str
    """The opaque id."""
    capture_ids: list[int]
    runs: set[str]
    files: list[Path]
    labelled: list[Any]

    def __bool__(self) -> bool:
        return bool(self.capture_ids or self.files or self.labelled)


def find_patient_text(database: Database, staging: Path, case_id: str) -> PatientText:
    stored = erasure.captures_of_patient(database, case_id)
    folders = staging_folders(database, staging)
    transcripts = {row.transcript for row in stored if row.transcript}
    transcripts |= {
        one.capture.transcript
        for one in _staged(folders)
        if one.capture and one.capture.case_id == case_id and one.capture.transcript
    }
    runs = {row.name for row in stored}
    files = [
        path for folder in folders for path in folder.glob("outputs/.*.partial") if _names(path, case_id)
    ]
    for one in _staged(folders):
        if not (capture := one.capture):
            files += [one.path] * _names(one.path, case_id)
        elif capture.case_id == case_id or (not capture.case_id and capture.transcript in transcripts):
            files.append(one.path)
            runs.add(capture.run_id)
    labelled = erasure.labelled_cases_of_patient(database, case_id, transcripts)
    return PatientText(opaque_case(database, case_id), [row.id for row in stored], runs, files, labelled)


def _staged(folders: list[Path]) -> Iterator[Staged]:
    return (one for folder in folders for one in read_staging(folder))


def _names(path: Path, case_id: str) -> bool:
    """A file that is cut short or is not a capture may still say whose it is."""
    spellings = {json.dumps(case_id), json.dumps(case_id, ensure_ascii=False), case_id}
    field = rf'"case_id"\s*:\s*(?:{"|".join(map(re.escape, spellings))})\s*(?:[,}}]|$)'
    with suppress(FileNotFoundError):
        return bool(re.search(field.encode(), path.read_bytes()))
    return False


def erase_patient_text(database: Database, staging: Path, case_id: str, person: str) -> PatientText:
    """Returns what it removed."""
    with ExitStack() as claims:
        claimed: set[str] = set()
        # A run that is being scored would store its judge's quotes afterwards.
        while unclaimed := (found := find_patient_text(database, staging, case_id)).runs - claimed:
            for name in sorted(unclaimed):
                if not claims.enter_context(run_claimed(database, name, wait=False)):
                    raise InputError(
                        f'The run "{name}" is being scored, so nothing was erased. Try again after it.'
                    )
            claimed |= unclaimed
        if found:
            counts = {
                "outputs": len(found.capture_ids),
                "files": len(found.files),
                "labelled": len(found.labelled),
            }
            record_removal(database, "erasure", f"case {found.case}", person, counts)
        for path in found.files:  # First, or a file left by a crash would be taken for a new arrival.
            path.unlink(missing_ok=True)
        erasure.erase(database, found.capture_ids, "", found.labelled)
    return found
