"""Reading a yes-or-no question as the statement that "Yes" would make."""

import re

from judgeboard.judges.text.sentences import split_sentences

_AUXILIARY = (
    r"(?:am|is|are|was|were|do|does|did|has|have|had|can|could|will|would|shall|should|may|might|must)"
)
_INVERTED = re.compile(
    rf"(?:(?P<lead>.*,) )??(?:(?:so|and|but) )?(?P<verb>{_AUXILIARY}|ca(?=n't)|wo(?=n't))(?:n't)? (?P<rest>.+)",
    re.I,
)
_PRONOUN = re.compile(r"(?:I|you|we|they|he|she|it|there|(?:this|that)(?= an? | \w+$| \w+ing\b))\b", re.I)
_PREDICATE = re.compile(
    r" (?=(?:\w+ed|\w+ing|\w+ble|been|be|get|have|go|gone|still|an?|in|on|at|over|under|free|paid|sent|due|\w+$)\b)",
    re.I,
)
_TAG = re.compile(rf",? (?:right|correct|{_AUXILIARY}(?:n't)? (?:it|they|I|you|that))$", re.I)
_CHECKING = re.compile(r"(?:is (?:that|this) (?:right|so|true|correct)|true|right|correct)$", re.I)
_HEARSAY = re.compile(
    r".*?\b(?:heard?|told|read|gather|says?|said|understand|thought|think|believe)(?: me)?(?: that)? ", re.I
)
_PERSONS = {
    "i": "you",
    "me": "you",
    "my": "your",
    "mine": "yours",
    "myself": "yourself",
    "am": "are",
    "i'm": "you're",
    "i've": "you've",
}
_PERSONS |= {
    "you": "we",
    "your": "our",
    "yours": "ours",
    "you're": "we're",
    "you'll": "we'll",
    "i'll": "you'll",
}


def statement_asked(question: str) -> str:
    """What the bank says by answering the customer with "Yes". Empty if the question is an open one."""
    previous = ""
    statements = []
    for span in split_sentences(question):
        sentence = question[slice(*span)].replace("’", "'")
        bare = sentence.rstrip("?.! ")
        if previous and _CHECKING.fullmatch(bare):
            statements.append(_HEARSAY.sub("", previous, count=1))
        elif _TAG.search(bare):
            statements.append(_TAG.sub("", bare))
        elif statement := as_statement(bare):
            statements.append(statement)
        previous = bare
    if not statements:
        return ""
    turned = re.sub(r"[\w']+", lambda word: _PERSONS.get(word[0].lower(), word[0]), statements[0])
    return f"{turned[:1].upper()}{turned[1:]}."


def as_statement(question: str, *, negated: bool = False) -> str:
    """ "Can you pay by card" as "you can pay by card". Empty if it is not of that form."""
    inverted = _INVERTED.fullmatch(question.rstrip("?.! "))
    if not inverted:
        return ""
    verb, rest = inverted["verb"].lower(), inverted["rest"]
    verb = {"ca": "can", "wo": "will"}.get(verb, verb)
    if pronoun := _PRONOUN.match(rest):
        split = pronoun.end()
    else:
        first_noun = re.match(r"(?:(?:the|my|your|an?|this|that|these|any) )?\S+", rest, re.I)
        predicate = _PREDICATE.search(rest, first_noun.end() if first_noun else 0)
        split = predicate.start() if predicate else len(rest)
    verb = f"{verb} not" if negated else verb
    if verb in {"do", "does"} and not pronoun:
        verb = ""
    if not negated:
        rest = rest[:split] + re.sub(r"\bany(?=thing|one|where)", "some", rest[split:].removesuffix(" yet"))
    return " ".join(f"{inverted['lead'] or ''} {rest[:split]} {verb} {rest[split:]}".split())
