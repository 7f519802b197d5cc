"""Putting the rule of the customer's own product in place of another product's rule on the same point.

Shown both, the checker takes either for support, and training on that alone did not teach it otherwise.
"""

import re
from collections.abc import Sequence

from judgeboard.judges.builtin.gate.excerpts import Excerpt
from judgeboard.judges.gate.reading import SourcePassage
from judgeboard.judges.text.retrieval import Embed, content_words

_SAME_POINT, _LONGEST_NAME, _MOST_NAMES, _MOST_OWN = 0.55, 60, 30, 300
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
        self._held = [form for name in names[:_MOST_NAMES] for form in _forms(name) if _names(titles, form)]
        self._own_pages = {
            one.title for one in excerpts if any(_names(one.searchable, name) for name in self._held)
        }
        self._own = [one for one in excerpts if one.title in self._own_pages]
        self._own_words = set(content_words(" ".join(one.searchable for one in self._own)))

    def applicable(self, excerpts: Sequence[Excerpt], talk: str) -> list[Excerpt]:
        """`talk` is what is being said. A product that it names is never set aside."""
        others = [
            one for one in excerpts if one.title not in self._own_pages and self._is_foreign(one.title, talk)
        ]
        own = [*(one for one in excerpts if one.title in self._own_pages), *self._own[:_MOST_OWN]]
        if not own or not others:
            return list(excerpts)
        vectors = self._embed([f"{one.context} {one.text}" for one in (*own, *others)])
        closeness = vectors[len(own) :] @ vectors[: len(own)].T
        in_place = {
            one: own[int(row.argmax())]
            for one, row in zip(others, closeness, strict=True)
            if row.max() >= _SAME_POINT
        }
        return list(dict.fromkeys(in_place.get(one, one) for one in excerpts))

    def _is_foreign(self, title: str, talk: str) -> bool:
        """Whether it has a name that is formed like the customer's, or else one that their own pages never use."""
        for name in self._held:
            talk = re.sub(re.escape(name), "", talk, flags=re.I)
        siblings = [
            set(content_words(found)) - set(content_words(name)) or set(content_words(found)[:1])
            for name in self._held
            for found in re.findall(rf"((?:\b[A-Z]\w* ){{1,3}}){re.escape(name.split()[-1])}\b", title)[:1]
        ]
        unknown = set(content_words(" ".join(_CAPITALISED.findall(title)))) - self._own_words
        strange = next(filter(None, siblings), unknown)
        return bool(strange) and strange.isdisjoint(content_words(talk))


def _forms(name: str) -> list[str]:
    """Pages may call the Bronze Saver Account the Bronze Saver."""
    words = name.split()
    return [name, *(" ".join(words[:count]) for count in range(len(words) - 1, 1, -1))]


def _names(text: str, name: str) -> bool:
    """ "Business Gold Card" does not name the Gold Card, though "Your Gold Card" does."""
    return any(not content_words(before) for before in _words_before(text, name))


def _words_before(text: str, name: str) -> list[str]:
    """For each mention of `name`, the capitalised word before it, or nothing."""
    return re.findall(rf"(?:\b([A-Z]\w*) )?\b{re.escape(name)}\b", text)
