"""Labelled cases: from a user's file, or from the verdicts that leads have marked."""

import json
from contextlib import suppress
from dataclasses import dataclass

from judgeboard.judges.gate.files import CaseFile, read_cases
from judgeboard.judges.gate.result import GateResult
from judgeboard.storage.calibrations import CaseResult, CaseText, Half
from judgeboard.storage.database import Database
from judgeboard.storage.errors import InputError
from judgeboard.storage.payments.actions import marked_cases
from judgeboard.storage.sheets import write_sheet
from judgeboard.storage.tables import Row
from judgeboard.storage.uploads import UserFile


@dataclass(frozen=True)
class LabelledSet:
    name: str
    cases: tuple[tuple[CaseResult, CaseText], ...]
    clinical: bool
    """Whether it must stay on this machine."""

    @property
    def evident_half(self) -> Half:
        """Having to stay on the machine does not make a file clinical: a bank's may have to, too."""
        of_a_bank = not self.clinical or any(text.grounds.transaction for _, text in self.cases)
        return "payments" if of_a_bank else "unstated"


def read_labelled(file: UserFile, *, clinical: bool) -> LabelledSet:
    return labelled_set(read_cases(file, labelled=True), clinical=clinical)


def labelled_set(read: CaseFile, *, clinical: bool) -> LabelledSet:
    sources: dict[object, int] = {}
    cases = []
    for position, case in enumerate(read.cases):
        enquiry, row = case.enquiry, case.row
        source = sources.setdefault(_source_id(row) or enquiry.grounds.sources, len(sources))
        reference, draft = enquiry.reference or row.where, enquiry.draft or ""
        text = CaseText(reference, enquiry.question, enquiry.grounds, draft, enquiry.customer)
        cases.append((CaseResult(position, str(case.label), source), text))
    return LabelledSet(read.name, tuple(cases), clinical)


def _source_id(row: Row) -> str | None:
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        return str(json.loads(row.get("meta") or "")["source_id"])
    return row.get("source_id")


def marks_file(database: Database) -> UserFile:
    """Each draft or rewrite whose verdict was marked, labelled as the lead says it should have been judged."""
    rows = []
    for record, mark in marked_cases(database):
        if record.erased_at:
            continue
        stage = mark.detail["stage"]
        written, judged = GateResult.from_json(record.result).audit[stage - 1 : stage + 1]
        label = "pass" if (judged.verdict == "pass") == mark.detail["right"] else "fail"
        context, transaction, history = record.grounds.to_dict().values()
        sources, turns = (json.dumps(listed, ensure_ascii=False) for listed in (context, history))
        case = [record.customer, record.question, sources, transaction, turns, written.output]
        rows.append([f"{record.id}-{stage}", *case, label, mark.person])
    if not rows:
        raise InputError("No verdict on a real case has been marked yet.")
    headings = [
        "id",
        "customer",
        "question",
        "context",
        "transaction",
        "history",
        "answer",
        "label",
        "marked_by",
    ]
    return UserFile("marked_verdicts.csv", write_sheet("csv", headings, rows))
