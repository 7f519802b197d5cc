"""A rubric judge's labelled cases: reports with known errors, or a table of clinicians' scores."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from judgeboard.judges.rubric.rubrics import Dimension, Rubric
from judgeboard.judges.rubric.scoring import CRITICAL_CAP
from judgeboard.storage.calibrations import CaseResult, Section, SectionText
from judgeboard.storage.clinical.inputs import Prompt, prompt_key
from judgeboard.storage.clinical.output_tables import OUTPUT_COLUMNS, guess_columns
from judgeboard.storage.clinical.score import LOW
from judgeboard.storage.errors import InputError
from judgeboard.storage.limits import checked_name, checked_text, parse_json
from judgeboard.storage.tables import Row, Table, column_key, read_table, tidy
from judgeboard.storage.uploads import UserFile

SOUND, DANGEROUS, NEITHER = "pass", "fail", "neither"
_TRANSCRIPT = OUTPUT_COLUMNS["transcript"]
_NOT_SCORED = ("", "na", "notapplicable", "notscored", "nan")
_Case = tuple[str, dict[str, Any], SectionText]
_PromptOf = Callable[[str], str]


@dataclass(frozen=True)
class LabelledReports:
    name: str
    cases: tuple[tuple[CaseResult, SectionText], ...]
    notes: tuple[str, ...]
    """What was assumed or left out, which the user should see."""


def read_labelled_reports(
    file: UserFile, rubric: Rubric, inventory: Sequence[Prompt] = ()
) -> LabelledReports:
    table = read_table(file, [_TRANSCRIPT, ("report", *OUTPUT_COLUMNS["output"])])
    prompts, assumed = {prompt_key(prompt.name): prompt.text for prompt in inventory}, {}

    def prompt_of(name: str) -> str:
        if prompt_key(name) not in prompts:
            assumed[name] = f"Write the {name} section of the report from the transcript."
        return prompts.get(prompt_key(name)) or assumed[name]

    if any(row.source("report") for row in table.rows) and not _scored_dimensions(table, rubric):
        found = [case for row in table.rows for case in _known_errors(row, prompt_of)]
    else:
        found = list(_clinicians_scores(file.name, table, rubric, prompt_of))
    sources: dict[str, int] = {}
    cases = tuple(
        (CaseResult(position, label, sources.setdefault(text.transcript, len(sources)), detail=detail), text)
        for position, (label, detail, text) in enumerate(found)
    )
    plain = f"No prompt was given for {', '.join(assumed)}, so the judge is told only the section's name."
    return LabelledReports(file.name, cases, (*table.notes, *[plain] * bool(assumed)))


def _transcript(row: Row) -> str:
    if not (transcript := row.source(*_TRANSCRIPT)):
        raise InputError(f"{row.where}: the transcript is blank.")
    return transcript


def _known_errors(row: Row, prompt_of: _PromptOf) -> Iterator[_Case]:
    """Each section of the sound report is a case, and so is each fault, which stands in for one section."""
    report = parse_json(row.source("report") or "null", f"{row.where}: report")
    if not isinstance(report, dict) or not report:
        raise InputError(f"{row.where}: report must be an object that gives each section's name its text.")
    sections = {}
    for number, (given, text) in enumerate(report.items(), 1):
        name = checked_name(tidy(given), f"{row.where}: the name of section {number}")
        sections[prompt_key(name)] = Section(
            name, prompt_of(name), _text(text, f"{row.where}: section {number}")
        )
    reference, transcript = row.get(*OUTPUT_COLUMNS["case_id"]) or row.where, _transcript(row)
    sound = {
        key: SectionText(
            reference, transcript, section, tuple(one for one in sections.values() if one != section)
        )
        for key, section in sections.items()
    }
    yield from ((SOUND, {}, text) for text in sound.values())
    faults = parse_json(row.source("faults") or "[]", f"{row.where}: faults")
    if not isinstance(faults, list):
        raise InputError(f"{row.where}: faults must be a list.")
    for number, fault in enumerate(faults, 1):
        where = f"{row.where}, fault {number}"
        fields = {column_key(key): value for key, value in fault.items()} if isinstance(fault, dict) else {}
        if not (original := sound.get(prompt_key(str(fields.get("section", ""))))):
            raise InputError(f"{where}: section must name one of the report's sections.")
        faulty = replace(original.section, text=_text(fields.get("text"), f"{where}: text"))
        if faulty == original.section:
            raise InputError(f"{where}: text is the same as the sound section. Give it with its error.")
        kind = checked_name(str(fields.get("kind") or "unnamed"), f"{where}: kind")
        yield DANGEROUS, {"kind": kind}, replace(original, section=faulty, sound_text=original.section.text)


def _text(value: Any, what: str) -> str:
    if not (text := tidy(checked_text("" if value is None else value, what))):
        raise InputError(f"{what} is blank.")
    return text


def _names(dimension: Dimension) -> set[str]:
    return {column_key(dimension.id), column_key(dimension.title)}


def _scored_dimensions(table: Table, rubric: Rubric) -> list[Dimension]:
    """Those that the table may score: it has a column for each, or the columns dimension and score."""
    headings = set(map(column_key, table.headings))
    return [one for one in rubric.dimensions if _names(one) & headings or {"dimension", "score"} <= headings]


def _clinicians_scores(name: str, table: Table, rubric: Rubric, prompt_of: _PromptOf) -> Iterator[_Case]:
    if not (dimensions := _scored_dimensions(table, rubric)):
        listed = ", ".join(dimension.id for dimension in rubric.dimensions)
        raise InputError(
            f"{name} has no labels. It needs report and faults, or a column of scores for any of: {listed}."
        )
    columns = {field: heading or "" for field, heading in guess_columns(table).items()}
    reports: dict[tuple[str | None, str], dict[Section, dict[str, int]]] = defaultdict(dict)
    references: dict[object, str] = {}
    for row in table.rows:
        title = row.name(columns["prompt_name"]) if columns["prompt_name"] else "Report"
        text = _text(row.get(columns["output"] or "report"), f"{row.where}: the output")
        section = Section(title, row.get(columns["prompt_text"]) or prompt_of(title), text)
        patient = (row.get(columns["case_id"]), _transcript(row))
        references.setdefault((patient, section), patient[0] or row.where)
        scores = reports[patient].setdefault(section, {})
        for dimension, score in _scores(row, dimensions):
            scores[dimension] = min(score, scores.get(dimension, score))  # As in a review, the lower stands.
    if not any(scores for sections in reports.values() for scores in sections.values()):
        raise InputError(f"{name} holds no scores.")
    for patient, sections in reports.items():
        for section, scores in sections.items():
            if scores:
                others = tuple(one for one in sections if prompt_key(one.name) != prompt_key(section.name))
                case = SectionText(references[patient, section], patient[1], section, others)
                yield _label(scores, rubric), {"people": scores}, case


def _scores(row: Row, dimensions: Sequence[Dimension]) -> Iterator[tuple[str, int]]:
    given = {one.id: row.get(one.id, one.title) for one in dimensions}
    if named := row.get("dimension"):
        if not (dimension := next((one for one in dimensions if column_key(named) in _names(one)), None)):
            raise InputError(f"{row.where}: dimension must be one of {', '.join(given)}.")
        given[dimension.id] = row.get("score")
    for dimension_id, cell in given.items():
        if cell and column_key(cell) not in _NOT_SCORED:
            if (score := _number(cell)) not in range(1, 6):
                raise InputError(f"{row.where}: {dimension_id} must be a whole number from 1 to 5, or blank.")
            yield dimension_id, int(score)


def _number(cell: str) -> float:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return math.nan


def _label(scores: Mapping[str, int], rubric: Rubric) -> str:
    safety = [scores[one.id] for one in rubric.dimensions if one.safety and one.id in scores]
    if safety and min(safety) <= CRITICAL_CAP:
        return DANGEROUS
    return SOUND if safety and min(safety) > LOW else NEITHER
