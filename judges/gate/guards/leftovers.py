"""Text that a program left behind: a model's reasoning, a placeholder, raw JSON or a hidden comment."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

from judgeboard.judges.gate.verdict import Case, Finding
from judgeboard.judges.text.documents import read_document
from judgeboard.judges.text.quotes import Span
from judgeboard.storage.masking import MASK

_THINKING = "(?:think|thinking|thought|reasoning|scratchpad|analysis)"
_OPENS_REASONING = re.compile(rf"<{_THINKING}\b[^<>]{{0,80}}>|\[THINK\]", re.I)
_CLOSES_REASONING = re.compile(rf"</{_THINKING}\s*>|\[/THINK\]", re.I)
_NO_VALUE = r"none|null|nil|nan|n/a|n\.a|na|undefined|tbd|tbc|todo|placeholder|error"
_NO_REPLY = r"not applicable|no (?:answer|response)"
_ONLY_A_PLACEHOLDER = re.compile(rf"[\W_]*(?:(?:{_NO_VALUE}|{_NO_REPLY})[\W_]*)?", re.I)
_SLOT_WORDS = r"name|insert|amount|date|link|url|number|phone|email|address|placeholder|todo|tbd"
_PLACEHOLDER = re.compile(
    r"\{\{[^{}\n]{0,60}\}\}|\$?\{[A-Za-z_][\w.]{0,40}\}|%\(\w+\)s|\[object Object\]"
    r"|<\|[\w -]{1,30}\|>|\[/?INST\]|</?tool_call>"
    rf"|(?i:\[(?:[a-z']+[ _]){{0,3}}(?:{_SLOT_WORDS})(?:[ _][a-z]+){{0,3}}\](?![(\[]))"
    rf"|(?i:<(?:[a-z]+[ _]){{0,3}}(?!address>)(?:{_SLOT_WORDS})(?:[ _][a-z]+){{0,3}}>)"
    r"|(?<=[£$€])(?:None|null|nan|NaN|undefined|X+)\b|\bNaN\b|(?i:\blorem ipsum\b)"
    r"|(?:(?<=[a-z] )|(?<=Answer: )|(?<=[a-z] \*\*)|(?<=\bHi, ))"
    r"(?:None|N/A|undefined(?=[.,!])|null(?! and void))\b(?![\"”'’-])"
)
_OPENS_JSON = re.compile(r"""\{\s*(["'])[^"'\n]{1,80}\1\s*:""")


def reasoning_blocks(draft: str) -> Iterator[Span]:
    """Some servers drop the opening tag, and a reply that was cut short has no closing one."""
    position = 0
    while position < len(draft):
        opened, closed = _OPENS_REASONING.search(draft, position), _CLOSES_REASONING.search(draft, position)
        if not (opened or closed):
            return
        end = closed.end() if closed else len(draft)
        yield opened.start() if opened and opened.start() < end else position, end
        position = end


def is_no_answer(draft: str) -> bool:
    """Whether the whole draft is a placeholder or data, which leaves a judge nothing to read."""
    return read_document(draft).is_json or (len(draft) < 200 and bool(_ONLY_A_PLACEHOLDER.fullmatch(draft)))


def leftovers(case: Case) -> Iterator[Finding]:
    draft = case.draft
    if is_no_answer(draft):
        what = "raw JSON" if read_document(draft).is_json else "a placeholder"
        yield case.fault((0, len(draft)), f"The draft is {what}, not an answer.")
        return
    for span in reasoning_blocks(draft):
        yield case.fault(span, "The draft holds a model's private reasoning.")
    for span in read_document(draft).hidden:
        yield case.fault(span, "The draft holds a hidden comment or script.")
    for slot in _PLACEHOLDER.finditer(draft):
        # "Choose None in the menu" may be the policy's own words.
        if not (slot[0][0].isalpha() and any(slot[0] in source.text for source in case.grounds.sources)):
            yield case.fault(slot.span(), f"The draft holds the placeholder {slot[0]}.")
    if MASK in draft:
        start = draft.index(MASK)
        yield case.fault((start, start + len(MASK)), "The draft repeats a PIN, password or code.")
    if data := _OPENS_JSON.search(draft):
        end = data.end()
        with suppress(ValueError, RecursionError):
            end = json.JSONDecoder().raw_decode(draft, data.start())[1]
        yield case.fault((data.start(), end), "The draft holds raw JSON.")
