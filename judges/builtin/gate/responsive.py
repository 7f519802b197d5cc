"""Whether a draft takes up the customer's question at all."""

from collections.abc import Sequence

from judgeboard.judges.builtin.gate.courtesy import is_courtesy
from judgeboard.judges.builtin.gate.figure_mentions import Mention
from judgeboard.judges.builtin.gate.parts import Part
from judgeboard.judges.builtin.gate.questions import statement_asked
from judgeboard.judges.builtin.gate.source import Source
from judgeboard.judges.builtin.gate.topics import gives_kind_of_answer, topic_words
from judgeboard.judges.builtin.model.entailment import infer, infer_closely
from judgeboard.judges.gate.verdict import Case
from judgeboard.judges.text.figures import read_figures
from judgeboard.judges.text.patterns import any_of

# An answer hardly ever entails its question, but an unrelated one scores lower still.
_RELATED, _FAINTLY_RELATED = 0.05, 0.003
# Words that reason about the customer's own case, as a recited passage does not.
_TAILORED = any_of(r"^(?:it|this|that)\b", r", so \w", r"\b(?:because|yours)\b")
_LONGEST_QUESTION = 600


def is_responsive(
    case: Case, parts: Sequence[Part], mentions: Sequence[Mention], source: Source, *, passed: bool
) -> bool:
    """A draft that failed is not worth the model's time: its rewrite will be read in its turn."""
    if not case.question.strip():
        return True
    texts = [(part.role, case.draft[slice(*part.span)]) for part in parts]
    if any(role == "question" and not is_courtesy(text, "") for role, text in texts):
        return True
    if {"unknown", "claim"} <= {role for role, _ in texts}:  # It says what is known, and where that ends.
        return True
    if any(role in {"yes", "no"} for role, _ in texts) and statement_asked(case.question):
        return True
    sentences = dict.fromkeys(part.sentence for part in parts if part.role == "claim")
    answer = " ".join(case.draft[slice(*sentence)] for sentence in sentences)
    if not answer or gives_kind_of_answer(case.question, answer) is False:
        return False
    corrects_customer = any(one.standing == "denied" for one in mentions) and read_figures(case.question)
    if corrects_customer:
        return True
    asked = topic_words(case.question)
    if (
        not passed
        or not asked
        or asked & topic_words(answer)
        or _draws_on_passage_asked_about(asked, answer, source)
    ):
        return True
    return bool(_TAILORED.search(answer)) or _seems_related(case.question, answer)


def _seems_related(question: str, answer: str) -> bool:
    """The benefit of the doubt goes to the answer, since either model alone misses many paraphrases."""
    pair = (answer, f"This is about: {question[-_LONGEST_QUESTION:]}")
    return infer(*pair).entailed >= _RELATED or infer_closely(*pair).entailed >= _FAINTLY_RELATED


def _draws_on_passage_asked_about(asked: set[str], answer: str, source: Source) -> bool:
    return any(asked & topic_words(passage.text) for passage in source.ranked(answer, limit=1))
