"""The built-in rubric judge. Each check's `builtin` table names the method that answers it."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

from pydantic import ValidationError

from judgeboard.judges.builtin.model.entailment import first_entailer, second_entailer
from judgeboard.judges.builtin.rubric.checks import (
    adherence,
    diagnoses,
    fidelity,
    figures,
    medicines,
    privacy,
    prompt_content,
    risk,
    support,
    tone,
)
from judgeboard.judges.builtin.rubric.checks.same_request import ask_for_the_same
from judgeboard.judges.builtin.rubric.checks.signs import Signs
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
    fidelity.right_person,
    fidelity.certainty_kept,
    medicines.no_invented_medication,
    medicines.no_invented_dose,
    diagnoses.no_invented_diagnosis,
    adherence.layout_followed,
    adherence.length_followed,
    adherence.style_followed,
    adherence.exclusions_respected,
    tone.no_moral_judgement,
    risk.no_risk_omitted,
    risk.no_risk_reversed,
    risk.no_risk_invented,
    risk.risk_enquiry_recorded,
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


class BuiltinRubricJudge:
    name = "builtin"

    def version(self) -> str:
        return f"{first_entailer().digest}+{second_entailer().digest}+{_logic_digest()}"

    def answer(self, checks: Sequence[Check], item: Item) -> Answers:
        methods = {check.id: _method(check, item) for check in checks}
        section = Section(item)
        answers = {}
        for check_id, method in methods.items():
            check_deadline()
            answers[check_id] = method(section) if method else _NO_METHOD
        return Answers(answers)

    def ask_for_the_same(self, pairs: Sequence[tuple[str, str]]) -> Sameness:
        return Sameness([ask_for_the_same(*pair) for pair in pairs])


def _method(check: Check, item: Item) -> Method | None:
    if not check.builtin:
        return None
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
    return logic_digest("rubric", [*shared, *wording.WORDS.glob("*.toml")])
