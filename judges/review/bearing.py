"""Which lines of a transcript bear on a statement. It goes by shared words, so it gives no verdict away."""

import re
from itertools import islice

from text_to_num import alpha2digit

from judgeboard.judges.rubric.plan import TALK_OF_RISK
from judgeboard.judges.text.retrieval import PassageIndex, content_words
from judgeboard.judges.text.transcripts import read_transcript

_MOST_MATCHES = 4
_FRAGMENT_WORDS = 4
_RISK_IN_NOTES = re.compile(r"\b(?:SI|DSH|(?i:risks?|harm))\b")


class Transcript:
    def __init__(self, text: str) -> None:
        self.lines = read_transcript(text)
        self._texts = [_with_digits(line.text) for line in self.lines]
        self._index = PassageIndex(self._texts)
        self._about_risk = [n for n, line in enumerate(self.lines) if TALK_OF_RISK.search(line.text)]

    def bearing_on(self, statement: str) -> list[int]:
        """Positions of the lines, the closest first."""
        statement = _with_digits(statement)
        missing, found = set(content_words(statement)), []
        for number in islice(self._index.covering(statement), _MOST_MATCHES):
            if shared := missing.intersection(content_words(self._texts[number])):
                missing -= shared
                found.append(number)
        # People seldom use a note's words for risk, and may deny it first and disclose it later.
        if TALK_OF_RISK.search(statement) or _RISK_IN_NOTES.search(statement):
            found += self._about_risk
        return list(dict.fromkeys(line for number in found for line in self._exchange(number)))

    def _exchange(self, number: int) -> list[int]:
        """An answer brings its question. A question, or a few words such as "Sertraline.", brings what follows."""
        lines = [number, *[number - 1] * (number > 0 and self._texts[number - 1].endswith("?"))]
        for following in range(number + 1, min(number + 4, len(self._texts))):
            last = self._texts[following - 1]
            same_speaker = self.lines[following].speaker == self.lines[following - 1].speaker
            if not (last.endswith("?") or (same_speaker and len(last.split()) <= _FRAGMENT_WORDS)):
                break
            lines.append(following)
        return lines


def _with_digits(text: str) -> str:
    """What is spoken as "fifty" is written as "50"."""
    return str(alpha2digit(text, "en"))
