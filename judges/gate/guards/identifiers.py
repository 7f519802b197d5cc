"""Links, email addresses, phone numbers, references and card digits that are nowhere in the case."""

import re
from collections.abc import Iterator
from functools import cached_property
from urllib.parse import unquote

from judgeboard.judges.deadline import check_deadline
from judgeboard.judges.gate.reading import draft_passages, source_passages
from judgeboard.judges.gate.verdict import Case, Finding
from judgeboard.judges.text.dates import read_dates
from judgeboard.judges.text.documents import read_document
from judgeboard.judges.text.figures import blank, read_figures
from judgeboard.judges.text.quotes import Span

_PATH = r"""[^\s<>()\[\]"'“”`*|]*"""
_ADDRESS = re.compile(
    r"(?<![\w.+-])(?:(?P<email>[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+)"
    rf"|(?:(?i:[a-z]{{2,10}}://|www\.){_PATH}|(?:[\w-]{{1,63}}\.){{1,5}}(?:[a-z]{{2,12}}|COM|ORG|NET)\b(?:[/?]{_PATH})?))"
)
_FILE_NAME = re.compile(r"[^/]*\.(?:pdf|csv|txt|jpe?g|png|gif|docx?|xlsx?|json|ya?ml|html?|js|py|xml)")
_PHONE = re.compile(r"(?<![\w£$€.,/-])\+?\(?\d(?:[ .\u00a0()‑–-]{0,3}\d){6,18}(?![\w%]|[.,]\d)")
_SHORT_CODE = re.compile(r"\b(?:call|ring|dial|text)(?: us)?(?: on| at)? (\d{3,6})\b(?![ .-]?\d)", re.I)
_CARD_DIGITS = re.compile(
    r"(?:\b(?:end(?:ing|s)(?: in| with)?|last (?:4|four)(?: digits)?(?: (?:are|is|of))?):? [.…]*"
    r"|[•*xX]{2,}[ -]?|\bx|…)(\d{3,6})\b(?![,.]?\d)",
    re.I,
)
_NUMBERED = re.compile(
    r"(?:\b(?:ref(?:erence)?|case|ticket|claim|confirmation|order|id|number)"
    r"(?: (?:number|no\.?|id|code))?(?: is|:)? #?|#)"
    r"([A-Z]{0,4}-?\d{4,})\b(?![,.-]?\d)",
    re.I,
)
_TOKEN = re.compile(r"(?<![\w/-])[A-Za-z\d]+(?:[_-][A-Za-z\d]+)*")
_NATIONAL_DIGITS = 9


def unknown_identifiers(case: Case) -> Iterator[Finding]:
    known = _Known(case)
    for what, value, span in _identifiers(case.draft):
        check_deadline()
        if not known.has(what, value):
            yield case.fault(span, f"The {what} {value} is nowhere in the case.")


def _identifiers(draft: str) -> Iterator[tuple[str, str, Span]]:
    for target, span in read_document(draft).links:
        scheme, _, rest = unquote(target).partition(":")
        kind = {"mailto": "email address", "tel": "number"}.get(scheme.lower())
        yield (kind, rest.partition("?")[0], span) if kind else ("link", unquote(target), span)
    for passage in draft_passages(draft):
        check_deadline()
        for what, (start, end) in _identifiers_in(passage.text):
            yield what, passage.text[start:end], passage.trace.original((start, end))


def _identifiers_in(text: str) -> Iterator[tuple[str, Span]]:
    addresses = [one for one in _ADDRESS.finditer(text) if not _FILE_NAME.fullmatch(one[0])]
    for address in addresses:
        span = address.start(), address.start() + len(address[0].rstrip(".,;:!?"))
        yield "email address" if address["email"] else "link", span
    if not re.search(r"\d", text):
        return
    measures = [figure.span for figure in read_figures(text) if figure.kind != "count"]
    text = blank(
        text, [*(one.span() for one in addresses), *measures, *(day.span for day in read_dates(text))]
    )
    numbers = [
        one.span()
        for one in _PHONE.finditer(text)
        if not re.fullmatch(r"\d+\.\d\d?|\d{4} ?[–-] ?\d{4}", one[0])
    ]
    numbers += [code.span(1) for code in _SHORT_CODE.finditer(text)]
    references = [token.span() for token in _TOKEN.finditer(text) if _is_reference(token[0])]
    references += [numbered.span(1) for numbered in _NUMBERED.finditer(text)]
    yield from (("number", span) for span in numbers)
    yield from (("reference", span) for span in dict.fromkeys(references) if span not in numbers)
    yield from (("card or account ending", digits.span(1)) for digits in _CARD_DIGITS.finditer(text))


def _is_reference(token: str) -> bool:
    """Such as TXN-8450, JG7FMM or gift_card_348. "30-day", "401k" and "2FA" are words."""
    digits = sum(map(str.isdigit, token))
    is_code = token.isupper() or "_" in token or (digits > 2 and token[0].isalpha() and "-" not in token)
    return len(token) >= 5 and digits > 0 and is_code


def _plain_address(address: str) -> str:
    return re.sub(r"^(?:https?://)?(?:www\.)?", "", unquote(address).lower()).rstrip("/.,;:!?")


class _Known:
    """What a customer may be told. A number that only an internal source gives is not for them."""

    def __init__(self, case: Case) -> None:
        self._case = case

    def has(self, what: str, value: str) -> bool:
        if what in ("link", "email address"):
            address = _plain_address(value)
            # The site of a known page, or of a known email address, is known too.
            return any(
                one == address
                or one.startswith((f"{address}/", f"{address}?", f"{address}#"))
                or one.endswith(f"@{address}")
                for one in self._addresses
            )
        parts = re.findall(r"[^\W_]", value)
        if what == "reference":
            return self._holds(r"(?<![^\W_])", parts, r"(?![^\W_])")
        if what == "number" and len(parts) <= _NATIONAL_DIGITS + 4:
            # A phone number may gain or lose its country code and its leading zero.
            return self._holds(
                "" if len(parts) > _NATIONAL_DIGITS else r"(?<!\d)", parts[-_NATIONAL_DIGITS:], r"(?!\d)"
            )
        return self._holds("", parts, r"(?!\d)")

    def _holds(self, opening: str, characters: list[str], closing: str) -> bool:
        pattern = opening + r"[ ._()\u00a0‑–-]{0,3}".join(characters) + closing
        return bool(re.search(pattern, self._text, re.I))

    @cached_property
    def _text(self) -> str:
        grounds = self._case.grounds
        public = (one.in_context for one in source_passages(grounds) if not one.internal)
        labels = (source.label for source in grounds.sources if not source.internal)
        return "\n".join(
            [
                *public,
                *labels,
                grounds.transaction,
                self._case.question,
                *(turn.content for turn in grounds.history),
            ]
        )

    @cached_property
    def _addresses(self) -> set[str]:
        public = (source.text for source in self._case.grounds.sources if not source.internal)
        targets = (
            target.removeprefix("mailto:") for text in public for target, _ in read_document(text).links
        )
        return {
            _plain_address(one) for one in (*targets, *(found[0] for found in _ADDRESS.finditer(self._text)))
        }
