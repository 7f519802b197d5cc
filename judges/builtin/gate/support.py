"""How far a source supports one claim."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from judgeboard.judges.builtin.gate.claims import Claim
from judgeboard.judges.builtin.gate.conditions import dropped_conditions
from judgeboard.judges.builtin.gate.rule_exceptions import ignored_refusal, is_qualified, possible_exceptions
from judgeboard.judges.builtin.gate.source import Passage, Source, premise
from judgeboard.judges.builtin.gate.topics import topic_words
from judgeboard.judges.builtin.model.entailment import Inference, infer, infer_closely
from judgeboard.judges.builtin.model.odds import log_odds, probability
from judgeboard.judges.gate.verdict import Case
from judgeboard.judges.text.retrieval import content_words

_SURE, _PLAINLY, _CONVINCED = 0.97, 0.9, 0.8
_NEARLY_ALL, _MUCH = 0.75, 0.4
# The models are overconfident: a right answer and a wrong one can both be 0.99.
_TEMPERATURE = 1.7
# The large model leans to neutral on sound inferences, and on inventions it has no doubt at all.
_WEIGHT_OF_NEUTRAL = 0.25
_NEARLY_CERTAIN = 0.995
_IN_GRAVE_DOUBT = 0.1
# In log-odds.
_DOUBT, _DOUBT_PER_NEW_WORD, _DOUBT_IF_CONTRADICTED = 2.0, 1.7, 8.0
_BENEFIT_OF_DOUBT = 2.0
# "..., so we can't do that" promises nothing. If nothing contradicts it, it stands or falls with its reason.
_REFUSAL = re.compile(
    r",? (?:so|which means) (?:I'm afraid |unfortunately,? )?(?:\w+ ){1,3}?"
    r"(?:can't|cannot|(?:\w+n't|not) (?:yet )?(?:be )?(?:qualify|eligible|available|possible|able|covered))"
    r"\b[^,\d]*$"
)


@dataclass(frozen=True)
class Support:
    probability: float
    against: Passage | None = None
    fault: Literal["conflict", "condition", "exception"] = "conflict"
    """Whether that passage contradicts the claim, sets a condition that it drops, or makes an exception to it."""


def support_for(claim: Claim, case: Case, source: Source) -> Support:
    """Time goes with the words read, so the readings grow longer until one of them is sure."""
    excerpt = source.excerpt(claim.text, claim.antecedent or case.question)
    support = (
        _from_repetition(claim, source)
        or _from_excerpt(claim, case, source, excerpt)
        or _from_all_evidence(claim, case, source)
    )
    return (support.probability >= 0.5 and _overruled(claim, case, source, excerpt)) or support


def support_for_answer(statement: str, case: Case, source: Source, *, affirmed: bool, alone: bool) -> Support:
    """Support for a "Yes" or "No". One that stands alone must be shown right; one that is explained by
    claims, which are checked themselves, must only not be shown wrong.
    """
    yes, _, no = infer_closely(premise(source.evidence(statement, case.question)), statement)
    right, wrong = (yes, no) if affirmed else (no, yes)
    support = _calibrated(log_odds(right) if alone else _BENEFIT_OF_DOUBT - log_odds(wrong))
    against = next(iter(source.ranked(statement, limit=1)), None) if wrong > 0.5 else None
    return Support(support, against)


def _from_repetition(claim: Claim, source: Source) -> Support | None:
    """The small model is enough for a claim that repeats a passage."""
    if not (repeated := _repeated_passage(claim, source)):
        return None
    entailed = 1.0 if repeated == claim.text else infer(repeated, claim.text).entailed
    return Support(_calibrated(log_odds(entailed))) if entailed >= _SURE else None


def _from_excerpt(claim: Claim, case: Case, source: Source, excerpt: Sequence[Passage]) -> Support | None:
    """Tried only where the excerpt holds much of the claim, and nothing seems to hang on the rest of the source."""
    words, text = set(content_words(claim.text)), premise(excerpt)
    held = words.intersection(content_words(text))
    if not held or len(held) < _MUCH * len(words) or not source.has_short_record:
        return None
    if is_qualified(excerpt, source) or any(dropped_conditions(claim.text, case.draft, source)):
        return None
    reading = infer_closely(f"{text} {claim.antecedent}".strip(), claim.text)
    if reading.entailed >= _SURE:
        return Support(_calibrated(_log_odds_of(reading)))
    if reading.contradicted >= _PLAINLY and not any(
        possible_exceptions(claim.text, case.draft, excerpt, source)
    ):
        return Support(_calibrated(_log_odds_of(reading)), _contradicting(claim, excerpt, source))
    return None


def _from_all_evidence(claim: Claim, case: Case, source: Source) -> Support:
    hint = claim.antecedent or case.question
    pair = (f"{premise(source.evidence(claim.text, hint))} {claim.antecedent}".strip(), claim.text)
    careful = infer_closely(*pair)
    odds = _log_odds_of(careful)
    if careful.contradicted > max(careful.entailed, careful.neutral):
        return Support(
            _calibrated(odds), _contradicting(claim, source.ranked(claim.text, hint, limit=3), source)
        )
    if odds < 0:
        if refusal := _REFUSAL.search(claim.text):
            return support_for(replace(claim, text=f"{claim.text[: refusal.start()]}."), case, source)
        odds = max(odds, _second_opinion(pair, careful, case, source))
    unmet = (
        _unmet_condition(claim, case, source, in_doubt=careful.entailed < _CONVINCED) if odds > 0 else None
    )
    return unmet or Support(_calibrated(odds))


def _repeated_passage(claim: Claim, source: Source) -> str:
    """Text with all of the claim's words: the record, or a passage with too little else to hide a condition."""
    words = set(content_words(claim.text))
    for passage in source.ranked(claim.text, limit=1):
        held = set(content_words(passage.text))
        if words <= held and len(words) >= _NEARLY_ALL * len(held):
            return passage.text
    in_record = words and source.has_short_record and words <= set(content_words(source.record_text))
    return source.record_text if in_record else ""


