"""Reading Markdown, HTML and plain text, which may be mixed."""

import html
import re
from collections.abc import Sequence
from functools import cache
from html.parser import HTMLParser
from typing import TYPE_CHECKING

from judgeboard.judges.deadline import check_deadline
from judgeboard.judges.text.outline import Outline
from judgeboard.judges.text.passages import Document
from judgeboard.judges.text.quotes import Span

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_MAY_BE_MARKUP = re.compile(r"[*`\[<&|#\\~>\0]|[^\S \n]|(?<![^\W_])_|_(?![^\W_])|^ *(?:[-+=]|\d+[.)])", re.M)
_DEEPEST = 20
_UNSEEN_TAGS = ("script", "style")
_LINK_TARGET = re.compile(r"[*_~`]*\]\((?:[^()\n]|\([^()\n]*\))*\)")
_REFERENCE = re.compile(r"(&#?\w{1,32};)")


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Retrieved text is often indented without being code. Joining text would lose where an escape stood,
    # and a link's definition would vanish unread.
    markdown = MarkdownIt("commonmark", {"maxNesting": _DEEPEST})
    return markdown.enable(["table"]).disable(["code", "text_join", "reference"])


def read_markup(text: str) -> Document:
    return parse_markup(text) if _MAY_BE_MARKUP.search(text) else _read_plain(text)


def parse_markup(text: str) -> Document:
    return _Reader(text.replace("\0", "\ufffd")).read()


def _read_plain(text: str) -> Document:
    """Most records and many drafts have no markup, and the parser is a quarter of a call's work."""
    outline = Outline()
    for paragraph in re.finditer(r"[^ \n].*(?:\n *[^ \n].*)*", text):
        check_deadline()
        for line in re.compile(r"[^ \n](?:.*[^ \n])?").finditer(text, *paragraph.span()):
            if line.start() > paragraph.start():
                outline.text(("\n", line.start() - 1, line.start()))
            outline.text((line[0], *line.span()))
        outline.flush()
    return Document(tuple(outline.passages))


