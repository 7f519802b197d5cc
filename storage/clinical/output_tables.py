"""A user's table of outputs, as captures."""

import hashlib
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace

from judgeboard.storage.clinical.inputs import Capture
from judgeboard.storage.errors import InputError
from judgeboard.storage.limits import checked_name
from judgeboard.storage.tables import Row, Table, column_key

OUTPUT_COLUMNS = {
    "output": ("output", "note", "section_text"),
    "transcript": ("transcript", "dialogue"),
    "prompt_name": ("prompt_name", "section", "section_header"),
    "prompt_text": ("prompt_text",),
    "case_id": ("case_id", "encounter_id", "patient_id", "id"),
}


@dataclass(frozen=True)
class Outputs:
    captures: list[Capture]
    notes: list[str]
    """Whatever was not taken just as it stood, which the user should see."""


def guess_columns(table: Table) -> dict[str, str | None]:
    headings = {column_key(heading): heading for heading in table.headings}
    guessed = {
        field: next((headings[key] for key in map(column_key, names) if key in headings), None)
        for field, names in OUTPUT_COLUMNS.items()
    }
    if column_key(guessed["case_id"] or "") == "id" and guessed["transcript"]:
        # If one transcript has several ids, they number the rows and not the patients.
        pairs = {(row.source(guessed["transcript"]), row.get("id")) for row in table.rows}
        if len(pairs) > len({transcript for transcript, _ in pairs}):
            guessed["case_id"] = None
    return guessed


def outputs_from(
    table: Table, columns: Mapping[str, str | None], run_id: str, prompt_name: str | None = None
) -> Outputs:
    """`columns` maps each field of a capture to a heading. `prompt_name` stands for every row's."""
    run_id, notes = checked_name(run_id, "The run id"), list(table.notes)
    heading = {field: columns.get(field) or "" for field in OUTPUT_COLUMNS}
    if not (prompt_name or heading["prompt_name"]):
        if len({row.sheet for row in table.rows}) == 1:
            raise InputError("Say which column holds the prompt's name, or give one name for every row.")
        notes.append("Each sheet's name is taken as its prompt's name.")

    def name_in(row: Row) -> str:
        if heading["prompt_name"] and not prompt_name:
            return row.name(heading["prompt_name"])
        return checked_name(prompt_name or row.sheet, "The prompt name")

    rows = [
        Capture(
            run_id=run_id,
            prompt_name=name_in(row),
            output=row.get(heading["output"]) or "",
            transcript=row.source(heading["transcript"]),
            prompt_text=row.get(heading["prompt_text"]),
            case_id=row.get(heading["case_id"]),
        )
        for row in table.rows
    ]
    counts = Counter(rows)
    copies = [_copy(one, n) for one, count in counts.items() if not one.case_id for n in range(2, count + 1)]
    figures = {
        "Rows that are the same as an earlier one and have no case id, each kept as another patient's": len(
            copies
        ),
        "Rows that are the same as an earlier one, case id included, and so are taken once": (
            len(rows) - len(counts) - len(copies)
        ),
        "Rows with a blank output, which cannot be judged": sum(not one.output for one in rows),
        "Rows with no transcript, whose faithfulness and risk cannot be scored": sum(
            not one.transcript for one in rows
        ),
    }
    return Outputs(
        [*counts, *copies], notes + [f"{what}: {count:,}." for what, count in figures.items() if count]
    )


def _copy(capture: Capture, number: int) -> Capture:
    """A capture's identity is its contents, so a copy needs a case id. Copies from one transcript share theirs."""
    original = hashlib.sha256((capture.transcript or capture.prompt_name + capture.output).encode())
    return replace(capture, case_id=f"copy {number} of {original.hexdigest()[:12]}")
