"""Rubric files: TOML that a clinician can read, copy and edit."""

import hashlib
import tomllib
from collections import Counter
from collections.abc import Generator, Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from judgeboard.storage.errors import InputError
from judgeboard.storage.uploads import UserFile

Subject = Literal["prompt", "output"]
Identifier = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]{0,39}$")]
DUPLICATION = "no_duplication"
SHIPPED = Path(__file__).parents[1] / "data" / "rubrics"
_SHIPPED_SUBJECTS: dict[str, Subject] = {"prompt_quality": "prompt", "output_quality": "output"}


class _Entry(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


def _require_unique(ids: Iterable[str]) -> None:
    if repeated := [name for name, count in Counter(ids).items() if count > 1]:
        raise ValueError(f"the id {repeated[0]} is used twice")


class Check(_Entry):
    id: Identifier
    text: str = Field(min_length=1)
    """A statement that is true of a sound prompt or output."""
    fix: str = ""
    critical: bool = False
    needs_transcript: bool = False
    whole_report: bool = False
    """Answered from all of the patient's sections together, as an omitted risk is."""
    builtin: dict[str, Any] = Field(default_factory=dict)
    """How the built-in judge answers it. Without this, that judge cannot tell."""


class Dimension(_Entry):
    id: Identifier
    title: str
    description: str = ""
    safety: bool = False
    checks: tuple[Check, ...] = Field(min_length=1)


class Rubric(_Entry):
    name: Identifier
    title: str
    dimensions: tuple[Dimension, ...] = Field(min_length=1)
    judges: Subject | None = None
    """What a user's own rubric is applied to. A shipped rubric's name says that."""

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        _require_unique(dimension.id for dimension in self.dimensions)
        _require_unique(check.id for check in self.checks)
        if shipped := _SHIPPED_SUBJECTS.get(self.name):
            if self.judges not in (None, shipped):
                raise ValueError(f"{self.name} always judges the {shipped}")
            return self
        if not self.judges:
            raise ValueError(
                'a rubric of your own needs judges = "output" or judges = "prompt". '
                f"To replace a shipped one, name it {' or '.join(_SHIPPED_SUBJECTS)}"
            )
        if self.subject == "prompt" and any(one.needs_transcript or one.whole_report for one in self.checks):
            raise ValueError("a prompt is judged alone, so its checks cannot need a transcript or a report")
        if self.dimension(DUPLICATION):
            raise ValueError(f"the id {DUPLICATION} is kept for the pass that compares prompts")
        return self

    @property
    def subject(self) -> Subject:
        return self.judges or _SHIPPED_SUBJECTS[self.name]

    @property
    def checks(self) -> list[Check]:
        return [check for dimension in self.dimensions for check in dimension.checks]

    def dimension(self, dimension_id: str) -> Dimension | None:
        return next((dimension for dimension in self.dimensions if dimension.id == dimension_id), None)


class Rubrics(_Entry):
    """What a run is scored against: the two shipped rubrics or edited copies, and any of the user's own."""

    prompt_quality: Rubric
    output_quality: Rubric
    own: tuple[Rubric, ...] = ()

    @model_validator(mode="after")
    def _own_ids_are_new(self) -> Self:
        _require_unique(name for name, _ in self)
        taken = {dimension.id for rubric in self._shipped for dimension in rubric.dimensions}
        _require_unique([*taken, *(dimension.id for rubric in self.own for dimension in rubric.dimensions)])
        for kind in _SHIPPED_SUBJECTS.values():
            _require_unique(check.id for check in self.for_kind(kind).checks)
        return self

    @property
    def _shipped(self) -> tuple[Rubric, Rubric]:
        return self.prompt_quality, self.output_quality

    def __iter__(self) -> Generator[tuple[str, Rubric], None, None]:
        return ((rubric.name, rubric) for rubric in (*self._shipped, *self.own))

    def in_order(self) -> list[Rubric]:
        """As people read them: those for outputs first."""
        return sorted((rubric for _, rubric in self), key=lambda rubric: rubric.subject != "output")

    def named(self, name: str) -> Rubric:
        return dict(self)[name]

    def for_kind(self, kind: str) -> Rubric:
        """Every dimension for this kind of item as one rubric, so that the judge reads each text once."""
        shipped = self.output_quality if kind == "output" else self.prompt_quality
        added = [one for rubric in self.own if rubric.subject == shipped.subject for one in rubric.dimensions]
        return shipped.model_copy(update={"dimensions": (*shipped.dimensions, *added)}) if added else shipped

    def titles(self) -> dict[str, str]:
        return {dimension.id: dimension.title for _, rubric in self for dimension in rubric.dimensions}

    def safety_dimensions(self) -> set[str]:
        return {dimension.id for _, rubric in self for dimension in rubric.dimensions if dimension.safety}

    @property
    def digest(self) -> str:
        """Of the content alone, so that a comment or a line ending does not start a new scoring."""
        return hashlib.sha256(self.model_dump_json(exclude_defaults=True).encode()).hexdigest()


def load_rubrics(files: Iterable[Path | UserFile] = ()) -> Rubrics:
    """The shipped rubrics with `files`. A file that bears a shipped name replaces that rubric."""
    given = [_read(file) for file in files]
    if repeated := [name for name, count in Counter(one.name for one in given).items() if count > 1]:
        raise InputError(f"Two rubric files are both named {repeated[0]}. Give each its own name.")
    named = {rubric.name: rubric for rubric in given}
    shipped = {
        name: named.pop(name) if name in named else _read(SHIPPED / f"{name}.toml")
        for name in _SHIPPED_SUBJECTS
    }
    try:
        return Rubrics.model_validate({**shipped, "own": [named[name] for name in sorted(named)]})
    except ValidationError as error:
        raise InputError(f"Among the rubrics, {_fault(error)}. Choose another id in yours.") from None


def _read(file: Path | UserFile) -> Rubric:
    content = (UserFile.read(file) if isinstance(file, Path) else file).content
    try:
        return Rubric.model_validate(tomllib.loads(content.decode("utf-8-sig")))
    except ValidationError as error:
        place = " ".join(
            str(part + 1 if isinstance(part, int) else part) for part in error.errors()[0]["loc"]
        )
        raise InputError(f"{file.name}: {place or 'rubric'}: {_fault(error)}.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file.name} cannot be read as a rubric: {error}") from None


def _fault(error: ValidationError) -> str:
    return error.errors()[0]["msg"].removeprefix("Value error, ")
