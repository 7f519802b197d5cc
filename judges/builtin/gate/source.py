"""A source as passages that the entailment model can read."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from judgeboard.judges.builtin.gate.questions import as_statement
from judgeboard.judges.builtin.gate.wording import as_sentence
from judgeboard.judges.gate.verdict import split_context
from judgeboard.judges.text.quotes import Span
from judgeboard.judges.text.retrieval import PassageIndex, content_words
from judgeboard.judges.text.sentences import split_sentences

_PREMISE_WORDS = 210
_RECORD_WORDS = 90
_EXCERPT_PASSAGES = 3
_FIELD = re.compile(r"""[ \t"{*-]*([A-Za-z][\w -]{0,30})"?[:=][ \t]*"?(\S.{0,300}?)["},]*[ \t\r]*""")
# The model was trained on prose, and reads these fields best as one sentence.
_FIELD_WORDS = {
    "merchant": "The customer's transaction: {}",
    "amount": "{}",
    "date": "{}",
    "status": "Its status is: {}",
}
_YES_OR_NO = re.compile(r"(yes|no)\W*", re.I)
REFERS_BACK = re.compile(
    r"(?:(?:after|above|below|before) )?(?:this|that|these|those|it|they|otherwise|doing so)\b", re.I
)


@dataclass(frozen=True)
class Passage:
    span: Span
    text: str
    """In the words given to the model."""
    from_record: bool = False

    @property
    def words(self) -> int:
        return len(self.text.split())


class Source:
    def __init__(self, context: str) -> None:
        policy, record = split_context(context)
        self.context = context
        self.record = list(_record_passages(record, len(context) - len(record)))
        self.passages = [*_prose_passages(policy), *self.record]
        self.index = PassageIndex([passage.text for passage in self.passages])
        self.record_text = premise(self.record)
        self.has_short_record = sum(passage.words for passage in self.record) <= _RECORD_WORDS
        self._is_short = sum(passage.words for passage in self.passages) <= _PREMISE_WORDS

    def quote(self, passage: Passage) -> str:
        return self.context[slice(*passage.span)]

    def passage_at(self, position: int) -> Passage:
        return self.passages[max(bisect_right(self.passages, position, key=lambda one: one.span[0]) - 1, 0)]

    def after(self, passage: Passage, limit: int) -> list[Passage]:
        start = bisect_right(self.passages, passage.span, key=lambda one: one.span)
        return self.passages[start : start + limit]

    def ranked(self, text: str, hint: str = "", limit: int = 5) -> list[Passage]:
        """The passages closest to the text. The hint says what a text such as "It takes a week" is about."""
        return [self.passages[number] for number in self.index.best(text, limit, hint)]

    def record_on(self, passage: Passage) -> list[Passage]:
        """All of a short record. Of a long one, the first few fields that share a word with the passage."""
        if self.has_short_record:
            return self.record
        words = set(content_words(passage.text))
        return [field for field in self.record if words.intersection(content_words(field.text))][
            :_EXCERPT_PASSAGES
        ]

    def excerpt(self, claim: str, hint: str) -> list[Passage]:
        """The few passages that between them hold the claim's words. A short record comes whole or not at all."""
        lacking = set(content_words(claim))
        chosen: list[Passage] = []
        for number in islice(self.index.covering(claim, hint), _EXCERPT_PASSAGES):
            words = set(content_words(self.passages[number].text))
            if chosen and lacking.isdisjoint(words):
                break
            chosen.append(self.passages[number])
            lacking -= words
        with_record = self.has_short_record and any(passage.from_record for passage in chosen)
        return list(dict.fromkeys([*chosen, *(self.record if with_record else ())]))

    def evidence(self, claim: str, hint: str) -> list[Passage]:
        """All of a short source. Of a long one, the record and the passages that bear most on the claim."""
        if self._is_short:
            return self.passages
        chosen = set(self.record if self.has_short_record else ())
        for rank, number in enumerate(self.index.covering(claim, hint)):
            refers_back = number > 0 and REFERS_BACK.match(self.passages[number].text)
            more = chosen | set(self.passages[number - 1 if refers_back else number : number + 1])
            if rank and sum(passage.words for passage in more) > _PREMISE_WORDS:
                break
            chosen = more
        return list(chosen) or self.passages[:1]


def premise(passages: Iterable[Passage]) -> str:
    text = ""
    for passage in sorted(passages, key=lambda passage: passage.span):
        continues = passage.from_record and not passage.text.startswith(("The ", "Its "))
        text = f"{text.removesuffix('.')}, {passage.text}" if continues else f"{text} {passage.text}"
    return text.strip()


def _prose_passages(text: str) -> list[Passage]:
    passages: list[Passage] = []
    for start, end in split_sentences(text):
        answer = _YES_OR_NO.fullmatch(text, start, end)
        if answer and passages and passages[-1].text.endswith("?"):
            statement = as_statement(passages[-1].text, negated=answer[1].lower() == "no")
            if statement:
                passages[-1] = Passage((passages[-1].span[0], end), as_sentence(statement))
                continue
        passages.append(Passage((start, end), as_sentence(text[start:end])))
    return passages


def _record_passages(record: str, offset: int) -> Iterator[Passage]:
    after_merchant = False
    for line in re.finditer(r"[^\n]+", record):
        start = offset + line.start()
        if field := _FIELD.fullmatch(line[0]):
            name = field[1].strip().replace("_", " ").lower()
            known = name in _FIELD_WORDS and (after_merchant or name not in {"amount", "date"})
            after_merchant = known and name != "status"
            words = _FIELD_WORDS[name].format(field[2]) if known else f"The {name} is {field[2]}"
            yield Passage((start, offset + line.end()), as_sentence(words), from_record=True)
        else:
            for first, last in split_sentences(line[0]):
                yield Passage(
                    (start + first, start + last), as_sentence(f"The record: {line[0][first:last]}"), True
                )
