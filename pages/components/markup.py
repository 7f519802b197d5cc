"""HTML in which users' text stays text. Everything that is not already Markup is escaped."""

import re
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from functools import cache
from pathlib import Path
from typing import Literal

from markupsafe import Markup, escape

from judgeboard.judges.plurals import counted as counted
from judgeboard.judges.text.quotes import Span

Tone = Literal["good", "warn", "bad", "plain"]


@cache
def stylesheet() -> Markup:
    return Markup(f"<style>{Path(__file__).with_name('style.css').read_text(encoding='utf-8')}</style>")


def box(kinds: str, *parts: object) -> Markup:
    return tag("div", kinds, *parts)


def tag(name: str, kinds: str, *parts: object, **attributes: object) -> Markup:
    """Like `box`, for any element. An attribute of None is left out, and `data_x` becomes `data-x`."""
    attributes["class"] = " ".join(f"jb-{kind}" for kind in kinds.split()) or None
    opening = "".join(
        f' {key.replace("_", "-")}="{escape(value)}"'
        for key, value in attributes.items()
        if value is not None
    )
    inside = "".join(escape(part) for part in parts if part is not None)
    return Markup(f"<{name}{opening}>{inside}</{name}>")


def text(words: object) -> Markup:
    return box("text", words)


def muted(words: object) -> Markup:
    return box("text muted", words) if words else Markup()


def strong(words: str) -> Markup:
    return Markup("<strong>{}</strong>").format(words)


def pill(words: str, tone: Tone = "plain") -> Markup:
    return Markup('<span class="jb-pill jb-{}">{}</span>').format(tone, words)


def panel(title: str, *parts: object, badge: Markup | None = None) -> Markup:
    return box("panel stack", box("row", box("label", title), badge), *parts)


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> Markup:
    head = Markup().join(Markup("<th>{}</th>").format(heading) for heading in headings)
    body = (
        Markup("<tr>{}</tr>").format(Markup().join(Markup("<td>{}</td>").format(text(cell)) for cell in row))
        for row in rows
    )
    return Markup('<table class="jb-table"><tr>{}</tr>{}</table>').format(head, Markup().join(body))


def highlighted(whole: str, spans: Iterable[Span | None], kinds: str = "") -> Markup:
    """A span of None is an unverified quote, and marks nothing."""
    parts: list[str] = []
    position = 0
    for start, end in sorted(span for span in spans if span):
        if end > position:
            start = max(start, position)
            parts += [whole[position:start], Markup("<mark>{}</mark>").format(whole[start:end])]
            position = end
    return box(f"text {kinds}", *parts, whole[position:])


def word_diff(before: str, after: str) -> Markup:
    old, new = (re.findall(r"\S+\s*", version) for version in (before, after))
    # Ignoring common words blurs a short diff, but keeps a long one from taking quadratic time.
    matcher = SequenceMatcher(None, before.split(), after.split(), autojunk=len(new) > 2000)
    parts = []
    for change, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        removed, added = "".join(old[old_start:old_end]), "".join(new[new_start:new_end])
        if change == "equal":
            parts.append(escape(added if added[-1].isspace() else added + " "))
        else:
            parts += [_changed(name, words) for name, words in (("del", removed), ("ins", added)) if words]
    return box("text", *parts)


def _changed(name: str, words: str) -> Markup:
    bare = words.rstrip()
    return Markup("<{0}>{1}</{0}>{2}").format(name, bare, words[len(bare) :] or " ")


def folded(title: str, content: Markup) -> Markup:
    return Markup("<details><summary>{}</summary>{}</details>").format(title, content)


def moment(timestamp: str) -> str:
    return f"{timestamp[:10]} {timestamp[11:16]} UTC"
