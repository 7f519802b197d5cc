"""Who said each sentence of a transcript."""

import re

from judgeboard.judges.text.quotes import Span
from judgeboard.judges.text.sentences import split_sentences

# At the start of a line, any short name is a label, after a time stamp or not. Inside one, only a usual role is.
_LABEL = re.compile(
    r"^[ \t]*(?:[\[(]?[\d:.]{4,12}[\])]?[ \t]*)?"
    r"(?:\[(?!inaudible)([a-z][\w .]{0,24})\]:?|\**([a-z][\w.'-]*(?: [\w.'()-]+){0,2})\**:(?!(?<=\d:)\d)\**)"
    r"|\b(doctor|patient|clinician|psychiatrist|therapist|dr|pt):|\[(doctor|patient)\]",
    re.I | re.M,
)


def spoken_sentences(transcript: str) -> list[tuple[str, Span]]:
    """Each sentence with its speaker's label in lower case, which is empty before the first label."""
    labels = list(_LABEL.finditer(transcript))
    starts = [(0, ""), *((label.end(), label[label.lastindex or 0].lower()) for label in labels)]
    ends = [*(label.start() for label in labels), len(transcript)]
    return [
        (speaker, (start + first, start + last))
        for (start, speaker), end in zip(starts, ends, strict=True)
        for first, last in split_sentences(transcript[start:end])
    ]
