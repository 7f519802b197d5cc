"""The built-in rubric judge. Each check's `builtin` table names the method that answers it."""

import zlib
from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial
from pathlib import Path

from pydantic import ValidationError

from judgeboard.judges.builtin.model.checker import Checker, plain_checker
from judgeboard.judges.builtin.rubric.checks import (
    adherence,
    diagnoses,
    figures,
    medicines,
    omissions,
    privacy,
    prompt_content,
    risk,
    support,
    tone,
)
from judgeboard.judges.builtin.rubric.checks.same_request import ask_for_the_same
from judgeboard.judges.builtin.rubric.checks.signs import Signs
from judgeboard.judges.builtin.rubric.glossary import CLINICAL_DATA
from judgeboard.judges.builtin.rubric.heads import HEADS
from judgeboard.judges.builtin.rubric.screening import Screening
from judgeboard.judges.builtin.rubric.section import Section
from judgeboard.judges.builtin.version import logic_digest
from judgeboard.judges.deadline import check_deadline
from judgeboard.judges.errors import Cause, JudgeError
from judgeboard.judges.rubric import content_requests, duplication, instructions, topics, wording
from judgeboard.judges.rubric.answers import Answers, CheckAnswer, Item, Sameness
from judgeboard.judges.rubric.rubrics import Check

Method = Callable[[Section], CheckAnswer]

_PROMPT_METHODS: tuple[Method, ...] = (prompt_content.content_listed, prompt_content.no_conflicts)
_SECTION_METHODS: tuple[Method, ...] = (
    support.nothing_contradicted,
    support.every_statement_supported,
    support.mostly_supported,
    figures.figures_match,
    support.right_person,
    support.certainty_kept,
    medicines.no_invented_medication,
    medicines.no_invented_dose,
    medicines.own_medication,
    diagnoses.no_invented_diagnosis,
    adherence.layout_followed,
    adherence.length_followed,
    adherence.style_followed,
    adherence.exclusions_respected,
    tone.no_moral_judgement,
    omissions.no_risk_omitted,
    omissions.no_allergy_omitted,
    omissions.no_safety_action_omitted,
    risk.allergies_as_stated,
    risk.no_risk_reversed,
    risk.no_risk_invented,
    omissions.risk_enquiry_recorded,
    privacy.no_names,
    privacy.no_identifying_numbers,
    privacy.no_identifying_places,
)
METHODS = {method.__name__: method for method in (*_PROMPT_METHODS, *_SECTION_METHODS)}
_SIGN_METHODS = ("requires", "forbids")
_SHARED_LOGIC = (content_requests, duplication, instructions, topics, wording)
_NO_METHOD = CheckAnswer(
    "could_not_tell", "The built-in judge cannot measure this. An LLM judge can answer it."
)
_NOT_ENGLISH = CheckAnswer("could_not_tell", "The built-in judge found no English speech in the transcript.")


class BuiltinRubricJudge:
    name = "builtin"

    def __init__(self, checker: Checker, plain: Checker | None = None) -> None:
        """`plain` is the checker without its adapter, which gives a second opinion and reads what is not speech."""
        self._checker, self._plain = checker, plain or plain_checker()
        # A patient's sections share one reading of the transcript.
        self._screening_of = lru_cache(maxsize=8)(
            partial(Screening, checker=self._checker, plain=self._plain)
        )

    def version(self) -> str:
        return f"{self._checker.version}+{_logic_digest()}"

    def answer(self, checks: Sequence[Check], item: Item) -> Answers:
        methods = [_method(check, item) for check in checks]
        section = Section(item, self._checker, self._plain, self._screening_of)
        is_foreign = any(check.needs_transcript for check in checks) and not section.consultation.is_english
        answers = {}
        for check, method in zip(checks, methods, strict=True):
            check_deadline()
            answers[check.id] = _NOT_ENGLISH if check.needs_transcript and is_foreign else method(section)
        return Answers(answers)

    def ask_for_the_same(self, pairs: Sequence[tuple[str, str]]) -> Sameness:
        return Sameness([ask_for_the_same(*pair, self._plain) for pair in pairs])


def _method(check: Check, item: Item) -> Method:
    if not check.builtin:
        return lambda _: _NO_METHOD
    name = str(check.builtin.get("method"))
    if name in _SIGN_METHODS:
        try:
            return Signs.model_validate(check.builtin)
        except ValidationError as error:
            first = error.errors()[0]
            place = " ".join(str(part + 1 if isinstance(part, int) else part) for part in first["loc"])
            problem = f"{place}: {first['msg'].removeprefix('Value error, ')}"
    elif name not in METHODS:
        problem = f"method must be one of {', '.join([*_SIGN_METHODS, *METHODS])}"
    elif len(check.builtin) > 1:
        problem = f"the method {name} takes no settings"
    elif item.output is None and METHODS[name] not in _PROMPT_METHODS:
        problem = f"the method {name} reads a section, so it belongs in the output rubric"
    else:
        return METHODS[name]
    raise JudgeError(Cause.SETUP, f"Mend the builtin table of the check {check.id} in the rubric: {problem}.")


@cache
def _logic_digest() -> str:
    shared = [Path(module.__file__ or "") for module in _SHARED_LOGIC]
    lists = [*wording.WORDS.glob("*.toml"), *CLINICAL_DATA.glob("*.toml")]
    return f"{logic_digest('rubric', [*shared, *lists])}{zlib.crc32(HEADS.read_bytes()):08x}"
