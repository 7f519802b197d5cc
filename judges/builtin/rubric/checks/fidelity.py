"""Details that entailment overlooks: whom a fact concerns, and how sure the speaker was."""

import re

from judgeboard.judges.builtin.rubric.dialogue import Utterance, read_dialogue
from judgeboard.judges.builtin.rubric.faults import Fault, answer_from, not_applicable, quote
from judgeboard.judges.builtin.rubric.section import Section
from judgeboard.judges.builtin.rubric.stance import stance_on
from judgeboard.judges.rubric.answers import CheckAnswer
from judgeboard.judges.rubric.wording import find, without, word_file
from judgeboard.judges.text.retrieval import content_words

_NEARBY_SENTENCES = 2
_CANDIDATES = 3
_SAME_FACT = 0.6
_DOUBT_REACHES = 7


def right_person(section: Section) -> CheckAnswer:
    faults, checked = [], False
    for statement in section.statements:
        text = section.text[slice(*statement)]
        # After a relative has been named, "she" may be that relative.
        so_far = section.text[: statement[1]]
        after_a_relative = find("@relative, family, familial", so_far) and not find("^ the? patient", text)
        fact = without("@relative, @note_words", text)
        sources = _sources(section, fact)
        written = _people(text)
        if not (written or any(_people(said.text) for said in sources)):
            continue
        checked = True
        here = quote("output", section.text, statement)
        there = [quote("transcript", section.transcript, said.exchange) for said in sources[:1]]
        spoken = {person for said in sources for person in _people_around(section, said)}
        if not sources:
            # A spouse is often spoken of by name alone.
            spoken = _people(f"{section.transcript} spouse")
        if written - spoken and not _is_informant(text, section):
            faults.append(Fault("The transcript does not say this of that person.", (here, *there)))
        elif (
            not (written or after_a_relative)
            and sources
            and all(_of_a_relative(fact, one) for one in sources)
        ):
            faults.append(Fault("In the transcript this concerns someone else.", (here, *there)))
    if not checked:
        return not_applicable("No third party was found in what the section covers.")
    return answer_from(faults, "Each fact concerns the same person as in the transcript.")


def certainty_kept(section: Section) -> CheckAnswer:
    faults, checked = [], False
    for statement in section.statements:
        text = section.text[slice(*statement)]
        fact = without("@note_words", text)
        sources = [said for said in _sources(section, fact) if not said.is_question]
        if not sources or not all(_is_hedged(fact, said.text) for said in sources):
            continue
        checked = True
        if not find("@hedge, @soft_hedge", text) and stance_on(text, (len(text), len(text))) == "affirmed":
            quotes = (
                quote("output", section.text, statement),
                quote("transcript", section.transcript, sources[0].span),
            )
            faults.append(Fault("The speaker was unsure of this, but the section states it as fact.", quotes))
    if not checked:
        return not_applicable("Nothing that the section covers was found to be uncertain.")
    return answer_from(faults, "What was uncertain is still given as uncertain.")


def _sources(section: Section, fact: str) -> list[Utterance]:
    """The sentences that a fact was evidently taken from: those that hold most of its words."""
    words = set(content_words(fact))
    shared = [
        (len(words & set(content_words(said.text))), said) for said in section.closest(fact, _CANDIDATES)
    ]
    best = max((count for count, _ in shared), default=0)
    return [said for count, said in shared if count == best and count >= _SAME_FACT * len(words)]


def _is_hedged(fact: str, sentence: str) -> bool:
    """Whether most of what the two share comes after a word of doubt."""
    hedge = find("@hedge", without("@false_hedge", sentence))
    words = set(content_words(fact))
    scope = " ".join(sentence[hedge.end() :].split()[:_DOUBT_REACHES]) if hedge else ""
    doubted = words & set(content_words(scope))
    return 2 * len(doubted) > len(words & set(content_words(sentence)))


def _people(text: str) -> set[str]:
    return {phrases for phrases in word_file("synonyms")["people"] if find(phrases, text)}


def _people_around(section: Section, said: Utterance) -> set[str]:
    """Those named in the sentence, with those named just before if it may be referring back to them."""
    own = _people(section.transcript[slice(*said.exchange)])
    if own and not find("he, she, they, him, her, his, their, both", said.text):
        return own
    dialogue = read_dialogue(section.transcript)
    place = dialogue.index(said)
    near = dialogue[max(place - 2 * _NEARBY_SENTENCES, 0) : place + _NEARBY_SENTENCES]
    return own | _people(" ".join(one.text for one in near))


def _is_informant(statement: str, section: Section) -> bool:
    """A relative who speaks in the consultation is named by a speaker label, not in the sentence."""
    return bool(find("@relative @reporting", statement)) and _people(statement) <= _people(section.transcript)


def _of_a_relative(fact: str, said: Utterance) -> bool:
    """Whether the fact comes from a clause that is about the speaker's relative alone."""
    subject = find("^ yes/no/well/and? my @relative, my @relative who", said.text)
    clause = re.split(r",|\b(?:and|but|so|when)\b", said.text[subject.end() :])[0] if subject else ""
    words = set(content_words(fact))
    return len(words & set(content_words(clause))) >= _SAME_FACT * len(words) and not find(
        "i, me, my, we, us, @reporting", clause
    )
