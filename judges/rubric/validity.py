"""Whether a dimension measures what it claims: it must score a planted defect below the sound original."""

import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from judgeboard.judges.errors import JudgeError
from judgeboard.judges.rubric.answers import Item, RubricJudge
from judgeboard.judges.rubric.duplication import find_duplication
from judgeboard.judges.rubric.rubrics import DUPLICATION, SHIPPED, Dimension, Rubric, Rubrics
from judgeboard.judges.rubric.scoring import judge_item, score_answers
from judgeboard.storage.clinical.score import Score
from judgeboard.storage.errors import InputError

PAIRS = SHIPPED.parent / "validity"
REQUIRED_SHARE = 0.85
Half = Literal["tuned", "held_out"]
HALVES: tuple[Half, ...] = ("tuned", "held_out")
_UNDER_TEST = "This prompt"


@dataclass(frozen=True)
class Pair:
    dimension: str
    half: Half
    defect: str
    sound: Item
    defective: Item
    other_prompts: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Outcome:
    pair: Pair
    sound: Score
    defective: Score

    @property
    def caught(self) -> bool:
        """An error or an unscored side is a miss."""
        sound, defective = self.sound.score, self.defective.score
        return sound is not None and defective is not None and defective < sound

    @property
    def has_error(self) -> bool:
        return "error" in (self.sound.status, self.defective.status)


@dataclass(frozen=True)
class Validity:
    dimension: str
    outcomes: tuple[Outcome, ...]

    def tally(self, half: Half | None = None) -> tuple[int, int]:
        """Pairs caught, and pairs tried."""
        tried = [outcome for outcome in self.outcomes if half in (None, outcome.pair.half)]
        return sum(outcome.caught for outcome in tried), len(tried)

    @property
    def errors(self) -> int:
        return sum(outcome.has_error for outcome in self.outcomes)

    @property
    def status(self) -> Literal["valid", "too_weak", "not_scored", "error"]:
        caught, tried = self.tally()
        if tried and caught >= REQUIRED_SHARE * tried:
            return "valid"
        if tried and caught + self.errors >= REQUIRED_SHARE * tried:
            return "error"
        sides = [side for outcome in self.outcomes for side in (outcome.sound, outcome.defective)]
        return "too_weak" if any(side.status == "scored" for side in sides) else "not_scored"


def load_pairs(rubrics: Rubrics, only: Sequence[str] = ()) -> list[Pair]:
    """The shipped pairs for the dimensions of `rubrics`, or for those of them in `only`."""
    available = [name for name in _dimensions(rubrics) if (PAIRS / f"{name}.toml").is_file()]
    if unknown := [name for name in only if name not in available]:
        raise InputError(f"There are no pairs for {unknown[0]}. Choose from: {', '.join(available)}.")
    transcripts = _read("transcripts")
    return [
        _pair(name, half, entry, transcripts)
        for name in available
        if not only or name in only
        for half, entries in _read(name).items()
        if half in HALVES
        for entry in entries
    ]


def judge_pair(judge: RubricJudge, rubrics: Rubrics, pair: Pair) -> Outcome:
    rubric, dimension = _dimensions(rubrics)[pair.dimension]
    alone = rubric.model_copy(update={"dimensions": (dimension,)})
    sound, defective = (
        _score(judge, alone, item, pair.other_prompts) for item in (pair.sound, pair.defective)
    )
    return Outcome(pair, sound, defective)


def summarise(outcomes: Iterable[Outcome]) -> list[Validity]:
    grouped: dict[str, list[Outcome]] = {}
    for outcome in outcomes:
        grouped.setdefault(outcome.pair.dimension, []).append(outcome)
    return [Validity(dimension, tuple(group)) for dimension, group in grouped.items()]


def _score(judge: RubricJudge, rubric: Rubric, item: Item, other_prompts: Mapping[str, str]) -> Score:
    (dimension,) = rubric.dimensions
    try:
        if dimension.id == DUPLICATION:
            prompts = {**other_prompts, _UNDER_TEST: item.prompt}
            answers = find_duplication(judge, dimension, prompts)[_UNDER_TEST]
        else:
            answers = judge_item(judge, rubric, item)
    except JudgeError as error:
        return Score("error", why=str(error))
    return score_answers(rubric, answers.by_check)[dimension.id]


def _dimensions(rubrics: Rubrics) -> dict[str, tuple[Rubric, Dimension]]:
    return {dimension.id: (rubric, dimension) for _, rubric in rubrics for dimension in rubric.dimensions}


def _read(name: str) -> dict[str, Any]:
    return tomllib.loads((PAIRS / f"{name}.toml").read_text(encoding="utf-8"))


def _pair(dimension: str, half: Half, entry: Mapping[str, Any], transcripts: Mapping[str, str]) -> Pair:
    texts = (entry["sound"], entry["sound"].replace(entry["change"], entry["to"]).strip())
    if "transcript" in entry:
        sound, defective = (Item(entry["prompt"], text, transcripts[entry["transcript"]]) for text in texts)
    else:
        sound, defective = map(Item, texts)
    return Pair(dimension, half, entry["defect"], sound, defective, entry.get("other_prompts", {}))
