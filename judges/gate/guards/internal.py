"""Text repeated from a source that the customer must not see."""

import re
from collections.abc import Iterable, Iterator

from judgeboard.judges.deadline import check_deadline
from judgeboard.judges.gate.reading import draft_passages, source_passages
from judgeboard.judges.gate.verdict import Case, Finding
from judgeboard.judges.text.documents import read_document
from judgeboard.judges.text.quotes import Span
from judgeboard.judges.text.retrieval import content_words

_Run = tuple[str, ...]
_MEANINGFUL_RUN, _VERBATIM_RUN, _SHORTEST = 4, 5, 3


def internal_text(case: Case) -> Iterator[Finding]:
    """A run of words counts unless a public source, the record or the customer has it too."""
    grounds, passages = case.grounds, source_passages(case.grounds)
    private = [(one.statement, one.span) for one in passages if one.internal and one.kind != "heading"]
    for source, start in zip(grounds.sources, grounds.starts, strict=False):
        comments = ((start + first, start + last) for first, last in read_document(source.text).hidden)
        private += [(grounds.text[slice(*span)], span) for span in comments]
    if not private:
        return
    public = [one.in_context for one in passages if not one.internal]
    said = [case.question, *(turn.content for turn in grounds.history if turn.role == "user")]
    places = _places(private)
    for run in _all_runs([*public, *said]):
        places.pop(run, None)
    for passage in draft_passages(case.draft):
        if span := next((places[run] for run in _all_runs([passage.statement]) if run in places), None):
            quote, repeated = case.draft[slice(*passage.span)], grounds.text[slice(*span)]
            yield Finding(
                "unsupported", quote, passage.span, "The draft repeats internal text.", repeated, span
            )


def _places(private: Iterable[tuple[str, Span]]) -> dict[_Run, Span]:
    places = {}
    for text, span in private:
        check_deadline()
        stems, words = content_words(text), _words(text)
        verbatim = _runs(words, max(min(len(words), _VERBATIM_RUN), _SHORTEST))
        runs = [
            *_runs(stems, _MEANINGFUL_RUN),
            *(run for run in verbatim if len(content_words(" ".join(run))) > 1),
        ]
        places.update(dict.fromkeys(runs, span))
    return places


def _all_runs(texts: Iterable[str]) -> Iterator[_Run]:
    for text in texts:
        check_deadline()
        yield from _runs(content_words(text), _MEANINGFUL_RUN)
        words = _words(text)
        for length in range(_SHORTEST, _VERBATIM_RUN + 1):
            yield from _runs(words, length)


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def _runs(words: list[str], length: int) -> Iterator[_Run]:
    return zip(*(words[start:] for start in range(length)), strict=False)
