"""A transcript as sentences with their speakers, each question tied to its reply."""

from dataclasses import dataclass
from functools import lru_cache

from judgeboard.judges.builtin.rubric.speakers import spoken_sentences
from judgeboard.judges.builtin.rubric.stance import Stance, stance_of_reply, stance_on
from judgeboard.judges.rubric.wording import find, without
from judgeboard.judges.text.quotes import Span

_REPLY_WITHIN, _ANSWER_WITHIN = 8, 3
"""Distances in sentences."""


@dataclass(frozen=True)
class Utterance:
    span: Span
    text: str
    by_clinician: bool
    is_question: bool
    passage: Span
    """From the question that it answers to the end of its reply, or of the speaker's next sentence."""
    reply: str = ""
    reply_end: int = 0

    @property
    def exchange(self) -> Span:
        """With its reply, if it is a question."""
        return self.span[0], max(self.span[1], self.reply_end)

    def stances(self, span: Span) -> set[Stance]:
        """What the consultation establishes about the words at `span` in this sentence."""
        if self.is_question:
            return stance_of_reply(self.text, self.reply)
        if self.by_clinician and find("@hypothetical", self.text[: span[0]]):
            return set()
        if self.by_clinician and not find(
            "you, your, yourself, he, she, his, her, patient, ^ tell me", self.text
        ):
            return {"open"}
        return {stance_on(self.text, span)}


@lru_cache(maxsize=8)
def read_dialogue(transcript: str) -> tuple[Utterance, ...]:
    sentences = spoken_sentences(transcript)
    punctuated = "?" in transcript and transcript.count(".") + transcript.count("?") > len(sentences) / 2
    utterances: list[Utterance] = []
    for number, (speaker, span) in enumerate(sentences):
        text = transcript[slice(*span)]
        by_clinician = bool(find("^ @clinician_label", speaker))
        asks = text.endswith("?") or (by_clinician and not punctuated and bool(find("@question", text)))
        asks = asks and (by_clinician or bool(find("you, your, yourself, any", text)))
        reply = _reply(transcript, speaker, sentences[number + 1 : number + _REPLY_WITHIN]) if asks else None
        answer, end = (transcript[slice(*reply)], reply[1]) if reply else ("", 0)
        questions = [one for one in utterances[-_ANSWER_WITHIN:] if one.is_question]
        asked_at = questions[-1].span[0] if questions and not (asks or by_clinician) else span[0]
        goes_on = [later[1] for who, later in sentences[number + 1 : number + 2] if who == speaker]
        passage = (asked_at, max(span[1], end, *goes_on))
        utterances.append(Utterance(span, text, by_clinician, asks, passage, answer, end))
    return tuple(utterances)


def _reply(transcript: str, asker: str, following: list[tuple[str, Span]]) -> Span | None:
    """The opening of the next speaker's turn, past any hesitation."""
    spans: list[Span] = []
    for speaker, span in following:
        text = transcript[slice(*span)]
        if speaker == asker and (asker or text.endswith("?")):
            if spans:
                break
        elif any(map(str.isalpha, without("@filler", text))):
            spans.append(span)
    return (spans[0][0], spans[:2][-1][1]) if spans else None
