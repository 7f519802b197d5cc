"""Setting aside the rule of another product, where the customer's own product has one on the same point.

Shown both, the checker takes either for support, and training on that alone did not teach it otherwise.
"""

import re
from collections.abc import Sequence

from judgeboard.judges.builtin.gate.excerpts import Excerpt
from judgeboard.judges.gate.reading import SourcePassage
from judgeboard.judges.text.retrieval import Embed, content_words

_SAME_POINT, _LONGEST_NAME, _MOST_NAMES = 0.55, 60, 30
_CAPITALISED = re.compile(r"\b[A-Z]\w+")


class Products:
    def __init__(self, passages: Sequence[SourcePassage], excerpts: Sequence[Excerpt], embed: Embed) -> None:
        """The customer's products are those values of the record that a page's title names."""
        self._embed = embed
        titles = " | ".join(dict.fromkeys(one.title for one in excerpts))
        values = (
            one.text.partition(" (")[0] for one in passages if one.from_record and " > " not in one.label
        )
        names = [name for name in dict.fromkeys(values) if name[:1].isupper() and len(name) <= _LONGEST_NAME]
        held = [name for name in names[:_MOST_NAMES] if _names(titles, name)]
        self._held = held
        self._own_pages = {
            one.title for one in excerpts if any(_names(one.searchable, name) for name in held)
        }
        # A page is about another product if its title has a name that the customer's own pages never use.
        self._own_words = set(
            content_words(" ".join(one.searchable for one in excerpts if one.title in self._own_pages))
        )

    def applicable(self, excerpts: Sequence[Excerpt], talk: str) -> list[Excerpt]:
        """`talk` is what is being said. A product that it names is never set aside."""
        own = [one for one in excerpts if one.title in self._own_pages]
        others = [
            one for one in excerpts if one.title not in self._own_pages and self._is_foreign(one.title, talk)
        ]
        if not own or not others:
            return list(excerpts)
        vectors = self._embed([f"{one.context} {one.text}" for one in (*own, *others)])
        closeness = (vectors[len(own) :] @ vectors[: len(own)].T).max(axis=1)
        overruled = {one for one, close in zip(others, closeness, strict=True) if close >= _SAME_POINT}
        return [one for one in excerpts if one not in overruled]

    def _is_foreign(self, title: str, talk: str) -> bool:
        strange = set(content_words(" ".join(_CAPITALISED.findall(title)))) - self._own_words
        for name in self._held:
            strange.update(word for before in _words_before(title, name) for word in content_words(before))
        return bool(strange) and strange.isdisjoint(content_words(talk))


def _names(text: str, name: str) -> bool:
    """ "Business Gold Card" does not name the Gold Card, though "Your Gold Card" does."""
    return any(not content_words(before) for before in _words_before(text, name))


def _words_before(text: str, name: str) -> list[str]:
    """For each mention of `name`, the capitalised word before it, or nothing."""
    return re.findall(rf"(?:\b([A-Z]\w*) )?\b{re.escape(name)}\b", text)
