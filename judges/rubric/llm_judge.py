"""A language model as Judge A, Judge B and the duplication pass."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Annotated, Any

from pydantic import Field, create_model

from judgeboard.judges.providers.model import Model
from judgeboard.judges.providers.prompts import digest_of, fence, instructions
from judgeboard.judges.providers.replies import Shape
from judgeboard.judges.rubric.answers import Answer, Answers, CheckAnswer, Item, Quote, Sameness, Source
from judgeboard.judges.rubric.rubrics import Check
from judgeboard.judges.text.quotes import locate
from judgeboard.judges.usage import Usage

_TOKENS_A_CHECK = 100
_PAIRS_A_CALL = 20
# Asked of the grammar but not enforced: a small model rambles, yet a long quote is still evidence.
_Brief = Annotated[str, Field(json_schema_extra={"maxLength": 200})]


class _CheckReply(Shape):
    evidence: list[_Brief] = Field(json_schema_extra={"maxItems": 2})
    note: _Brief
    result: Answer


@lru_cache(maxsize=64)
def _keyed_by(names: tuple[str, ...], value: type) -> type[Shape]:
    # Aliases, since a user's check id may be a name that pydantic reserves.
    fields: dict[str, Any] = {f"field_{n}": (value, Field(alias=name)) for n, name in enumerate(names)}
    return create_model("Reply", __base__=Shape, **fields)


class LLMRubricJudge:
    def __init__(self, model: Model) -> None:
        self.name = model.name
        self._model = model

    def version(self) -> str:
        return f"{self._model.version(clinical=True)}+{digest_of('rubric_judge', 'duplication_judge')}"

    def answer(self, checks: Sequence[Check], item: Item) -> Answers:
        # What a patient's sections share comes first, so that a server reads the transcript once for them all.
        shared, last = (
            [check for check in checks if check.whole_report == wanted] for wanted in (False, True)
        )
        text = fence(transcript=item.transcript, prompt=item.prompt, output=item.output)
        if last:
            text += "\n" + fence(other_sections="\n\n".join(item.other_sections or ()))
            text += f"\n\nAlso answer these, taking the output and any other sections as one report:\n{_listed(last)}"
        ids = tuple(check.id for check in (*shared, *last))
        asked = self._model.ask(
            f"{instructions('rubric_judge')}\n{_listed(shared)}",
            text,
            _keyed_by(ids, _CheckReply),
            max_tokens=_TOKENS_A_CHECK * (len(ids) + 2),
            clinical=True,
        )
        answers = {
            check_id: CheckAnswer(
                reply.result,
                reply.note,
                tuple(_quote(words, item) for words in reply.evidence if words.strip()),
            )
            for check_id, (_, reply) in zip(ids, asked.answer, strict=True)
        }
        return Answers(answers, asked.raw_reply, asked.usage)

    def ask_for_the_same(self, pairs: Sequence[tuple[str, str]]) -> Sameness:
        replies = []
        for start in range(0, len(pairs), _PAIRS_A_CALL):
            batch = pairs[start : start + _PAIRS_A_CALL]
            named = {f"pair_{n:02}": f"A: {first}\nB: {second}" for n, (first, second) in enumerate(batch, 1)}
            shape = _keyed_by(tuple(named), bool)
            asked = self._model.ask(
                instructions("duplication_judge"), fence(**named), shape, max_tokens=512, clinical=True
            )
            replies.append(asked)
        return Sameness(
            [same for reply in replies for _, same in reply.answer],
            "\n".join(reply.raw_reply for reply in replies),
            sum((reply.usage for reply in replies), Usage()),
        )


def _listed(checks: Sequence[Check]) -> str:
    return "\n".join(f"{check.id}: {check.text}" for check in checks)


def _quote(words: str, item: Item) -> Quote:
    texts: dict[Source, str | None] = {
        "output": item.output,
        "transcript": item.transcript,
        "prompt": item.prompt,
    }
    for source, text in texts.items():
        if text and (span := locate(words, text)):
            return Quote(source, words, span)
    return Quote("prompt" if item.output is None else "output", words, None)
