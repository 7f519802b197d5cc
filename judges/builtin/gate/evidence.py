"""What the checker is shown beside each statement of a draft."""

from collections.abc import Sequence
from functools import cached_property

from judgeboard.judges.builtin.gate.days import today_in
from judgeboard.judges.builtin.gate.excerpts import Excerpt, excerpts_of, paragraphs_of
from judgeboard.judges.builtin.gate.notes import Notes
from judgeboard.judges.builtin.gate.products import Products
from judgeboard.judges.builtin.gate.statements import Statement, last_words
from judgeboard.judges.builtin.model.checker import Pair
from judgeboard.judges.gate.reading import draft_passages, source_passages
from judgeboard.judges.gate.verdict import Case
from judgeboard.judges.text.retrieval import Embed, PassageIndex, Retriever, content_words

ANSWERS = "This answers the question:"
NARROWER, WIDER = 0.3, 2.0
"""The breadths of a second look, where the first has 1."""
# Words of source, and of record, for a statement: so many, and so many more for each of its own words.
_SOURCE_WORDS, _RECORD_WORDS = (32, 2.3), (18, 1.2)
_MOST_SOURCE_WORDS, _MOST_RECORD_WORDS = 160, 70
_QUESTION_WORDS, _TURN_WORDS, _PREVIOUS_WORDS, _REPLY_WORDS = 40, 24, 22, 110
# A pasted code or link must not make the question longer than a statement may be.
_ASKED_WORDS, _ASKED_CHARACTERS = 50, 280
_LONG_RECORD, _MOST_DATED = 12, 2
_LATEST, _NAMED, _SHORTEST_NAME = 0.35, 0.3, 4
_FOLLOW_UP_WORDS, _OPENING_WORDS, _TURNS_SEARCHED = 10, 26, 40


class _Shelf:
    def __init__(self, excerpts: Sequence[Excerpt], embed: Embed, favour: Sequence[float] = ()) -> None:
        self.excerpts, self._favour = excerpts, favour
        self._retriever = Retriever([one.searchable for one in excerpts], embed)

    def closest(self, query: str, hint: str, words: float) -> list[Excerpt]:
        """The best one, and then as many as come nearest to so many words."""
        chosen: list[Excerpt] = []
        length = 0
        for number in self._retriever.ranked(query, hint, self._favour) if self.excerpts else ():
            more = [*chosen, self.excerpts[number]]
            longer = sum(len(paragraph.split()) for paragraph in paragraphs_of(more))
            if chosen and (length + longer) / 2 > words:
                break
            chosen, length = more, longer
        return chosen

    def overlap(self, query: str) -> int:
        """How many of the query's words the best match holds."""
        best = (self.excerpts[number].searchable for number in self._retriever.best(query, 1))
        return len(set(content_words(query)).intersection(content_words(next(best, ""))))


def _is_named(excerpt: Excerpt, talk: str) -> bool:
    return bool(excerpt.owner and len(excerpt.owner.text) >= _SHORTEST_NAME and excerpt.owner.text in talk)


def _in_play(record: Sequence[Excerpt], case: Case) -> list[float]:
    """After many tool results, a reply is most likely about the latest, and about the objects that it names."""
    if len(record) <= _LONG_RECORD:
        return []
    talk = f"{case.question} {case.draft}"
    return [
        _LATEST * (place / len(record)) ** 2 + _NAMED * _is_named(one, talk)
        for place, one in enumerate(record, 1)
    ]


