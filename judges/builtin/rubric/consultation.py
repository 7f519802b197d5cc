"""A transcript cut into exchanges, from which each statement gets a short premise."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, groupby, islice

from judgeboard.judges.builtin.rubric.glossary import with_generic_names
from judgeboard.judges.builtin.rubric.spoken_numbers import with_groups_in_digits
from judgeboard.judges.text.quotes import Span
from judgeboard.judges.text.retrieval import Embed, Retriever, content_words
from judgeboard.judges.text.transcripts import Utterance, read_transcript

PREMISE_WORDS = 110
_WORDS_A_PHRASE, _MOST_PHRASES = 12, 6
_TURN_WORDS, _EXCHANGE_WORDS, _FOLLOW_UP_WORDS = 28, 45, 18
_FEW_WORDS, _MOST_CONTENT = 25, 0.85
_PHRASE_BREAK = re.compile(r"[,;:()]\s|\.\s|\s(?:and|with|but|or)\s")
_LABELS = {"clinician": "Doctor: ", "patient": "Patient: ", "companion": "Relative: ", "unknown": ""}


@dataclass(frozen=True)
class Exchange:
    """A question with its answer, or a few sentences of a long turn."""

    said: tuple[Utterance, ...]

    @property
    def span(self) -> Span:
        return self.said[0].span[0], self.said[-1].span[1]

    @property
    def text(self) -> str:
        turns = groupby(self.said, key=lambda one: (one.speaker, one.role))
        spoken = (_LABELS[role] + " ".join(one.text for one in turn) for (_, role), turn in turns)
        return with_groups_in_digits(with_generic_names(" ".join(spoken)))


class Consultation:
    def __init__(self, transcript: str, embed: Embed) -> None:
        self.exchanges = list(_exchanges(read_transcript(transcript)))
        self.texts = [exchange.text for exchange in self.exchanges]
        self._sizes = [len(text.split()) for text in self.texts]
        self._retriever = Retriever(self.texts, embed)

    @cached_property
    def is_english(self) -> bool:
        """English speech is about half function words. Text with almost none cannot be read."""
        speech = " ".join(one.text for exchange in self.exchanges for one in exchange.said)
        words = len(speech.split())
        return words > 0 and (words < _FEW_WORDS or len(content_words(speech)) < _MOST_CONTENT * words)

    def evidence(self, statement: str, *, first: Sequence[int] = (), words: int = PREMISE_WORDS) -> list[int]:
        """The exchanges that bear on a statement, best first. Each phrase of a long one brings its own."""
        ranked = self._retriever.ranked(statement)
        best = list(islice(ranked, 1))
        phrases = [part for part in _PHRASE_BREAK.split(statement) if content_words(part)][:_MOST_PHRASES]
        for_phrases = [
            number
            for phrase in (phrases if len(phrases) > 1 else ())
            for number in islice(self._retriever.ranked(phrase, statement), 1)
        ]
        follow_up = [
            n + 1 for n in best if n + 1 < len(self.texts) and self._sizes[n + 1] <= _FOLLOW_UP_WORDS
        ]
        room = words + _WORDS_A_PHRASE * max(len(phrases) - 2, 0)
        return self._fitting(chain(best, first, for_phrases, islice(ranked, 1), follow_up, ranked), room)

    def around(self, number: int) -> list[int]:
        """An exchange with its neighbours, which say what "it" was and how the matter ended."""
        near = (number, number - 1, number + 1, number + 2, number - 2)
        return self._fitting((one for one in near if 0 <= one < len(self.texts)), PREMISE_WORDS - 20)

    def premise(self, numbers: Iterable[int]) -> str:
        return "\n\n".join(self.texts[number] for number in sorted(numbers))

    def _fitting(self, numbers: Iterable[int], room: int) -> list[int]:
        """Numbers are taken until the room is used up, so the last one may overrun it."""
        chosen: list[int] = []
        for number in numbers:
            if number not in chosen:
                if chosen and self._sizes[number] > 2 * room:
                    break
                chosen.append(number)
                room -= self._sizes[number]
        return chosen


def _exchanges(utterances: Sequence[Utterance]) -> Iterator[Exchange]:
    said: list[Utterance] = []
    for utterance in utterances:
        if said and _opens_an_exchange(utterance, said):
            yield Exchange(tuple(said))
            said = []
        said.append(utterance)
    if said:
        yield Exchange(tuple(said))


def _opens_an_exchange(utterance: Utterance, said: Sequence[Utterance]) -> bool:
    last, words = said[-1], sum(len(one.text.split()) for one in said)
    if utterance.role == "clinician":
        return last.role != "clinician" or words >= _TURN_WORDS
    if last.role == "clinician":
        return False
    if utterance.role == "unknown" and words < 2 * _EXCHANGE_WORDS:
        if last.text.endswith("?"):
            return False
        if utterance.text.endswith("?"):
            return True
    return words >= _EXCHANGE_WORDS
