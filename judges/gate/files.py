"""Cases for the gate, read from a user's file."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from judgeboard.judges.gate.enquiry import Enquiry
from judgeboard.judges.gate.labels import Label, read_labels
from judgeboard.judges.gate.layouts import (
    FIELDS,
    ColumnChoice,
    any_column,
    cell_at,
    columns_of,
    refuse_unread_drafts,
)
from judgeboard.judges.gate.rows import enquiries_in, holds_conversation
from judgeboard.storage.headers import MissingColumn, Required
from judgeboard.storage.tables import Row, Table, column_key, read_table
from judgeboard.storage.uploads import UserFile

_AS_IT_STANDS = ColumnChoice()
_MOST_HEADINGS_SHOWN = 20


@dataclass(frozen=True)
class FileCase:
    enquiry: Enquiry
    row: Row
    label: Label | None = None


@dataclass(frozen=True)
class CaseFile:
    name: str
    cases: tuple[FileCase, ...]
    notes: tuple[str, ...]
    """Sentences for the user: which sheets and columns were read, and which were not."""


def read_cases(
    file: UserFile, choice: ColumnChoice = _AS_IT_STANDS, *, labelled: bool = False, also: Required = ()
) -> CaseFile:
    """Each reply in a conversation is a case, unless the row holds a label or the columns in `also`.

    Those speak of one reply, the last. A `labelled` file needs a draft and a label in every row.
    """
    table = _table(file, choice, labelled, also)
    cases: list[FileCase] = []
    taken: dict[str, dict[str, None]] = {name: {} for name in FIELDS}
    labels = []
    for row in table.rows:
        columns = {
            name: path for name, path in columns_of(row, choice).items() if labelled or name != "label"
        }
        if "context" not in columns and not holds_conversation(row, columns):
            raise _no_column("context", row.where, row.headings)
        enquiries = enquiries_in(row, columns)[-1 if labelled or also else 0 :]
        if enquiries[0].draft is None and "answer" not in {*columns, *choice.columns}:
            if labelled:
                raise _no_column("answer", row.where, row.headings)
            refuse_unread_drafts(_unread(row.headings, list(columns.values())), row.where)
        cases += [FileCase(enquiry, row) for enquiry in enquiries]
        labels += [(row.where, cell_at(row, columns.get("label", "label")))] if labelled else []
        for name, path in columns.items():
            taken[name][path] = None
    for name, nested in choice.columns.items():
        if nested and "." in nested and not any(cell_at(row, nested) for row in table.rows):
            raise _no_column(name, file.name, table.headings, choice)
    if labelled:
        read = zip(cases, read_labels(labels, choice.pass_label), strict=True)
        cases = [replace(case, label=label) for case, label in read]
    return CaseFile(file.name, tuple(cases), (*table.notes, *_notes(table, taken, cases, also)))


def _table(file: UserFile, choice: ColumnChoice, labelled: bool, also: Required) -> Table:
    context, messages, question, answer, label = (
        any_column(name, choice) for name in ("context", "messages", "question", "answer", "label")
    )
    needed = {name: any_column(name, choice) for name, heading in choice.columns.items() if heading}
    needed = {"context": context + messages, "answer": answer + messages + question} | needed
    needed |= {"label": label} if labelled else {}
    with suppress(MissingColumn):
        return read_table(file, [*needed.values(), *also], sheet=choice.sheet)
    if not choice.columns.get("context"):
        needed["context"] += question  # It may be a whole conversation, with its sources.
    try:
        return read_table(file, [*needed.values(), *also], sheet=choice.sheet)
    except MissingColumn as error:
        name = next((name for name, headings in needed.items() if headings is error.names), None)
        raise (_no_column(name, error.where, error.headings, choice) if name else error) from None


def _no_column(
    name: str, where: str, headings: Sequence[str], choice: ColumnChoice = _AS_IT_STANDS
) -> MissingColumn:
    heading = choice.columns.get(name)
    # A row of data that was taken for the header may be clinical text, which no message may quote.
    are_names = all(len(one) <= 40 and one.count(" ") < 4 for one in headings)
    found = f" It has {_shown(headings)}." if are_names else " Column names must run across one row."
    advice = "" if heading else f" Say which one to use, with --{name}-column."
    return MissingColumn(f"{where} has no {heading or name} column.{found}{advice}", where, [name], headings)


def _unread(headings: Sequence[str], paths: Sequence[str]) -> list[str]:
    read = {column_key(heading) for path in paths for heading in (path, path.partition(".")[0])}
    return [heading for heading in headings if column_key(heading) not in read]


def _shown(headings: Sequence[str]) -> str:
    more = len(headings) - _MOST_HEADINGS_SHOWN
    return ", ".join(one[:40] for one in headings[:_MOST_HEADINGS_SHOWN]) + f" and {more} more" * (more > 0)


def _notes(
    table: Table, taken: Mapping[str, Mapping[str, None]], cases: Sequence[FileCase], also: Required
) -> Iterator[str]:
    pairs = (f"{name} = {' or '.join(paths)}" for name, paths in taken.items() if paths)
    yield f"Columns: {', '.join(pairs)}."
    if unread := _unread(table.headings, [path for paths in (*taken.values(), *also) for path in paths]):
        yield f"Other columns: {_shown(unread)}."
    if len(cases) > len(table.rows):
        yield f"Each of the assistant's {len(cases):,} replies is a case."
    if undrafted := sum(case.enquiry.draft is None for case in cases):
        yield f"Cases with no draft: {undrafted:,} of {len(cases):,}."