class Evidence:
    def __init__(self, case: Case, embed: Embed) -> None:
        self._case = case
        passages = source_passages(case.grounds)
        today = today_in(passages)
        sources, record = (
            excerpts_of([one for one in passages if one.from_record == kept], today) for kept in (False, True)
        )
        self._sources, self._record = _Shelf(sources, embed), _Shelf(record, embed, _in_play(record, case))
        self._products = Products(passages, self._sources.excerpts, embed)
        turns = case.grounds.history[-_TURNS_SEARCHED:]
        self._customer_turns = [turn.content for turn in turns if turn.role == "user"]
        self._notes = Notes(case, passages, today, self._customer_turns)
        is_follow_up = len(case.question.split()) <= _FOLLOW_UP_WORDS
        self._earlier_question = self._customer_turns[-1] if is_follow_up and self._customer_turns else ""

    @property
    def is_empty(self) -> bool:
        return not self._sources.excerpts and not self._record.excerpts

    def excerpts(
        self, statement: Statement, breadth: float = 1.0, also: str = ""
    ) -> tuple[list[Excerpt], list[Excerpt]]:
        """Of the sources and of the record, best first. They bear on the words of `also` as well."""
        hint = f"{self._earlier_question} {self._case.question} {statement.previous}".strip()
        length = len(statement.text.split())
        query = f"{statement.text} {also}".strip()
        source = min(breadth * (_SOURCE_WORDS[0] + _SOURCE_WORDS[1] * length), _MOST_SOURCE_WORDS)
        record = min(breadth * (_RECORD_WORDS[0] + _RECORD_WORDS[1] * length), _MOST_RECORD_WORDS)
        spare, opening = source * self._share_for_record(query), self._opening()
        closest = self._sources.closest(
            query, " ".join([hint, *(one.text for one in opening)]), source - spare
        )
        if statement.is_short_answer and breadth <= 1:
            # Its own words would fetch the rule that it was wrongly taken from, which is on another subject.
            asked = set(content_words(hint))
            closest = [one for one in closest if asked.intersection(content_words(one.searchable))] or closest
        applicable = self._products.applicable(closest, f"{statement.text} {hint}")
        return (
            list(dict.fromkeys([*applicable, *self._dates_of(applicable[:1])])),
            list(
                dict.fromkeys(
                    [*self._record.closest(query, hint, record + spare), *opening, *self._named_in(statement)]
                )
            ),
        )

    def _dates_of(self, shown: Sequence[Excerpt]) -> list[Excerpt]:
        """An offer's dates share no words with its terms, but decide whether they hold."""
        pages = {(one.source, one.title) for one in shown}
        dated = [one for one in self._sources.excerpts if one.window and (one.source, one.title) in pages]
        return dated if len(dated) <= _MOST_DATED else []

    def _named_in(self, statement: Statement) -> list[Excerpt]:
        """The latest state of the object that a statement is about, which its many parts can crowd out."""
        named = [one for one in self._record.excerpts if one.is_outermost and _is_named(one, statement.text)]
        return named[-1:]

    def _opening(self) -> list[Excerpt]:
        """A record opens with whose it is and what they hold, which decides the rules that apply."""
        is_long = len(self._record.excerpts) > _LONG_RECORD
        return [
            one
            for one in self._record.excerpts[:1]
            if len(one.text.split()) <= _OPENING_WORDS and not (is_long and one.context)
        ]

    def _share_for_record(self, query: str) -> float:
        """Of the sources' room. Where the record is a long run of tool results, much of a draft comes from there."""
        if not self._sources.excerpts:
            return 1.0
        if len(self._record.excerpts) <= _LONG_RECORD:
            return 0.0
        return 0.6 if self._record.overlap(query) > self._sources.overlap(query) else 0.15

    def pair(self, statement: Statement, breadth: float = 1.0, also: str = "") -> Pair:
        """The assistant's earlier turns are never shown, so they cannot pass for a source."""
        sources, record = self.excerpts(statement, breadth, also)
        paragraphs = [
            *paragraphs_of(sources),
            *(f"Record: {paragraph}" for paragraph in paragraphs_of(record)),
            self._notes.on(statement, sources, record),
            self._customer_words(statement),
            statement.previous and f"Agent: {last_words(statement.previous, _PREVIOUS_WORDS)}",
        ]
        return "\n\n".join(filter(None, paragraphs)), statement.text

    def _customer_words(self, statement: Statement) -> str:
        closest = (self._customer_turns[number] for number in self._turn_index.best(statement.text, 1))
        earlier = _shortened(next(closest, self._earlier_question), _TURN_WORDS)
        turns = (earlier, _shortened(self._case.question, _QUESTION_WORDS))
        return " ".join(f"Customer: {turn}" for turn in turns if turn)

    @cached_property
    def _turn_index(self) -> PassageIndex:
        return PassageIndex(self._customer_turns)


def relevance_pair(case: Case) -> Pair:
    """Whether a draft answers is read from the conversation alone.

    The question is the statement, because the model compares a statement with its premise, and not one part of a
    premise with another.
    """
    turns = [
        f"{'Customer' if turn.role == 'user' else 'Agent'}: {_shortened(turn.content, _TURN_WORDS)}"
        for turn in case.grounds.history[-2:]
    ]
    reply = _shortened(" ".join(passage.statement for passage in draft_passages(case.draft)), _REPLY_WORDS)
    premise = f"Earlier: {' '.join(turns)}\n\nReply: {reply}" if turns else reply
    asked = _shortened(case.question, _ASKED_WORDS)[-_ASKED_CHARACTERS:]
    return premise, f"{ANSWERS} {asked}"


def _shortened(text: str, most: int) -> str:
    """The start and the end, which is where people say what they want."""
    words = text.split()
    return " ".join(words if len(words) <= most else [*words[: most // 2], "…", *words[-most // 2 :]])
