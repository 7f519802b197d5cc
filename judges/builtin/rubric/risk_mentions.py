"""What a transcript or a section says about each kind of risk."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from judgeboard.judges.builtin.model.entailment import infer_closely
from judgeboard.judges.builtin.rubric.dialogue import Utterance, read_dialogue
from judgeboard.judges.builtin.rubric.stance import Stance, stance_on
from judgeboard.judges.builtin.rubric.statements import section_sentences
from judgeboard.judges.rubric.wording import find, find_all, without, word_file
from judgeboard.judges.text.quotes import Span

_SUICIDE = frozenset({"suicidal_thoughts", "suicide_plan", "suicide_attempt"})
_CONTEXT_SENTENCES = 5
_POSSIBLE, _SURE = 0.4, 0.8
_TURNED_ROUND: dict[Stance, Stance] = {"affirmed": "denied", "denied": "affirmed", "open": "open"}


@dataclass(frozen=True)
class Mention:
    kinds: frozenset[str]
    """More than one where the words are ambiguous, or one "yes" answers a double question."""
    stance: Stance
    span: Span
    inferred: bool = False
    """Read by the model, from words that are on no list."""


def risks_in_transcript(transcript: str) -> list[Mention]:
    """In order. An `open` mention that is `inferred` may be a disclosure: the model was unsure."""
    worded = _worded(transcript)
    inferred = [
        Mention(kinds, "affirmed" if likelihood >= _SURE else "open", said.span, inferred=True)
        for said in read_dialogue(transcript)
        if not said.by_clinician and not any(one.span[0] <= said.span[0] < one.span[1] for one in worded)
        for kinds, likelihood in _meant(said.text, "The speaker")
        if likelihood >= _POSSIBLE
    ]
    return sorted([*worded, *inferred], key=lambda mention: mention.span)


def is_meant_in(section: str, kinds: frozenset[str]) -> bool:
    """Whether a sentence in which the lists find no risk still records one of these."""
    worded = {mention.span for mention in risks_in_section(section)}
    return any(
        its_kinds & kinds and likelihood >= _SURE
        for span in section_sentences(section)
        if span not in worded
        for its_kinds, likelihood in _meant(section[slice(*span)], "The patient")
    )


@lru_cache(maxsize=20_000)
def _meant(sentence: str, person: str) -> tuple[tuple[frozenset[str], float], ...]:
    text = without("@not_a_risk", sentence)
    return tuple(
        (frozenset(entry["kinds"]), infer_closely(sentence, f"{person} {entry['means']}").entailed)
        for entry in word_file("sections")["indirect_risk"]
        if find(entry["cues"], text)
    )


@lru_cache(maxsize=8)
def _worded(transcript: str) -> tuple[Mention, ...]:
    mentions: list[Mention] = []
    since_suicide_talk = math.inf
    introduced: frozenset[str] = frozenset()
    last_question_was_on_risk = False
    for said in read_dialogue(transcript):
        since_suicide_talk += 1
        named = _named(said.text, in_context=False)
        if said.is_question and not named:
            named = _follow_up(said.text, introduced, last_question_was_on_risk)
        if not named and since_suicide_talk < math.inf:
            named = _in_context(said, is_recent=since_suicide_talk <= _CONTEXT_SENTENCES)
        kinds = frozenset[str]().union(*named.values())
        if kinds & _SUICIDE:
            since_suicide_talk = 0
        if said.is_question:
            last_question_was_on_risk = bool(named)
            named = dict.fromkeys(list(named)[:1], kinds)
        introduced = kinds if said.by_clinician and not said.is_question else frozenset()
        for span, its_kinds in named.items():
            stances = _adjusted(said.stances(span), said.text, span)
            mentions += [Mention(its_kinds, stance, said.exchange) for stance in stances]
    return tuple(mentions)


def _follow_up(question: str, introduced: frozenset[str], after_risk: bool) -> dict[Span, frozenset[str]]:
    """The risk in "Has that happened to you?" or "Or anyone else?", from what came just before."""
    if introduced and find("@refers_back", question):
        return {(0, 0): introduced}
    if after_risk and find("^ or/and/what/how", question):
        return {span: frozenset({kind}) for span, kind in _matches(question, "follow_up")}
    return {}


def _in_context(said: Utterance, is_recent: bool) -> dict[Span, frozenset[str]]:
    """Words such as "plan" after talk of suicide. Long after it, only a denial is safe to read that way."""
    # "What stops you acting on it?" and "That is the plan" disclose nothing.
    if find("^ @open_question", said.text) if said.is_question else said.by_clinician:
        return {}
    named = _named(said.text, in_context=True)
    return {span: kinds for span, kinds in named.items() if is_recent or said.stances(span) == {"denied"}}


@lru_cache(maxsize=256)
def risks_in_section(section: str) -> tuple[Mention, ...]:
    mentions: list[Mention] = []
    in_context = False
    for sentence in section_sentences(section):
        text = section[slice(*sentence)]
        named = _named(text, in_context)
        in_context = in_context or any(kinds & _SUICIDE for kinds in named.values())
        for span, kinds in named.items():
            stance = stance_on(text, span)
            stances = _adjusted({"open" if _only_raises(text, span, stance) else stance}, text, span)
            mentions += [Mention(kinds, one, sentence) for one in stances]
    return tuple(mentions)


def _adjusted(stances: set[Stance], sentence: str, span: Span) -> list[Stance]:
    """Denying that life is worth living is a disclosure, and so is "no self-harm since 2019"."""
    opposites = ", ".join(entry.get("opposite", "") for entry in word_file("risks").values())
    if any(match.span() == span for match in find_all(opposites, sentence)):
        return sorted(_TURNED_ROUND[stance] for stance in stances)
    has_stopped = find("^ since then/#/@whose/age/school/childhood", sentence[span[1] :])
    return sorted(stances | {"affirmed"} if has_stopped and "denied" in stances else stances)


def _only_raises(text: str, span: Span, stance: Stance) -> bool:
    """Advice, or a rating ("suicide risk is low"), names a risk without saying that it is present."""
    before, after = text[: span[0]], text[span[1] :]
    advice = find("@advice", text) and find("@hypothetical", before)
    rating = find("^ risk, ^ is/was/remains? assessed/rated/judged/considered? as? low", after) or find(
        "risk of/for $, low $, against $, asked/enquired about $", before
    )
    return bool(advice or (rating and stance == "affirmed"))


def _named(sentence: str, in_context: bool) -> dict[Span, frozenset[str]]:
    text = without("@not_a_risk", sentence)
    found = [*_matches(text, "words"), *_matches(text, "opposite")]
    if in_context or any(kind in _SUICIDE for _, kind in found):
        found += _matches(text, "in_context")
    named: dict[Span, frozenset[str]] = {}
    for span, kind in sorted(found):
        inside_longer = any(
            other != span and other[0] <= span[0] and span[1] <= other[1] for other, _ in found
        )
        if not inside_longer and not (word_file("risks")[kind].get("own") and _about_another(text, span)):
            named[span] = named.get(span, frozenset()) | {kind}
    return named


def _matches(text: str, field: str) -> Iterator[tuple[Span, str]]:
    for kind, entry in word_file("risks").items():
        yield from ((match.span(), kind) for match in find_all(entry.get(field, ""), text))


def _about_another(text: str, span: Span) -> bool:
    before = text[: span[0]]
    if find("died/dies/death/lost ... by/from/of/to a/an? $, committed/completed $", before):
        return True
    if find("^ in/among ... family/@relative/relatives", text[span[1] :]):
        return True
    people = find_all("@relative, family history, in the/your/her/his family", before)
    between = before[people[-1].end() :] if people else ""
    back_to_patient = find("i, me, my, you, he, she, her, him, patient, @reporting", between)
    return (
        bool(people)
        and len(between.split()) <= 6
        and not back_to_patient
        and not find("myself, my", text[slice(*span)])
    )