class _Reader:
    """markdown-it gives lines but no offsets, so each token is found again in the text, in order."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.outline = Outline()
        self.links: list[tuple[str, Span]] = []
        self.hidden: list[Span] = []
        self._lines = [0, *(match.end() for match in re.finditer(r"\r\n?|\n", text)), len(text)]
        self._at = self._end = 0

    def read(self) -> Document:
        tokens = _parser().parse(self.text)
        if any(token.level >= _DEEPEST - 1 for token in tokens):  # The parser skips what lies deeper.
            self.outline.text((self.text, 0, len(self.text)))
        else:
            for token in tokens:
                self._block(token)
        self.outline.flush()
        return Document(tuple(self.outline.passages), tuple(self.links), tuple(self.hidden))

    def _block(self, token: "Token") -> None:
        check_deadline()
        if token.map:
            self._at, self._end = max(self._at, self._lines[token.map[0]]), self._lines[token.map[1]]
        if token.type == "inline":
            # Past any list number or quotation mark that opens the line.
            self._at = max(self._at, self.text.find(token.content.partition("\n")[0], self._at, self._end))
            self._inline(token.children or [])
        elif token.type == "html_block":
            self._html((self._at, self._end))
            self._at = self._end
        elif token.type == "fence":
            self.outline.flush()
            self._find(token.markup + token.info)
            for line in token.content.split("\n"):
                self._words(line)
                self._break("\n")
            self.outline.flush()
        elif token.nesting == 1:
            self.outline.open(token.tag)
        else:
            self.outline.close(token.tag)
            if token.tag == "tr":
                self._cells_past_the_header()

    def _inline(self, tokens: Sequence["Token"]) -> None:
        target, opened = "", 0
        for number, token in enumerate(tokens):
            if token.type in ("text", "code_inline"):
                is_citation = target and token.content.isdigit() and tokens[number - 1].type == "link_open"
                self._words(token.content, shown=not (is_citation and len(token.content) < 3))
            elif token.type == "text_special" and (span := self._find(token.markup)):
                self.outline.text((token.content, *span))
            elif token.type in ("softbreak", "hardbreak"):
                self._break("\n")
            elif token.type == "html_inline" and (span := self._find(token.content)):
                self._html(span)
            elif token.type == "link_open":
                target, opened = str(token.attrs["href"]), self._at
            elif token.type == "image":
                before = self._at
                self._inline(token.children or [])
                self._end_link(str(token.attrs["src"]), before)
            elif token.type == "link_close":
                self._end_link(target, opened)
                target = ""

    def _end_link(self, target: str, start: int) -> None:
        if written := _LINK_TARGET.match(self.text, self._at, self._end):
            self._at = written.end()
        self.links.append((target, (start, self._at)))

    def _cells_past_the_header(self) -> None:
        """The parser drops them, but a reader of the raw text sees them."""
        if rest := re.compile(r"[^|\n]*\|\s*([^\s|].*)").match(self.text, self._at, self._end):
            self.outline.text((rest[1], *rest.span(1)))
            self.outline.flush()

    def _find(self, written: str) -> Span | None:
        start = self.text.find(written, self._at, self._end)
        if start < 0:
            return None
        self._at = start + len(written)
        return start, self._at

    def _words(self, words: str, *, shown: bool = True) -> None:
        if not words:
            return
        if span := self._find(words):
            if shown:
                self.outline.text((words, *span))
        elif len(parts := re.findall(r"\w+|\W", words)) > 1:  # The parser changed some spacing or escape.
            for part in parts:
                self._break(" ") if part.isspace() else self._words(part)
        else:
            self._break(words)

    def _break(self, mark: str) -> None:
        start = min(self._at, len(self.text) - 1)
        self.outline.text((mark, start, start + 1))

    def _html(self, span: Span) -> None:
        parser = _Html(self, span)
        try:
            parser.feed(self.text[slice(*span)])
            parser.close()
        except AssertionError:  # How the standard parser refuses a malformed declaration.
            self.outline.text((self.text[parser.position : span[1]], parser.position, span[1]))


class _Html(HTMLParser):
    def __init__(self, reader: _Reader, span: Span) -> None:
        super().__init__()
        self._reader, self._end = reader, span[1]
        self._lines = [span[0], *(match.end() for match in re.compile("\n").finditer(reader.text, *span))]
        self._unseen = False

    @property
    def position(self) -> int:
        line, column = self.getpos()
        return self._lines[line - 1] + column

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        span = self.position, self.position + len(self.get_starttag_text() or "")
        self._reader.links += [(value, span) for name, value in attrs if name in ("href", "src") and value]
        self._unseen = tag in _UNSEEN_TAGS
        if self._unseen:
            self._reader.hidden.append(span)
        elif tag == "br":
            self._reader.outline.text(("\n", *span))
        else:
            self._reader.outline.open(tag)

    def handle_endtag(self, tag: str) -> None:
        self._unseen = False
        if tag != "br":
            self._reader.outline.close(tag)

    def handle_comment(self, data: str) -> None:
        self._reader.hidden.append((self.position, min(self.position + len(f"<!--{data}-->"), self._end)))

    def handle_data(self, data: str) -> None:
        text, start = self._reader.text, self.position
        if self._unseen:
            self._reader.hidden.append((start, start + len(data)))
            return
        # `data` has its references decoded, so it is read again as written, up to the next tag.
        next_tag = text.find("<", start + 1, self._end)
        end = start + len(data) if text.startswith(data, start) and "&" not in data else next_tag
        for part in _REFERENCE.split(text[start : self._end if end < 0 else end]):
            self._reader.outline.text((html.unescape(re.sub(r"[\r\n]", " ", part)), start, start + len(part)))
            start += len(part)
