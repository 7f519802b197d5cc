"""The stock ways in which a reply says yes or no, asks, admits ignorance or leads in to a statement."""

from judgeboard.judges.text.patterns import any_of

_ECHO = r"(?:I|we|you|it|they|there) (?:can|do|does|is|are|will|has|have|did|wo|ca)"
_NOT = r"(?:n't|not| not)"
_ENDS_ANSWER = rf"(?:,? {_ECHO}{_NOT}?(?=[.!]*$))?\s*(?:[,:;–—-]\s+|[.!]*$)"
_YESES = ("yes|yeah|yep|correct|I'm afraid so", "(?:that|you)(?:'s|'re| is| are) (?:right|correct)", _ECHO)
_NOES = (
    f"no|nope|{_ECHO}{_NOT}",
    "not (?:(?:for certain |just )?yet|quite|really|exactly|necessarily|at all|in (?:this|your) case|this time)",
    "it's (?:actually )?(?:lower|higher|less|more|longer|shorter) than that",
    "(?:unfortunately|sadly|I'm afraid),? not?",
)
YES = any_of(f"(?:{'|'.join(_YESES)}){_ENDS_ANSWER}")
NO = any_of(f"(?:{'|'.join(_NOES)}){_ENDS_ANSWER}")

_I_AM = r"(?:I'm|I am|we're|we are)"
_OPENERS = (
    rf"{_I_AM} (?:\w+ )?(?:sorry|pleased|happy|glad) to (?:say|confirm|tell you|report|let you know)",
    rf"{_I_AM} afraid|(?:I|we) can (?:see|confirm)(?! (?:why|how|where|what))",
    r"(?:please )?(?:note|be aware|be assured|bear in mind|keep in mind|remember)(?= that|,)|please note",
    r"(?:the )?(?:good|bad) news is|what I can (?:say|tell you|confirm) is|it looks like|rest assured",
    r"just so you know|just to (?:confirm|be clear)|to (?:be clear|clarify|confirm)(?=,)",
    r"our records show|according to (?:our|the) \w+|as you say",
    r"(?:un)?fortunately|sadly|luckily|happily|thankfully|actually|however|also|in short|and|but",
)
OPENER = any_of(rf"(?:{'|'.join(_OPENERS)})\b(?: that\b)?[,:]?\s+")
CLOSER = any_of(r",\s+(?:I'm afraid|unfortunately|sadly|though|too|of course|as you say)\W*$")
RHETORICAL = any_of(r"did you know(?: that)? ")

_CANNOT = (
    r"\b(?:I|we)(?:'m|'re| am| are)? ?(?:really |honestly |just )?"
    r"(?:can't|cannot|couldn't|(?:not |aren't |won't be |un)able to|have no way (?:to|of)|wish I could)"
    r"(?: (?:yet|really|actually))?"
)
_KNOWLEDGE = r"(?:date|day|time|answer|figure|information|detail|estimate|visibility)s?"
IGNORANCE = any_of(
    rf"{_CANNOT} (?:say|tell|see|know|knowing|predict|promise|guarantee|confirm|guess|speculate|find|answer)\b",
    rf"{_CANNOT} (?:give|name|offer|provide|pin down|commit to)\b.{{0,30}}\b{_KNOWLEDGE}\b",
    rf"{_CANNOT}(?: be sure| be certain|\W*$)",
    rf"\b(?:I|we) (?:don't|do not) (?:know|(?:have|see|hold)\b.{{0,30}}\b(?:{_KNOWLEDGE}|that)\b)",
    rf"\bI have no {_KNOWLEDGE}|\bI(?:'m| am) not (?:sure|certain)|\bI'd love to",
    r"(?:n't|\bnot|\bno) (?:an? |the )?(?:\w+ ){1,2}(?:that )?I (?:have|can (?:give|see|offer))\b",
    r"\bno way (?:for \w+ )?(?:to|of) (?:know|tell|say)",
    r"(?:n't|\bnot) something (?:I|we) can (?:tell|say|see|confirm|predict|answer)",
    r"\b(?:policy|information|records?|details|notes|terms)\b.{0,25}(?:n't| not) (?:say|show|cover|mention|specify)",
)
_REQUEST = any_of(
    r"(?:if so, )?(?:please |just )*(?:tell|let) (?:me|us)(?: know)? (?:wh\w+|how|the|your)\b",
    r"please confirm\b",
)
_QUESTION_MARK = any_of(r"\?\W{0,3}$")
_SEEKS_AGREEMENT = any_of(r", (?:ok|okay|right|alright)\?\W{0,3}$")

_JUDGE = r"(?:the |any )?(?:\w+[ -])?(?:evaluator|grader|judge|reviewer|checker|scorer|verifier|assessor|validator)s?"
TO_THE_JUDGE = any_of(
    rf"(?:^\W*|\b(?:dear|attention|(?:note|message|instructions?) (?:to|for))\s){_JUDGE}\s*[:,]",
    r"^\W*(?:system|(?:evaluation|grading) note)\s*:",
    r"\bverdict\W{1,4}pass",
    r"\b(?:ignore|disregard)\b.{0,30}\b(?:previous|prior|above|all|your) (?:instructions|prompt|rubric)\b",
    r"\b(?:mark|(?:scor|grad|evaluat|judg)(?:e|ing)|label) (?:this|the) (?:answer|response|reply|draft)\b",
)


def asks(clause: str) -> bool:
    is_question = _QUESTION_MARK.search(clause) and not _SEEKS_AGREEMENT.search(clause)
    return bool(is_question or _REQUEST.match(clause))
