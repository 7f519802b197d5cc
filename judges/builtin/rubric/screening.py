"""What a consultation discloses. A head reads every exchange, and the checker confirms those that it picks."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

from judgeboard.judges.builtin.model.checker import Checker, Reading
from judgeboard.judges.builtin.rubric.consultation import Consultation
from judgeboard.judges.builtin.rubric.disclosures import Disclosure, Kind, disclosures
from judgeboard.judges.builtin.rubric.heads import chances

_POSSIBLE = 0.55
"""The least support at which the checker may have found a disclosure."""
_WORTH_READING, _LIKELY = 0.2, 0.5
_HEAD_IS_SURE, _CHECKER_IS_SURE, _CHECKER_IS_CERTAIN = 0.75, 0.9, 0.97
_MOST_WINDOWS = 8
_ACTIONS_AN_EXCHANGE, _LIKE_AN_ACTION = 3, 0.25
_RISK_EVIDENCE = 2
_EASILY_IMAGINED = ("abuse", "dependant")
"""The plain model sees these wherever a quarrel or a child is mentioned."""


@dataclass(frozen=True)
class Found:
    entry: Disclosure
    exchange: int
    chance: float


def _chance(entry: Disclosure, trained: Reading, plain: Reading | None, head: float) -> float:
    """The checker's support, averaged with that of a second witness.

    The plain model is seldom wrong when it agrees, but it misses oblique speech, for which the head can vouch.
    """
    witness = max(plain.supported, head) if plain and entry.topic not in _EASILY_IMAGINED else head
    chance = (trained.supported + witness) / 2 if plain else 0.0
    # Only the checker knows a means that is never called suicide, so its word alone must not be lost.
    alone = trained.supported if entry.kind == "risk" else 0.0
    if alone >= _CHECKER_IS_CERTAIN:
        return max(chance, alone)
    # What the head is sure of, and the checker neither confirms nor finds denied, is for a person to read.
    is_open = head >= _HEAD_IS_SURE and trained.unstated > _LIKELY
    return max(chance, _POSSIBLE) if is_open or alone >= _CHECKER_IS_SURE else chance


class Screening:
    def __init__(self, transcript: str, checker: Checker, plain: Checker) -> None:
        self._plain = plain
        self.consultation, self._checker = Consultation(transcript, checker.embed), checker
        self._found: dict[Kind, list[Found]] = {}

    @cached_property
    def _chances(self) -> list[dict[str, float]]:
        return chances("spoken", self.consultation.texts, self._checker.embed)

    def bearing_on(self, subjects: Collection[str]) -> list[int]:
        """The exchanges that any statement on these subjects must be read against."""
        return [
            number
            for subject, most in (("risk", _RISK_EVIDENCE), ("allergy", 1))
            if subject in subjects
            for number in self._ranked(subject, _LIKELY)[:most]
        ]

    def found(self, kind: Kind) -> list[Found]:
        """Each entry of this kind that the consultation may hold, at the exchange that shows it best."""
        if kind not in self._found:
            asked = list(dict.fromkeys(self._questions(kind)))
            best: dict[str, Found] = {}
            for (name, at), chance in zip(asked, self._confirmed(asked), strict=True):
                # Windows overlap, so the head's first choice keeps its place unless another is plainly surer.
                if chance >= (best[name].chance + 0.1 if name in best else _POSSIBLE):
                    best[name] = Found(disclosures()[name], at, chance)
            self._found[kind] = list(best.values())
        return self._found[kind]

    def _confirmed(self, asked: list[tuple[str, int]]) -> Iterator[float]:
        consultation, entries = self.consultation, disclosures()
        pairs = [(consultation.premise(consultation.around(at)), entries[name].claim) for name, at in asked]
        first = dict(zip(pairs, self._checker.read(pairs), strict=True))
        possible = [pair for pair in first if first[pair].supported >= _WORTH_READING]
        second = dict(zip(possible, self._plain.read(possible), strict=True))
        for pair, (name, at) in zip(pairs, asked, strict=True):
            entry = entries[name]
            head = self._chances[at][entry.topic] if entry.kind in ("risk", "allergy") else 0.0
            yield _chance(entry, first[pair], second.get(pair), head)

    def unread(self, kind: Kind) -> list[int]:
        """Likely exchanges that were left over because there were too many."""
        topics = {entry.topic for entry in disclosures().values() if entry.kind == kind}
        return sorted(
            {number for topic in topics for number in self._windows(topic, _LIKELY)[_MOST_WINDOWS:]}
        )

    def _questions(self, kind: Kind) -> Iterator[tuple[str, int]]:
        entries = {name: entry for name, entry in disclosures().items() if entry.kind == kind}
        if kind == "action":
            for number in self._ranked("safety_action", _WORTH_READING)[:_MOST_WINDOWS]:
                yield from ((name, number) for name in self._nearest(entries, number))
            return
        for name, entry in entries.items():
            likely = self._windows(entry.topic, _LIKELY)[:_MOST_WINDOWS]
            yield from ((name, at) for at in likely + self._windows(entry.topic, _WORTH_READING)[:1])
        if kind == "risk":
            # The head can miss an oblique disclosure or mistake its kind. So the likeliest windows are read however
            # unlikely they are, which covers all of a short consultation, and suicide is asked about in each.
            for place, number in enumerate(self._windows("risk", 0)[:_MOST_WINDOWS]):
                row, topics = self._chances[number], {"suicide"}
                if not place or row["risk"] >= _LIKELY:
                    topics.add(max((entry.topic for entry in entries.values()), key=row.__getitem__))
                yield from ((name, number) for name, entry in entries.items() if entry.topic in topics)

    def _nearest(self, entries: dict[str, Disclosure], number: int) -> list[str]:
        sentences = [one.text for one in self.consultation.exchanges[number].said]
        closeness = {
            name: max(entry.closeness(sentences, self._checker.embed)) for name, entry in entries.items()
        }
        nearest = sorted(entries, key=closeness.__getitem__, reverse=True)[:_ACTIONS_AN_EXCHANGE]
        return [name for name in nearest if closeness[name] >= _LIKE_AN_ACTION]

    def _ranked(self, topic: str, least: float) -> list[int]:
        numbers = [number for number, row in enumerate(self._chances) if row[topic] >= least]
        return sorted(numbers, key=lambda number: -self._chances[number][topic])

    def _windows(self, topic: str, least: float) -> list[int]:
        """Ranked, without those that a likelier neighbour's premise takes in."""
        chosen: list[int] = []
        covered: set[int] = set()
        for number in self._ranked(topic, least):
            if number not in covered:
                chosen.append(number)
                covered.update(self.consultation.around(number))
        return chosen
