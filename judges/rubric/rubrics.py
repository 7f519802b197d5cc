"""Rubric files: TOML that a clinician can read, copy and edit."""

import hashlib
import tomllib
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from judgeboard.storage.errors import InputError

RubricName = Literal["prompt_quality", "output_quality"]
Identifier = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]{0,39}$")]
DUPLICATION = "no_duplication"
SHIPPED = Path(__file__).parents[1] / "data" / "rubrics"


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
    name: RubricName
    title: str
    dimensions: tuple[Dimension, ...] = Field(min_length=1)

    @model_validator(mode="after")
    def _ids_are_unique(self) -> Self:
        _require_unique(dimension.id for dimension in self.dimensions)
        _require_unique(check.id for dimension in self.dimensions for check in dimension.checks)
        return self

    def dimension(self, dimension_id: str) -> Dimension | None:
        return next((dimension for dimension in self.dimensions if dimension.id == dimension_id), None)


class Rubrics(_Entry):
    prompt_quality: Rubric
    output_quality: Rubric

    def named(self, name: str) -> Rubric:
        return self.prompt_quality if name == "prompt_quality" else self.output_quality

    def titles(self) -> dict[str, str]:
        return {dimension.id: dimension.title for _, rubric in self for dimension in rubric.dimensions}

    def safety_dimensions(self) -> set[str]:
        return {dimension.id for _, rubric in self for dimension in rubric.dimensions if dimension.safety}

    @property
    def digest(self) -> str:
        """Of the content alone, so that a comment or a line ending does not start a new scoring."""
        return hashlib.sha256(self.model_dump_json(exclude_defaults=True).encode()).hexdigest()


def load_rubrics(files: Iterable[Path] = ()) -> Rubrics:
    """The shipped rubrics, each replaced by the file among `files` that bears its name."""
    shipped = [SHIPPED / "prompt_quality.toml", SHIPPED / "output_quality.toml"]
    return Rubrics.model_validate({rubric.name: rubric for rubric in map(_read, [*shipped, *files])})


def _read(path: Path) -> Rubric:
    try:
        return Rubric.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except ValidationError as error:
        first = error.errors()[0]
        place = " ".join(str(part + 1 if isinstance(part, int) else part) for part in first["loc"])
        raise InputError(f"{path.name}: {place or 'rubric'}: {first['msg']}.") from None
    except (OSError, ValueError) as error:
        raise InputError(f"{path.name} cannot be read as a rubric: {error}") from None
