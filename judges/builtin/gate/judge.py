"""The built-in judge of support drafts: each statement is put to the checker, beside its evidence."""

import hashlib
from collections.abc import Sequence
from functools import cache

from judgeboard.judges.builtin.gate.evidence import NARROWER, WIDER, Evidence, relevance_pair
from judgeboard.judges.builtin.gate.excerpts import Excerpt, paragraphs_of
from judgeboard.judges.builtin.gate.statements import Statement, statements_of
from judgeboard.judges.builtin.model.checker import Checker, Reading
from judgeboard.judges.builtin.version import logic_digest
from judgeboard.judges.errors import Cause, JudgeError
from judgeboard.judges.gate.verdict import DEFAULT_THRESHOLD, Case, Evaluation, Finding

_SURE = 0.65
# Half of the lessons on relevance are beside the point, and far fewer real drafts are.
_LEAST_RELEVANCE = 0.08
_CANDIDATES, _PLAIN_CONFLICT = 2, 0.8


class BuiltinJudge:
    def __init__(
        self,
        checker: Checker,
        threshold: float = DEFAULT_THRESHOLD,
        name: str = "builtin",
        plain: Checker | None = None,
    ) -> None:
        """`plain` is the checker without its adapter, which is the better at naming the passage that a faulty
        statement contradicts. Without it the verdicts are the same, and come sooner, but name no passage.
        """
        self.name, self.threshold, self.checker, self._plain = name, threshold, checker, plain

    @property
    def version(self) -> str:
        """Covers the base models' revisions, the adapter and the logic."""
        return hashlib.sha256(f"{_logic()} {self.checker.version}".encode()).hexdigest()[:12]

    def prepare(self) -> None:
        self.checker.prepare()

    def evaluate(self, case: Case) -> Evaluation:
        evidence, statements = Evidence(case, self.checker.embed), statements_of(case)
        if evidence.is_empty or not statements:
            raise JudgeError(Cause.BAD_INPUT, f"The {'source' if statements else 'draft'} has no words.")
        readings = self.read(statements, evidence)
        findings = tuple(
            self._finding(case, statement, evidence)
            for statement, reading in zip(statements, readings, strict=True)
            if reading.supported < self.threshold
        )
        reason = " ".join(dict.fromkeys(one.reason for one in findings)) or "The source supports every claim."
        return Evaluation(
            self.name,
            "fail" if findings else "pass",
            min(reading.supported for reading in readings),
            reason,
            findings,
            responsive=self._answers(case),
            threshold=self.threshold,
        )

    def read(self, statements: Sequence[Statement], evidence: Evidence) -> list[Reading]:
        """A statement in doubt is read again. Figures and rules nearby can hide its support, so it is first shown the
        closest excerpt alone. Its evidence may also not have been among the closest, so it is then shown more.
        """
        readings = self.checker.read([evidence.pair(one) for one in statements])
        for breadth in (NARROWER, WIDER):
            doubted = [
                number
                for number, reading in enumerate(readings)
                # Alone, a rule would be shown without the exception that contradicted it.
                if reading.supported < _SURE and (breadth > 1 or reading.unstated > reading.contradicted)
            ]
            again = self.checker.read([evidence.pair(statements[number], breadth) for number in doubted])
            for number, reading in zip(doubted, again, strict=True):
                readings[number] = reading
        return readings

    def _answers(self, case: Case) -> bool:
        return (
            not case.question.strip()
            or self.checker.read([relevance_pair(case)])[0].supported >= _LEAST_RELEVANCE
        )

    def _finding(self, case: Case, statement: Statement, evidence: Evidence) -> Finding:
        quote = case.draft[slice(*statement.span)]
        said = quote.rstrip(".!")
        against = self._conflicting(statement, evidence)
        if against is None:
            return Finding("unsupported", quote, statement.span, f"The source does not support “{said}”.")
        passage = case.grounds.text[slice(*against.span)]
        reason = f"“{said}” conflicts with the source: “{' '.join(passage.split()).rstrip('.')}”."
        return Finding("contradicted", quote, statement.span, reason, passage, against.span)

    def _conflicting(self, statement: Statement, evidence: Evidence) -> Excerpt | None:
        """Of the closest excerpts, the one that most plainly contradicts the statement by itself."""
        if not self._plain:
            return None
        closest = [one for shelf in evidence.excerpts(statement) for one in shelf[:_CANDIDATES]]
        alone = self._plain.read([(paragraphs_of([one])[0], statement.text) for one in closest])
        chances = {one: reading.contradicted for one, reading in zip(closest, alone, strict=True)}
        return max(
            (one for one in closest if chances[one] > _PLAIN_CONFLICT), key=chances.__getitem__, default=None
        )


@cache
def _logic() -> str:
    return logic_digest("gate")
