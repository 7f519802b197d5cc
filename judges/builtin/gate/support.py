"""How far a source supports one claim."""

import re
from dataclasses import dataclass, replace

from judgeboard.judges.builtin.gate.conditions import dropped_conditions
from judgeboard.judges.builtin.gate.hypotheses import Claim
from judgeboard.judges.builtin.gate.source import Passage, Source, premise
from judgeboard.judges.builtin.gate.topics import topic_words
from judgeboard.judges.builtin.model.entailment import Inference, infer, infer_closely
from judgeboard.judges.builtin.model.odds import log_odds, probability
from judgeboard.judges.builtin.text.passages import content_words
from judgeboard.judges.gate.verdict import Case

_SURE, _CONVINCED = 0.97, 0.8
_NEARLY_ALL = 0.75
# The models are overconfident: a right answer and a wrong one can both be 0.99.
_TEMPERATURE = 1.7
# The large model leans to neutral on sound inferences, and on inventions it has no doubt at all.
_WEIGHT_OF_NEUTRAL = 0.25
_NEARLY_CERTAIN = 0.995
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
    """The passage that contradicts the claim, or whose condition it drops."""
    drops_condition: bool = False


def support_for(claim: Claim, case: Case, source: Source) -> Support:
    """The small model accepts a claim that repeats a passage. The second one reads every other claim."""
    if repeated := _repeated_passage(claim, source):
        if repeated == claim.text:
            return Support(_calibrated(log_odds(1.0)))
        quick = infer(repeated, claim.text)
        if quick.entailed >= _SURE:
            return Support(_calibrated(log_odds(quick.entailed)))
    hint = claim.antecedent or case.question
    pair = (f"{premise(source.evidence(claim.text, hint))} {claim.antecedent}".strip(), claim.text)
    careful = infer_closely(*pair)
    odds = log_odds(careful.entailed / (1 - (1 - _WEIGHT_OF_NEUTRAL) * careful.neutral))
    if careful.contradicted > max(careful.entailed, careful.neutral):
        return Support(_calibrated(odds), _contradicting(claim, hint, source))
    if odds < 0:
        if refusal := _REFUSAL.search(claim.text):
            return support_for(replace(claim, text=f"{claim.text[: refusal.start()]}."), case, source)
        odds = max(odds, _second_opinion(pair, careful, case, source))
    unmet = (
        _unmet_condition(claim, case, source, in_doubt=careful.entailed < _CONVINCED) if odds > 0 else None
    )
    return unmet or Support(_calibrated(odds))


def support_for_answer(statement: str, case: Case, source: Source, *, affirmed: bool, alone: bool) -> Support:
    """Support for a "Yes" or "No". One that stands alone must be shown right; one that is explained by
    claims, which are checked themselves, must only not be shown wrong.
    """
    yes, _, no = infer_closely(premise(source.evidence(statement, case.question)), statement)
    right, wrong = (yes, no) if affirmed else (no, yes)
    support = _calibrated(log_odds(right) if alone else _BENEFIT_OF_DOUBT - log_odds(wrong))
    against = next(iter(source.ranked(statement, limit=1)), None) if wrong > 0.5 else None
    return Support(support, against)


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
            return Support(_calibrated(log_odds(chance)), condition.passage, drops_condition=True)
    return None


def _contradicting(claim: Claim, hint: str, source: Source) -> Passage | None:
    """Of the closest passages, the one that most contradicts the claim when read alone."""
    candidates = source.ranked(claim.text, hint, limit=3)
    candidates += [passage for passage in source.record[-1:] if passage not in candidates]
    words = set(content_words(claim.text))
    scores = {}
    for passage in candidates:
        inference = infer(passage.text, claim.text)
        shared = len(words.intersection(content_words(passage.text))) / max(len(words), 1)
        # The small model finds contradictions between texts that merely differ, so some words must be shared.
        if shared >= 0.5 or (inference.contradicted > 0.5 and (shared >= 0.2 or passage.from_record)):
            scores[passage] = inference.contradicted + shared / 2
    return max(scores, key=scores.__getitem__, default=None)


def _calibrated(odds: float) -> float:
    return probability(odds / _TEMPERATURE)
