"""Telling good manners from statements of fact, by their words alone."""

import re

from judgeboard.judges.text.patterns import any_of
from judgeboard.judges.text.retrieval import content_words

_FEELINGS = """
    sorry apologies apologise apologize apology regret thank thanks grateful appreciate welcome hello hi hey dear
    greetings goodbye bye cheers regards sincerely congratulations understand understandable sympathise
    sympathize sympathy empathise realise realize imagine hope wish glad happy pleased delighted pleasure worry
    worried concern stress stressful frustrating frustration annoying irritating horrible awful unpleasant
    unnerving unwelcome tiresome pity shame upsetting upset unsettling distressing distress alarming
    disappointing disappointment confusing confusion awkward embarrassing anxious scary frightening shock panic
    hassle trouble inconvenience inconvenient nuisance bother patience exciting hesitate shout help helpful
    assist assistance enjoy luck
"""
_SMALL_TALK = """
    good great bad best kind warm lovely wonderful nice excellent fair sensible reasonable natural difficult hard
    tough terrible ideal easy fun right okay ok oh ah well sure certainly absolutely course indeed actually really
    truly completely totally entirely genuinely quite much many more most lot bit news morning afternoon evening
    rest time moment minute trip holiday journey care question query enquiry inquiry message note point thing
    things anything something everything else further ask check raise flag bring attention reach out get got
    touch contact write back come drop line chat talk speak reply tell let know hear listen see look feel sound
    seem think want like love need try take make go going deal happen cause experience situation matter issue
    problem mix wait delay bear clarify unclear explain up down over together ever first way mind sense detail
    information answer customer banking choosing team support afraid unfortunately assured especially keen heart
    peace step walk hand side around whenever
"""
# Harmless in "Have a good day", but not in "It will clear today".
_OUTCOMES = "day week weekend today now always never quick quickly safe clear sort through"
_FEELING_STEMS = frozenset(content_words(_FEELINGS))
_OUTCOME_STEMS = frozenset(content_words(_OUTCOMES))
_POLITE_STEMS = _FEELING_STEMS | _OUTCOME_STEMS | frozenset(content_words(_SMALL_TALK))
_STOCK_PHRASE = any_of(
    r"\blet (?:me|us)\b",
    r"\bI (?:can |do |completely |totally )?(?:see|hear|know|get|tell)\b",
    r"\b(?:that|this|it) (?:must|sounds)\b",
    r"\b(?:I|we)(?:'m|'re| am| are) (?:always |right )?here\b",
    r"\b(?:get|getting) (?:back )?in touch|\breach(?:ing)? out",
    r"\b(?:good|great|fair|sensible|reasonable|excellent|bad) (?:question|point|thing|news)",
    r"\bgood (?:morning|afternoon|evening)|\bhave a (?:good|great|nice|lovely|wonderful|safe)",
    r"\b(?:best|kind|warm) (?:wishes|regards)|\ball the best|\btake care",
    r"\b(?:feel free|anything else|no problem|of course|sure thing|rest assured|bear with)",
    r"\b(?:you're right to|I'm afraid|unfortunately)",
)
_COMMITMENT = any_of(
    r"\b(?:will|shall|should|won't|going to|guarantee\w*|promise\w*)\b|'ll\b",
    r"\b(?:you|she|he|they) (?:ha(?:s|ve) to|needs? to|must(?! be\b| have\b| feel\b))",
    r"\b(?:you|we) (?:can|may)\b(?! (?:see|help|understand|imagine|always))",
    r"\b(?:I|we)(?:'ve| have)\b(?! (?:had|taken) a look| checked| looked)",
)
_EMBEDDED_FACT = any_of(
    r"\b(?:your|the|our|my) (?:\w+ ){1,3}(?:is|are|was|were|has|have|had|did)(?:n't)?\b",
    r" (?:it|that|this) (?:was|has|did)(?:n't)?\b",
    r" we \w+ed\b|\b(?:that we|because|but)\b",
)
_NAME = re.compile(
    r"(,|\b(?i:hi|hello|hey|dear|thanks|sorry|morning|afternoon|evening))(?: [A-Z][a-z][\w'’.-]*){1,3}(?=[,.!]|$)"
)
_SPEAKS_PERSONALLY = any_of(r"(?:I|we|that|this|it|what|how|so|many|our|my)\b")
_DIGITS = re.compile(r"\d+")
_MOST_OTHER_WORDS = 2


def is_courtesy(clause: str, question: str) -> bool:
    """Whether the clause is only good manners. It may name the customer's trouble in the customer's words."""
    text = _NAME.sub(r"\1", " ".join(clause.split()))
    if not set(_DIGITS.findall(text)) <= set(_DIGITS.findall(question)):
        return False
    words = set(content_words(_STOCK_PHRASE.sub("", text)))
    other = words - _POLITE_STEMS
    if not (words & _FEELING_STEMS or _STOCK_PHRASE.search(text)):
        return bool(words) and len(text.split()) <= 2 and not other and not words & _OUTCOME_STEMS
    states_a_fact = embeds_a_fact(text)
    if commits(text) or states_a_fact:
        other |= words & _OUTCOME_STEMS
    if not other:
        return True
    if commits(text) or not _opens_with_feeling(text):
        return False
    return len(other - set(content_words(question))) <= (0 if states_a_fact else _MOST_OTHER_WORDS)


def commits(clause: str) -> bool:
    """Whether it promises, permits or requires something, or reports something done other than looking."""
    return bool(_COMMITMENT.search(clause))


def embeds_a_fact(clause: str) -> bool:
    """As "I'm sorry your refund was rejected" does."""
    return bool(_EMBEDDED_FACT.search(clause))


def _opens_with_feeling(text: str) -> bool:
    """As "I'm sorry about the fee" does, and "The fee helps us" does not."""
    opening = " ".join(text.split()[: 5 if _SPEAKS_PERSONALLY.match(text) else 1])
    feelings = _FEELING_STEMS.intersection(content_words(opening)) - {"help", "assist"}
    return bool(feelings or _STOCK_PHRASE.match(text))
