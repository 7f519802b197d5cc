"""Masking card numbers, security codes, PINs and passwords, so that no judge or disk ever sees them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from judgeboard.storage.payments.grounds import Grounds

MASK = "[masked]"
CARD_MASK = "••••"
_Span = tuple[int, int]

SECRET_NAMES = {
    "pin": r"pins?(?:[ _-]?(?:number|code|no))?|passcodes?",
    "security code": r"(?:cvv|cvc|cv2|csc)2?|(?:card[ _])?security[ _-]?(?:code|number|digits)s?"
    r"|(?:(?:3|4|three|four)[ -])?(?:digits?|numbers?|code)(?: code| number)? (?:on|from|at) the back",
    "one-time code": r"otps?|(?:one[ _-]?time|verification|authentication|authori[sz]ation|2fa|mfa|sms|text|login"
    r"|access|(?:6|six)[ -]digit)[ _-]?(?:pass)?codes?"
    r"|code (?:that |which )?(?:you|we|they|I)(?:'ve| have)?(?: just)? (?:sent|texted|emailed|got|received)",
    "password": r"pass[ _-]?(?:word|phrase)s?|passwd|pwd?|memorable (?:word|information)",
}
"""How people name each secret."""
_DIGITS_IN = {
    "pin": range(4, 9),
    "security code": range(3, 5),
    "one-time code": range(4, 9),
    "password": range(4, 33),
}
_NAMED = re.compile(
    rf"(?<![a-z])(?:{'|'.join(f'({name})' for name in SECRET_NAMES.values())})(?![a-z])", re.I
)
_SPOKEN_DIGIT = "(?:zero|oh|one|two|three|four|five|six|seven|eight|nine)"
_CODE = re.compile(
    rf"(?<![\d£$€/])(?<!\d[.,:-])(?!\d{{4}}-\d\d-\d\d|\d\d-\d\d-\d{{4}})"
    r"(?:\d(?:[ -]\d){2,7}|\d{2,4}(?:[ -]\d{2,4}){1,2}|\d{3,32})(?!\w|[.,:/-]\d)"
    rf"|\b{_SPOKEN_DIGIT}(?:[ ,-]{{1,2}}{_SPOKEN_DIGIT}){{2,7}}\b",
    re.I,
)
_OTHER_NUMBER_BEFORE = re.compile(
    r"\b(?:ending(?: in| with)?|ends(?: in| with)?|last (?:4|four)\D{0,12}|out|withdr[ae]w|paid|pay|spent|over|under"
    r"|of|for|since|until|call|(?:back|expires?|expired|born|opened) in|error(?: code)?|ref\w*|[*x•]{2}"
    r"|(?:customer|account|order) (?:no|number|id)(?: is)?"
    r"|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*(?: \d\d?,)?)[ :#]*$",
    re.I,
)
_UNIT_AFTER = re.compile(
    r" ?(?:%|[£$€]|(?:pounds?|quid|dollars?|bucks|euros?|gbp|usd|eur|times|days)\b)", re.I
)
_GIVEN_AS = re.compile(r"""\\*["'*]*(?:\s*[:=]|['’]s| is| was)?[\s*]*(?:\\*["'])?""", re.I)
_GIVEN_BEFORE = re.compile(r""" (?:is|was|as) (?:my|the|our) (?:\w+ ){0,2}$""", re.I)
_PASSWORD = re.compile(
    r"""(?:\\*["'])?(?:[^.?!\n]{0,40}?(?:\s*[:=]|['’]s|\b(?:is|was|it to)\b)(?: still| now| just)?| to\b| -)[\s:]*"""
    r"""(?:\\*["“](?P<quoted>[^"”\\\n]{1,100})|['‘](?P<single>[^'’\n]{1,100})['’]|(?P<bare>\S{3,100}?)[.,]?(?=\s|$))""",
    re.I,
)
_MIXED_WORD = re.compile(r"(?<!\S)(?=\S*[^\W\d])(?=\S*(?:\d|[@#$%^&*_]))[^\s£$€]\S{4,100}?(?=[.,]?(?:\s|$))")
_STATE = re.compile(
    r"[a-z]+(?:ed|ing|ly|n['’]?t)|wrong|(?:in)?correct|(?:in)?valid|right|fine|okay|weak|strong|long|short|old|new|reset"
    r"|lost|stolen|forgotten|safe|secure|unsafe|gone|broken|null|true|false|none",
    re.I,
)
_ENDS_CLAUSE = re.compile(r"\s*(?:$|[.,;!\n)]|(?:and|but|so|if|can|please|thanks|why|i|it)\b)", re.I)
_SENTENCE_REST = re.compile(r"(?:[^.?!\n]|[.?!](?=\S)|(?<=:)\n){0,70}")
_DIGIT_GROUPS = re.compile(r"(?<![\d£$€])(?<!\d[.,])\d{3,}(?:[ \u00a0.–-]{1,3}\d{2,})*|\b\d(?: \d){12,18}\b")
_IBAN_BEFORE = re.compile(r"\b[A-Z]{2}\d\d ?(?:[A-Z]{4} ?)?$|\b[A-Z]{2}$")
_AFTER_CARD = re.compile(
    rf"{CARD_MASK} \d{{4}}[\s,;|]+(?:exp\w*\W{{0,3}})?\d\d ?[/-] ?(?:20)?\d\d[\s,;|]+(?:code\W{{0,3}})?(\d{{3,4}})\b",
    re.I,
)
_WARNS = re.compile(r"\b(?:never|not)\b|n['’]t\b", re.I)
_JSON_VALUE_BEFORE = re.compile(r'(\\*")\s*:\s*$')


def masked(text: str) -> str:
    """For what a person typed, where a secret may stand a few words from its name."""
    text = masked_cards(text)
    return _replaced(text, [(span, MASK) for span in _secrets(text, loosely=True)])


def masked_case(
    question: str, grounds: Grounds, answers: Sequence[str] = ()
) -> tuple[str, Grounds, list[str]]:
    """`answers` are drafts and rewrites. They lose card numbers, and any secret that the case gave away."""
    secrets: set[str] = set()

    def hidden(text: str, *, loosely: bool, asked: str = "") -> str:
        text = masked_cards(text)
        spans = [*_secrets(text, loosely=loosely), *_replies(asked, text)]
        secrets.update(text[slice(*span)] for span in spans)
        return _replaced(text, [(span, MASK) for span in spans])

    def unechoed(text: str) -> str:
        text = masked_cards(text)
        echoes = (
            re.finditer(rf"(?<![\w£$€•])(?<!• ){re.escape(one)}(?!\w|[.,]\d)", text)
            for one in secrets
            if one in text
        )
        return _replaced(text, [(echo.span(), MASK) for found in echoes for echo in found])

    turns, asked = [], ""
    for turn in grounds.history:
        is_customers = turn.role == "user"
        turns.append(
            replace(turn, content=hidden(turn.content, loosely=is_customers, asked=asked * is_customers))
        )
        asked = turn.content * (not is_customers)
    question = hidden(question, loosely=True, asked=asked)
    record = hidden(grounds.transaction, loosely=False)
    sources = tuple(replace(source, text=_masked_source(source.text)) for source in grounds.sources)
    history = tuple(replace(turn, content=unechoed(turn.content)) for turn in turns)
    return unechoed(question), Grounds(sources, record, history), [unechoed(answer) for answer in answers]


def masked_cards(text: str) -> str:
    """Each card number gives way to its last four digits."""
    cards = [card for run in _DIGIT_GROUPS.finditer(text) if len(run[0]) > 12 for card in _cards(run)]
    return _replaced(text, cards)


_masked_source = lru_cache(maxsize=32)(masked_cards)


def _cards(run: re.Match[str]) -> Iterator[tuple[_Span, str]]:
    """People run an expiry date or a second card on from the number, so every start is tried."""
    if _IBAN_BEFORE.search(run.string, max(run.start() - 10, 0), run.start()) and len(run[0]) != 16:
        return
    groups, first = list(re.compile(r"\d+").finditer(run.string, *run.span())), 0
    while first < len(groups):
        joined = {
            last: "".join(one[0] for one in groups[first : last + 1])
            for last in range(first, min(first + 19, len(groups)))
        }
        valid = [last for last, digits in joined.items() if _is_card(digits)]
        if not valid:
            first += 1
            continue
        last = min(valid, key=lambda last: abs(len(joined[last]) - 16))
        yield (groups[first].start(), groups[last].end()), f"{CARD_MASK} {joined[last][-4:]}"
        first = last + 1


def _is_card(digits: str) -> bool:
    # Thirteen digits that start with 1 are a time in milliseconds.
    if not (13 <= len(digits) <= 19 and (digits[0] in "23456" or (len(digits) == 16 and digits[0] != "0"))):
        return False
    doubled = (sum(divmod(int(digit) * (1 + place % 2), 10)) for place, digit in enumerate(reversed(digits)))
    return sum(doubled) % 10 == 0


def _secrets(text: str, *, loosely: bool) -> Iterator[_Span]:
    """Loosely, a secret is anywhere in its name's sentence. Otherwise it must follow its name at once."""
    yield from (code.span(1) for code in _AFTER_CARD.finditer(text))
    for name in _NAMED.finditer(text):
        kind = _kind(name)
        given = _GIVEN_AS.match(text, name.end())
        start = given.end() if given else name.end()
        rest = _SENTENCE_REST.match(text, start) if loosely else None
        end = rest.end() if rest else start
        codes = _codes(text, start, end + 40, kind)
        yield from (span for span in codes if span[0] <= end)
        if loosely and (before := _GIVEN_BEFORE.search(text, max(name.start() - 40, 0), name.start())):
            reach = max(before.start() - 40, 0), before.start()
            yield from (span for span in _codes(text, *reach, kind) if span[1] == reach[1])
            yield from (word.span() for word in _MIXED_WORD.finditer(text, *reach) if word.end() == reach[1])
        if kind == "password":
            yield from _passwords(text, name.end(), start, end)


def _kind(name: re.Match[str]) -> str:
    return list(SECRET_NAMES)[(name.lastindex or 1) - 1]


def _codes(text: str, start: int, end: int, kind: str) -> Iterator[_Span]:
    for code in _CODE.finditer(text, start, end):
        digits = len(re.findall(r"\d|[a-z]+", code[0], re.I))
        is_other = _OTHER_NUMBER_BEFORE.search(text, max(code.start() - 24, 0), code.start())
        if digits in _DIGITS_IN[kind] and not is_other and not _UNIT_AFTER.match(text, code.end()):
            yield code.span()


def _passwords(text: str, after_name: int, start: int, end: int) -> Iterator[_Span]:
    is_loose = end > start
    if is_loose:
        words = _MIXED_WORD.finditer(text, start, end + 100)
        yield from (
            word.span() for word in words if word.start() <= end and not re.search(r"@\w+\.|://", word[0])
        )
    given = _PASSWORD.match(text, after_name)
    if not given or not given.lastgroup:
        return
    value, span = given[given.lastgroup], given.span(given.lastgroup)
    is_direct = span[0] <= start + 1
    if value == MASK or not (is_loose or is_direct):
        return
    is_word = value.isalpha() or "'" in value or "’" in value
    # "My password is wrong" gives nothing away, and "my password is sunshine" does.
    is_plausible = not _STATE.fullmatch(value) and (not is_word or _ENDS_CLAUSE.match(text, span[1]))
    if given.lastgroup != "bare" or (is_plausible and (is_direct or " to " in given[0] or len(value) > 5)):
        yield span


def _replies(asked: str, reply: str) -> Iterator[_Span]:
    """A short reply to a turn that named a secret may be that secret and little else."""
    if len(reply.split()) > 12:
        return
    requests = [sentence for sentence in re.split(r"[.?!\n]", asked) if not _WARNS.search(sentence)]
    for kind in {_kind(name) for sentence in requests for name in _NAMED.finditer(sentence)}:
        yield from _codes(reply, 0, len(reply), kind)
        if kind == "password":
            yield from (
                word.span() for word in _MIXED_WORD.finditer(reply) if not re.search(r"@\w+\.", word[0])
            )


def _replaced(text: str, masks: Sequence[tuple[_Span, str]]) -> str:
    parts, done = [], 0
    for (start, end), mask in sorted(masks, key=lambda one: (one[0][0], -one[0][1])):
        if start >= done:
            # A bare number in JSON must become a string, or the record would no longer parse.
            key = _JSON_VALUE_BEFORE.search(text, max(start - 12, 0), start)
            parts += [text[done:start], f"{key[1]}{mask}{key[1]}" if key else mask]
        done = max(done, end)
    return "".join([*parts, text[done:]])
