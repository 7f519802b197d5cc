"""What the checker learns from."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

Label = Literal["supported", "unstated", "contradicted", "unsupported"]
"""`unsupported` is either of the two before it, where nobody has said which."""


class Lesson(NamedTuple):
    """A premise and a statement, written exactly as a judge would put them to the checker."""

    premise: str
    statement: str
    label: Label


Unit = Sequence[Lesson]
"""Lessons on one source. They are learnt together, so that what sets sound from faulty stands out."""
