"""One report section with its sources. What several checks need is worked out once, when first asked for."""

from collections.abc import Sequence
from functools import cached_property, lru_cache

from judgeboard.judges.builtin.rubric.dialogue import Utterance, read_dialogue
from judgeboard.judges.builtin.rubric.faults import Fault, quote
from judgeboard.judges.builtin.rubric.statement_support import StatementSupport, support_in_transcript
from judgeboard.judges.builtin.rubric.statements import factual_statements
from judgeboard.judges.rubric.answers import Item
from judgeboard.judges.rubric.wording import find, word_file
from judgeboard.judges.text.quotes import Span
from judgeboard.judges.text.retrieval import PassageIndex

SUPPORTED = 0.5


class Section:
    def __init__(self, item: Item) -> None:
        self.prompt = item.prompt
        self.is_prompt_alone = item.output is None
        self.text = item.output or ""
        self.transcript = item.transcript or ""
        self.report = (self.text, *(item.other_sections or ()))

    @cached_property
    def statements(self) -> list[Span]:
        return factual_statements(self.text)

    @cached_property
    def support(self) -> list[StatementSupport]:
        return support_in_transcript(self.text, self.transcript, self.statements)

    def bears_out(self, span: Span) -> bool:
        """Whether the transcript supports every statement that touches `span`."""
        checked = self._check(span)
        return bool(checked) and all(one.support >= SUPPORTED for one in checked)

    def only_denied(self, written: Span, spoken: Sequence[Span]) -> list[Fault]:
        """A fault if the section asserts something that comes up in the transcript only to be denied."""
        mentions = [
            (said, said.stances((start - said.span[0], end - said.span[0])))
            for start, end in spoken
            for said in read_dialogue(self.transcript)
            if said.span[0] <= start < said.span[1]
        ]
        if not mentions or any(stances != {"denied"} for _, stances in mentions):
            return []
        # "Any trouble with your asthma?" "No." denies the trouble, not the asthma.
        if not any(one.contradicted and one.support < SUPPORTED for one in self._check(written)):
            return []
        here = quote("output", self.text, written)
        there = quote("transcript", self.transcript, mentions[0][0].exchange)
        return [Fault(f"The transcript mentions {here.text} only to deny it.", (here, there))]

    def _check(self, span: Span) -> list[StatementSupport]:
        touching = [one for one in self.statements if one[0] < span[1] and span[0] < one[1]]
        return support_in_transcript(self.text, self.transcript, touching)

    def passages(self, words: str, limit: int) -> list[str]:
        """The closest sentences, each with enough around it to be understood."""
        forms = [verb for verb in word_file("synonyms")["verbs"] if find(verb, words)]
        return [
            self.transcript[slice(*said.passage)] for said in self.closest(" ".join([words, *forms]), limit)
        ]

    def closest(self, words: str, limit: int = 1) -> list[Utterance]:
        """The sentences of the transcript that share most with `words`, best first."""
        dialogue = read_dialogue(self.transcript)
        return [dialogue[number] for number in _index(self.transcript).best(words, limit)]


@lru_cache(maxsize=8)
def _index(transcript: str) -> PassageIndex:
    return PassageIndex([said.text for said in read_dialogue(transcript)])
