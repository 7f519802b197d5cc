"""Turning a page's tags and text into passages that keep their place in it."""

import re
from dataclasses import dataclass, field

from judgeboard.judges.text.passages import Kind, Passage
from judgeboard.judges.text.sentences import split_sentences
from judgeboard.judges.text.traced import Piece, Traced

CITATION = re.compile(
    r" ?(?:\[\^?(?:(?:doc(?:ument)?|source|ref|passage|cite)[ _:-]{0,2})?\d{1,3}(?:[,;–-] ?(?:doc)?\d{1,3}){0,9}\]"
    r"|【[^】\n]{0,80}】)",
    re.I,
)
_HEADING_TAGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_LIST_TAGS = ("ul", "ol", "dl", "table")
_INLINE_TAGS = frozenset(
    {
        "a",
        "abbr",
        "b",
        "code",
        "del",
        "em",
        "font",
        "i",
        "mark",
        "s",
        "small",
        "span",
        "strong",
        "sub",
        "sup",
        "u",
    }
)
_INTRODUCES = re.compile(r"[^.!?]$|\b(?:following|below)\b")
_TITLE_LINE = re.compile(r"[A-Z][^\W\d]*(?: [^\W\d]+){0,5}")
_DEEPEST_LEAD_INS = 3


@dataclass
class _Table:
    columns: list[str] = field(default_factory=list)
    row: list[str] = field(default_factory=list)
    has_data_cells: bool = False


class Outline:
    """Markdown and HTML parsers both report to this, in HTML's tags."""

    def __init__(self) -> None:
        self.passages: list[Passage] = []
        self._pieces: list[Piece] = []
        self._headings: list[tuple[str, str]] = []
        self._lead_ins: list[str] = []
        self._table = _Table()
        self._block = ""
        """The heading or cell tag that is open, if any."""
        self._group = 0

    def text(self, piece: Piece) -> None:
        self._pieces.append(piece)

    def open(self, tag: str) -> None:
        if self._runs_on(tag):
            return
        self.flush()
        if tag in _LIST_TAGS:
            self._lead_ins.append(self._lead_in())
        if tag == "table":
            self._table = _Table()
        elif tag == "tr":
            self._end_row()
        elif tag in (*_HEADING_TAGS, "td", "th"):
            self._block = tag

    def close(self, tag: str) -> None:
        if self._runs_on(tag):
            return
        self.flush()
        if tag in _LIST_TAGS and self._lead_ins:
            self._lead_ins.pop()

    def flush(self) -> None:
        block, self._block = self._block, ""
        if not (self._pieces or block):
            return
        traced, self._pieces = Traced.joined(self._pieces), []
        traced = traced.without([mark.span() for mark in CITATION.finditer(traced.text)])
        if block in _HEADING_TAGS:
            self._headings = [above for above in self._headings if above[0] < block]
            self._add(traced, "heading")
            self._headings.append((block, " ".join(traced.text.split())))
        elif block:
            self._add_cell(traced, is_header=block == "th")
            return
        else:
            self._add_prose(traced)
        self._group += 1

    def _runs_on(self, tag: str) -> bool:
        return tag in _INLINE_TAGS or (bool(self._block) and tag in ("p", "div"))

    def _lead_in(self) -> str:
        last = self.passages[-1] if self.passages else None
        if last is None or last.kind in ("heading", "cell"):
            return ""
        is_parent_item = last.kind == "item" and self._lead_ins
        return (
            last.text if is_parent_item or (last.kind == "sentence" and _INTRODUCES.search(last.text)) else ""
        )

    def _end_row(self) -> None:
        table = self._table
        # Only a row made wholly of header cells names the columns.
        self._table = _Table(table.columns if table.has_data_cells or not table.row else table.row)
        self._group += 1

    def _add_cell(self, traced: Traced, *, is_header: bool) -> None:
        table, place = self._table, len(self._table.row)
        names = [*table.row[:1], *table.columns[place : place + 1]]
        if is_header:
            self._add(traced, "heading")
        else:
            self._add(traced, "cell", label=", ".join(filter(None, names)))
        table.row.append(" ".join(traced.text.split()))
        table.has_data_cells |= not is_header

    def _add_prose(self, traced: Traced) -> None:
        """Plain text marks a title or a list by its lines alone."""
        spans = split_sentences(traced.text)
        title, lead_in = "", ""
        for number, (start, end) in enumerate(spans):
            sentence, ends_line = traced.cut(start, end), traced.text[end : end + 1] == "\n"
            if not number and ends_line and not self._lead_ins and _TITLE_LINE.fullmatch(sentence.text):
                self._add(sentence, "heading")
                title = sentence.text
                continue
            self._add(sentence, "item" if self._lead_ins or lead_in else "sentence", title, lead_in)
            if ends_line and sentence.text.endswith(":"):
                lead_in = sentence.text

    def _add(self, traced: Traced, kind: Kind, title: str = "", lead_in: str = "", label: str = "") -> None:
        traced = traced.without([(gap.start() + 1, gap.end()) for gap in re.finditer(r"\s{2,}", traced.text)])
        traced = traced.cut(len(traced.text) - len(traced.text.lstrip()), len(traced.text.rstrip()))
        if text := re.sub(r"\s", " ", traced.text):
            headings = tuple(filter(None, [*(heading for _, heading in self._headings), title]))
            lead_in = " ".join(filter(None, [*self._lead_ins[-_DEEPEST_LEAD_INS:], lead_in]))
            span = traced.original((0, len(text)))
            self.passages.append(Passage(span, text, traced, kind, headings, lead_in, label, self._group))
