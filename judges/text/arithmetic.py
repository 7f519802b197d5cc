"""Which values arithmetic can reach from known figures.

Reaching a value does not make it right, since a dozen amounts reach about half of all round numbers. But a value
that nothing reaches is all but certainly wrong.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from functools import cached_property
from itertools import combinations, permutations, product

from judgeboard.judges.text.figures import Figure

_MOST_OPERANDS, _MOST_SUMMED, _MOST_FACTORS = 40, 24, 12
_LARGEST_SUMMED = 2_000_000
"""In hundredths. It bounds the memory that the search for long sums takes."""
_PRICED_UNITS = (100, 1000)
"""As in "70p for every £100"."""
_DAYS_IN = {"minute": 1 / 1440, "hour": 1 / 24, "week": 7, "fortnight": 14, "month": 30.44, "year": 365.25}
_Step = tuple[float, str, tuple[float, ...]]
"""A result, how to write its working, and the operands."""


@dataclass
class Arithmetic:
    near: Sequence[Figure]
    """The figures of this customer's case: in the draft, the conversation and the record."""
    far: Sequence[Figure]
    """The policy's figures, the most relevant first."""
    drafted: Sequence[Figure]
    """The draft's figures, right or wrong. Its counts and periods may multiply an amount."""
    days: Sequence[date]
    compares: bool
    """Whether the draft compares things. Otherwise nobody takes one of a policy's figures from another."""
    _tables: dict[tuple[str, str], dict[int, _Step]] = field(default_factory=dict, init=False)

    def working(self, figure: Figure, tolerance: float = 0) -> str:
        """How each end of the figure can be reached, to within a share of its value. Empty if it cannot."""
        if any(_is_in_another_currency(figure, one) for one in self.near):
            return ""
        if figure.kind == "period" and figure.high - figure.low not in self._spreads():
            return ""
        workings = [
            self._working(figure, float(end), tolerance) for end in dict.fromkeys((figure.low, figure.high))
        ]
        return " and ".join(workings) if all(workings) else ""

    def _spreads(self) -> set[Decimal]:
        """Adding to a range of days moves both of its ends, so a new range is as wide as its parts."""
        widths = {one.high - one.low for one in (*self.near, *self.far) if one.kind == "period"}
        return {first + second for first, second in product([Decimal(0), *widths], repeat=2)}

    def _working(self, figure: Figure, value: float, tolerance: float) -> str:
        reached = self._reached(figure.kind, figure.unit if figure.kind == "period" else "")
        target = _hundredths(value)
        close = (one for one in reached if abs(one - target) <= tolerance * target) if tolerance else ()
        if step := reached.get(target) or next((reached[one] for one in close), None):
            return f"{_written(step)} = {_number(step[0])}"
        if figure.kind != "money":
            return ""
        for other, sign in product(self._amounts(self.near), (1, -1)):
            step = self._near_amounts.get(target - sign * _hundredths(other))
            if step and other not in step[2]:
                return f"{_written(step)} {'+' if sign > 0 else '-'} {_number(other)} = {_number(value)}"
        return "a sum of several amounts" if self._long_sums >> target & 1 else ""

    def _reached(self, kind: str, unit: str) -> dict[int, _Step]:
        if (kind, unit) not in self._tables:
            steps = {"money": self._amount_steps, "percent": self._rate_steps}.get(kind)
            known = [*self.near, *self.far]
            self._tables[kind, unit] = _by_result(steps(known) if steps else self._period_steps(known, unit))
        return self._tables[kind, unit]

    @cached_property
    def _near_amounts(self) -> dict[int, _Step]:
        return _by_result(
            self._amount_steps([*self.near, *(one for one in self.far if one.kind == "percent")])
        )

    def _amounts(self, figures: Iterable[Figure]) -> list[float]:
        """A record, like a customer, often gives an amount with no currency."""
        return _values((one for one in figures if one.kind in ("money", "count")), _MOST_OPERANDS)

    def _sums(self, values: Sequence[float]) -> Iterator[_Step]:
        own = {float(end) for one in self.near for end in (one.low, one.high)}
        # Ordered so that the figures nearest to the case are tried together first.
        for place, second in enumerate(values):
            for first in values[:place]:
                yield first + second, "{} + {}", (first, second)
                if self.compares or first in own or second in own:
                    yield abs(first - second), "{} - {}", (max(first, second), min(first, second))

    def _amount_steps(self, known: Sequence[Figure]) -> Iterator[_Step]:
        amounts = self._amounts(known)
        rates = _values((one for one in known if one.kind == "percent"), _MOST_FACTORS)
        factors = (one for one in (*self.drafted, *known) if one.kind in ("count", "period"))
        counts = _values((one for one in factors if 1 < one.low < 1000), _MOST_FACTORS)
        yield from self._sums(amounts)
        for pair in product(amounts, rates):
            share = pair[0] * pair[1] / 100
            yield share, "{} × {}%", pair
            yield pair[0] + share, "{} + {}%", pair
            yield pair[0] - share, "{} - {}%", pair
            yield share / 12, "{} × {}% / 12", pair
            yield 100 * pair[0] / pair[1], "{} / {}%", pair
        for pair in product(amounts, dict.fromkeys([*counts, 2, 12])):
            yield pair[0] * pair[1], "{} × {}", pair
            yield pair[0] / pair[1], "{} / {}", pair
        for pair in permutations(amounts, 2):
            if pair[1] < 2 and pair[1] % 1:  # A rate of exchange, or the worth of a point.
                yield pair[0] * pair[1], "{} × {}", pair
            for unit in _PRICED_UNITS:
                if unit in amounts and pair[0] < unit / 10:
                    yield pair[0] * pair[1] / unit, "{} × {} / {}", (*pair, unit)

    def _rate_steps(self, known: Sequence[Figure]) -> Iterator[_Step]:
        rates = _values((one for one in known if one.kind == "percent"), _MOST_FACTORS)
        yield from self._sums(rates)
        yield from ((sum(three), "{} + {} + {}", three) for three in combinations(rates, 3))
        for part, whole in permutations(self._amounts(self.near)[:_MOST_FACTORS], 2):
            yield round(100 * part / whole), "100 × {} / {}", (part, whole)

    def _period_steps(self, known: Sequence[Figure], unit: str) -> Iterator[_Step]:
        size = _DAYS_IN.get(unit, 1)
        periods = [one for one in known if one.kind == "period"]
        stated = _values((one for one in periods if _DAYS_IN.get(one.unit, 1) == size), _MOST_FACTORS)
        elapsed = dict.fromkeys(self._elapsed(unit, size))
        yield from elapsed
        yield from self._sums(stated)
        for period, (passed, *_) in product(stated, elapsed):
            yield abs(period - passed), "{} - {}", (max(period, passed), min(period, passed))

    def _elapsed(self, unit: str, size: float) -> Iterator[_Step]:
        for first, last in combinations(sorted(list(dict.fromkeys(self.days))[:_MOST_FACTORS]), 2):
            days = (last - first).days
            if unit == "business day":
                days = days // 7 * 5 + sum((first.weekday() + day) % 7 < 5 for day in range(1, days % 7 + 1))
            yield from (
                (whole, f"from {first} to {last}", ()) for whole in (days // size, round(days / size))
            )
        if size < 1:
            minutes = _values((one for one in self.near if one.kind == "time"), _MOST_FACTORS)
            for start, end in permutations(minutes, 2):
                yield (
                    round((end - start) % 1440 / 1440 / size, 2),
                    "the time between two hours of the day",
                    (),
                )

    @cached_property
    def _long_sums(self) -> int:
        """A bit for each total of the case's own amounts, when each is added, taken away or left out."""
        own = [_hundredths(float(one.low)) for one in self.near if one.kind in ("money", "count")]
        amounts = [amount for amount in own if amount < _LARGEST_SUMMED][:_MOST_SUMMED]
        sums = 1 << sum(amounts)
        for amount in amounts:
            sums |= sums << amount | sums >> amount
        return sums >> sum(amounts)


def _is_in_another_currency(first: Figure, second: Figure) -> bool:
    are_equal = first.kind == second.kind == "money" and first.low == second.low
    return are_equal and bool(first.unit and second.unit) and first.unit != second.unit


def _values(figures: Iterable[Figure], most: int) -> list[float]:
    ends = (float(end) for figure in figures for end in (figure.low, figure.high))
    return list(dict.fromkeys(filter(None, ends)))[:most]


def _by_result(steps: Iterable[_Step]) -> dict[int, _Step]:
    reached: dict[int, _Step] = {}
    for step in steps:
        reached.setdefault(_hundredths(step[0]), step)
    return reached


def _hundredths(value: float) -> int:
    return int(value * 100 + 0.500001)


def _number(value: float) -> str:
    return f"{value:.2f}".removesuffix(".00")


def _written(step: _Step) -> str:
    return step[1].format(*map(_number, step[2]))
