"""What a piece of clinical text is about, whichever words it uses."""

from functools import lru_cache

from judgeboard.judges.rubric.wording import find, without, word_file
from judgeboard.judges.text.retrieval import content_words


@lru_cache(maxsize=20_000)
def topics_in(text: str) -> frozenset[str]:
    return frozenset(topic for topic in word_file("topics") if find(f"@{topic}", text))


@lru_cache(maxsize=20_000)
def subjects_of(instruction: str) -> frozenset[str]:
    """The listed topics that an instruction names, and the stems of any other words of substance."""
    topics = topics_in(instruction)
    rest = instruction
    for phrases in (*(f"@{topic}" for topic in sorted(topics)), "@command, @particulars, @about_writing"):
        rest = without(phrases, rest)
    stems = {stem for stem in content_words(rest) if not stem[0].isdigit()}
    return frozenset({f"@{topic}" for topic in topics} | stems)
