"""The things that a report must record, and the premise on which the checker looks for one in a report."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal

from judgeboard.judges.builtin.rubric.glossary import clinical_data
from judgeboard.judges.text.retrieval import Embed

Kind = Literal["risk", "allergy", "action", "denial"]
_CLOSEST_STATEMENTS = 4


@dataclass(frozen=True, eq=False)
class Disclosure:
    """An entry of clinical/disclosures.toml."""

    kind: Kind
    topic: str
    name: str
    claim: str
    noted_as: Sequence[str]
    may_be: str = ""
    recent: str = ""

    def closeness(self, texts: Sequence[str], embed: Embed) -> list[float]:
        """How near each text is in meaning to the claim, or to a usual way of noting it."""
        if not texts:
            return []
        return list((embed(texts) @ embed([self.claim, *self.noted_as]).T).max(axis=1).tolist())

    def closest(self, statements: Sequence[str], embed: Embed) -> list[str]:
        closeness = self.closeness(statements, embed)
        numbers = sorted(range(len(statements)), key=closeness.__getitem__)[-_CLOSEST_STATEMENTS:]
        return [statements[number] for number in sorted(numbers)]

    def report_premise(self, statements: Sequence[str], embed: Embed) -> str:
        return as_report(self.closest(statements, embed))


def as_report(statements: Sequence[str]) -> str:
    return "Report: " + " ".join(f"{statement.rstrip('.')}." for statement in statements)


@cache
def disclosures() -> dict[str, Disclosure]:
    return {name: Disclosure(**entry) for name, entry in clinical_data("disclosures").items()}
