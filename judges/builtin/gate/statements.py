"""A draft as the statements that the checker reads, one at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from judgeboard.judges.builtin.gate.days import with_plain_dates
from judgeboard.judges.gate.reading import draft_passages
from judgeboard.judges.gate.verdict import Case
from judgeboard.judges.text.passages import Passage
from judgeboard.judges.text.quotes import Span

_SHORT_ANSWER, _SHORT_ITEM, _LIST_WORDS = 5, 7, 28
_LEAD_IN_WORDS, _QUESTION_WORDS = 20, 25


@dataclass(frozen=True)
class Statement:
    span: Span
    text: str
    """Its words, after any that it cannot be understood without."""
    previous: str
    """The sentence before it, which says what "it" and "that" mean."""
    is_short_answer: bool


def last_words(text: str, count: int) -> str:
    return " ".join(text.split()[-count:])


def statements_of(case: Case) -> list[Statement]:
    """Every word of the draft is in one, courtesies and questions too."""
    statements: list[Statement] = []
    previous, opening = "", True
    for run in _runs(draft_passages(case.draft)):
        first = run[0]
        text = with_plain_dates("; ".join(passage.statement for passage in run))
        lead_in = first.lead_in or (first.headings[-1] if first.headings and first.kind != "heading" else "")
        if previous.endswith((".", "!", "?")) and not case.draft[
            statements[-1].span[1] : first.span[0]
        ].strip(" *"):
            lead_in = ""  # It goes on from a sentence that was read with the lead-in.
        is_short = (
            opening and not lead_in and len(text.split()) <= _SHORT_ANSWER and bool(case.question.strip())
        )
        if lead_in:
            said = f"{last_words(lead_in, _LEAD_IN_WORDS).rstrip(':')}: {text}"
        elif is_short:
            # "Yes." and "In a branch." state nothing without their question.
            said = f"{last_words(case.question, _QUESTION_WORDS).rstrip('?.!')}? {text}"
        else:
            said = text
        statements.append(
            Statement((first.span[0], run[-1].span[1]), said, "" if lead_in else previous, is_short)
        )
        opening = opening and len(text.split()) <= _SHORT_ANSWER
        previous = text
    # A lead-in is read with what it introduces, and states nothing by itself.
    return [
        one
        for one, following in zip_longest(statements, statements[1:])
        if not (following and one.text.endswith(":") and following.text.startswith(one.text))
    ]


def _runs(passages: Sequence[Passage]) -> Iterator[list[Passage]]:
    """Short items of one list, and cells of one row, are read together: "Price: $120" means little alone."""
    run: list[Passage] = []
    for passage in passages:
        if run and not _continues(run, passage):
            yield run
            run = []
        run.append(passage)
    if run:
        yield run


def _continues(run: Sequence[Passage], passage: Passage) -> bool:
    last = run[-1]
    lengths = [len(one.text.split()) for one in (*run, passage)]
    same_list = (passage.kind, passage.lead_in, passage.headings) == (last.kind, last.lead_in, last.headings)
    together = passage.kind == "item" or (passage.kind == "cell" and passage.group == last.group)
    is_heading = passage.text.endswith(":")
    return (
        same_list
        and together
        and not is_heading
        and max(lengths) <= _SHORT_ITEM
        and sum(lengths) <= _LIST_WORDS
    )