def _second_opinion(pair: tuple[str, str], careful: Inference, case: Case, source: Source) -> float:
    """The large model calls a fair inference neutral. The small one is looser, and may speak for a claim
    that brings in nothing new.
    """
    new_words = [
        word for word in topic_words(pair[1]) - topic_words(case.question) if word not in source.index
    ]
    loose = infer(*pair)
    doubt = _DOUBT + _DOUBT_PER_NEW_WORD * len(new_words) + _DOUBT_IF_CONTRADICTED * careful.contradicted
    return min(log_odds(loose.entailed), log_odds(_NEARLY_CERTAIN)) - doubt


def _unmet_condition(claim: Claim, case: Case, source: Source, *, in_doubt: bool) -> Support | None:
    """The record must not rule out a condition that the draft leaves out. For a claim in doubt, it must meet it."""
    for condition in dropped_conditions(claim.text, case.draft, source):
        if source.record:
            met = infer_closely(source.record_text, condition.text)
        else:
            met = Inference(entailed=0.0, neutral=1.0, contradicted=0.0)
        chance = met.entailed if in_doubt else 1 - met.contradicted
        if chance < 0.5:
            return Support(_calibrated(log_odds(chance)), condition.passage, "condition")
    return None


def _overruled(claim: Claim, case: Case, source: Source, excerpt: Sequence[Passage]) -> Support | None:
    """Shown a rule beside its exception, the model sides with the rule. So it is shown the exception alone."""
    if status := ignored_refusal(claim.text, case.draft, excerpt, source):
        return Support(_IN_GRAVE_DOUBT, status, "exception")
    for passage in possible_exceptions(claim.text, case.draft, excerpt, source):
        if infer_closely(passage.text, claim.text).contradicted < 0.5:
            continue
        contradicted = infer_closely(premise({passage, *source.record_on(passage)}), claim.text).contradicted
        if contradicted >= _PLAINLY:
            return Support(_calibrated(log_odds(1 - contradicted)), passage, "exception")
    return None


def _contradicting(claim: Claim, closest: Sequence[Passage], source: Source) -> Passage | None:
    """Of the closest passages and the record's last field, the one that most contradicts the claim alone."""
    words, scores = set(content_words(claim.text)), {}
    for passage in dict.fromkeys([*closest, *source.record[-1:]]):
        shared = len(words.intersection(content_words(passage.text))) / max(len(words), 1)
        # The small model finds contradictions between texts that merely differ, so some words must be shared.
        if shared >= 0.2 or passage in source.record[-1:] or (shared and passage.from_record):
            contradicted = infer(passage.text, claim.text).contradicted
            if shared >= 0.5 or contradicted > 0.5:
                scores[passage] = contradicted + shared / 2
    return max(scores, key=scores.__getitem__, default=None)


def _log_odds_of(careful: Inference) -> float:
    return log_odds(careful.entailed / (1 - (1 - _WEIGHT_OF_NEUTRAL) * careful.neutral))


def _calibrated(odds: float) -> float:
    return probability(odds / _TEMPERATURE)
