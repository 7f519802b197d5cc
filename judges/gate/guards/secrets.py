"""Asking a customer for a PIN, password, security code or one-time code."""

import re
from collections.abc import Iterator

from judgeboard.judges.gate.reading import draft_passages
from judgeboard.judges.gate.verdict import Case, Finding
from judgeboard.judges.text.patterns import any_of
from judgeboard.storage.masking import SECRET_NAMES

_REACH = 120
_SECRET = any_of(
    rf"\b(?:{'|'.join(SECRET_NAMES.values())})\b",
    r"\b(?:(?:sign|log)[ -]?in (?:details|credentials)|(?:recovery|seed) phrase|token code)\b",
    r"\b(?:code|digits|number) (?:\w+ ){0,3}(?:texted|sent to your|in the (?:text|sms))",
    r"\b(?:four|4)[ -]digit (?:code|number) (?:that )?you (?:use|enter|type)",
)
# "Confirm your PIN works" and "send your password reset request" are about a secret, and do not ask for it.
_SPOKEN_ABOUT = any_of(
    r" (?:(?:is|was|has|had|are|were)(?:n't)? (?!please|(?:so|for|you)\b)\w|works?|worked|still|arrive|came|does|stop)",
    r"[ -](?:reset|change|reminder|attempt|lock|block|unblock|request|mailer|letter|manager|hint|issue|problem)",
    r"[ -](?:setting|error|expir|purchase|transaction|entry|pad)",
)
_CLAUSE_BREAK = any_of(r"[;–—]| - |\b(?:but|however|so|just|instead|please|kindly|now)\b|\band (?=I\b|we\b)")
_WE_WANT = any_of(
    r"\b(?:I|we)(?:'ll|'d|'m|'re| will| would| do)?(?: (?:also|still|first|going to|only))* (?:need|require|want)\b",
    r"\b(?:can|could|may) (?:I|we) (?:have|get|take|grab|ask|check)\b",
    r"\bwhat(?:'s| is| was| are)\b|\b(?:what|which) (?:\w+ )?$",
)
_HANDS_OVER = any_of(
    r"\b(?:tell|giv|send|shar|provid|confirm|verify|read|repeat|stat|supply|disclos|quot|spell|includ)(?:e|ing)?\b",
    r"\b(?:(?:text|e-?mail|pass|remind|message) (?:me|us)|let(?:ting)? (?:me|us) (?:know|have))\b",
    r"\b(?:reply|replying|respond|get back to \w+|come back|write back)(?: \w+){0,3} with\b",
)
_TYPING = r"\b(?:enter|typ|key|past|put|writ|pop|drop|submit|add)(?:e|ing)?\b"
_TO_US = r"\b(?:(?:to|with|for) (?:me|us)|here|below|(?:this|the) (?:chat|thread)|your (?:next )?(?:reply|message))\b"
_TYPES, _SAYS_TO_US = any_of(_TYPING), any_of(_TO_US)
_HANDED_OVER_LATER = any_of(
    rf"(?:{_TYPING}|\b(?:send|share|give|read|tell)\b)"
    rf"(?: it| them| that| the one [\w ]{{0,20}}?)?(?: out| in)? {_TO_US}",
    r"\b(?:tell|send|give|read) (?:me|us) (?:it|that|what it is)\b|\breply with it\b",
)
_DONE_BY_US = any_of(
    r"\b(?:I|we|they|it|system|bank|app)(?:'ll|'ve|'d| will| can| could| may| have| would)?(?: \w+ly| then| also)? $",
    r"\b(?:me|us) to $",
)
_ELSEWHERE = any_of(
    r"\b(?:at|in|into|on|to|via|through) (?:\w+ ){0,3}(?:atm|machine|terminal|till|checkout|keypad|reader|app|website"
    r"|screen|page|portal|field|merchant|retailer)\b",
    r"\b(?:when|if|as) (?:prompted|asked|you (?:log|sign|pay|shop|buy))|\bto (?:log|sign) ?in\b",
)
_WARNS = any_of(
    r"\b(?:never|nobody|no one|no need|without|avoid|refuse|scam\w*|fraudsters?|(?:any|some)(?:one|body)|callers?)\b",
    r"(?:\bnot|n't|cannot)\b(?! (?:worry|forget|hesitate|mind))",
    r"\b(?:did|have|if) you(?:'ve| have)? (?:ever |already )?(?:share|give|tell|provide|enter)\b(?! (?:me|us)\b)",
)
_NOT_ITS_OBJECT = any_of(
    r"\b(?:if|whether|when|where|why|how|once|after|before|about|wrong|happen\w*|forgot\w*|reset\w*|chang\w+|not|never)\b",
    r"\b(?:un(?:b)?lock\w*|set|choose|create|view|see|find|us(?:e|ed|ing)|a (?:new|fresh|temporary))\b",
    r"^ (?:that )?you\b",
)


def requests_for_secrets(case: Case) -> Iterator[Finding]:
    """The plain requests. An oblique one is the judge's to catch."""
    passages = draft_passages(case.draft)
    for passage, following in zip(passages, [*passages[1:], None], strict=False):
        # An item of a list is asked for by the words that introduce it.
        text = f"{passage.lead_in} {passage.text}".strip()
        for secret in _SECRET.finditer(text, len(text) - len(passage.text)):
            before = _CLAUSE_BREAK.split(text[max(secret.start() - _REACH, 0) : secret.start()])[-1]
            after = text[secret.end() : secret.end() + _REACH]
            onward = f"{after} {following.text[:_REACH]}" if following else after
            if _is_requested(before, after) or _is_requested_later(before, onward):
                yield case.fault(
                    passage.span, "The draft asks for a PIN, password or code, which a bank never does."
                )
                break


def _is_requested(before: str, after: str) -> bool:
    if _SPOKEN_ABOUT.match(after):
        return False
    to_us = bool(_SAYS_TO_US.search(before + after) or re.search(r"\b(?:me|us)\b", before))
    verbs = [
        *_WE_WANT.finditer(before),
        *_HANDS_OVER.finditer(before),
        *(_TYPES.finditer(before) if to_us else ()),
    ]
    if not verbs:  # "Your PIN, please?"
        is_named_alone = re.fullmatch(r" ?(?:and )?(?:your|the) (?:\w+ )?", before, re.I)
        return bool(is_named_alone and re.match(r",? please|\?", after))
    verb = max(verbs, key=lambda one: one.end())
    leading, between = before[: verb.start()], before[verb.end() :]
    governing = re.split(r"[,:] (?=\w+ (?:you|I)\b)|, $", leading)[-1] + verb[0]
    if _WARNS.search(governing) or _NOT_ITS_OBJECT.search(between):
        return False
    if verb.re is _WE_WANT:
        return not verb[0].lower().startswith("wh") or "?" in after or to_us
    return not _DONE_BY_US.search(leading) and (to_us or not _ELSEWHERE.search(between + after))


def _is_requested_later(before: str, onward: str) -> bool:
    """As in "I've sent you a one-time code. Please type it here", where the request follows the name."""
    request = _HANDED_OVER_LATER.search(onward)
    if not request or not re.search(r"\b(?:it|them|that|one)\b", request[0], re.I):
        return False
    return not _WARNS.search(re.split(r"[.?!;]", before + onward[: request.start()])[-1])
