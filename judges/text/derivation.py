"""Whether a figure is one that a source states, or one that follows from it by simple arithmetic."""

from collections.abc import Iterable, Iterator, Sequence
from decimal import ROUND_HALF_UP, Decimal
from functools import cached_property
from itertools import combinations, product

from judgeboard.judges.text.dates import Date
from judgeboard.judges.text.figures import Figure

# Each unit in the units it can be restated in. Months and years have customary lengths, not exact ones.
_SIZES: dict[str, dict[str, int]] = {
    "second": {"second": 1},
    "minute": {"second": 60},
    "hour": {"second": 3600},
    "day": {"second": 86400, "working": 1},
    "calendar day": {"second": 86400},
    "business day": {"working": 1, "working week": 1},
    "week": {"second": 7 * 86400, "working week": 5},
    "fortnight": {"second": 14 * 86400, "working week": 10},
    "month": {"second": 30 * 86400, "month": 1},
    "year": {"second": 365 * 86400, "month": 12},
    "mcg": {"mcg": 1},
    "mg": {"mcg": 1000},
    "g": {"mcg": 1000_000},
}
# Arithmetic is tried on this many figures, which keeps the work linear and coincidences rare.
_MOST_OPERANDS = 12
_PRICED_UNITS = frozenset({Decimal(100), Decimal(1000)})
"""As in "70p for every £100"."""
Operands = tuple[Decimal, ...]
_Measure = tuple[str, str, Decimal]


def _measures(figure: Figure, value: Decimal) -> list[_Measure]:
    sizes = _SIZES.get(figure.unit, {figure.unit: 1})
    return [(figure.kind, unit, value * size) for unit, size in sizes.items()]


def same_quantity(first: Figure, second: Figure) -> bool:
    return all(
        set(_measures(first, mine)) & set(_measures(second, theirs))
        for mine, theirs in ((first.low, second.low), (first.high, second.high))
    )


class Quantities:
    """The figures of one source."""

    def __init__(self, figures: Sequence[Figure], dates: Sequence[Date] = ()) -> None:
        self.figures, self._dates = figures, dates
        self._stated: dict[_Measure, list[Figure]] = {}
        for figure in figures:
            for value in {figure.low, figure.high}:
                for measure in _measures(figure, value):
                    self._stated.setdefault(measure, []).append(figure)

    def stating(self, figure: Figure) -> list[Figure]:
        """The source's figures that give this one, in whatever unit. Each end of a range counts."""
        low, high = (self._with_value(figure, value) for value in (figure.low, figure.high))
        if figure.low != figure.high:
            low, high = (
                [one for one in end if one.low == one.high or same_quantity(one, figure)]
                for end in (low, high)
            )
        return list(dict.fromkeys(low + high)) if low and high else []

    def _with_value(self, figure: Figure, value: Decimal) -> list[Figure]:
        measures = _measures(figure, value)
        if figure.kind == "money":
            units = {""} if figure.unit else {other.unit for other in self._operands("money")}
            measures += [("money", unit, value) for unit in units]
        return [other for measure in measures for other in self._stated.get(measure, [])[:_MOST_OPERANDS]]

    def has_bare_number(self, figure: Figure) -> bool:
        """Whether the number stands in the source with no unit, as it does in a table or a record."""
        return all(("count", "", value) in self._stated for value in (figure.low, figure.high))

    def workings(self, figure: Figure, given: Sequence[Figure] = ()) -> list[Operands]:
        """Each set of numbers from which one step of arithmetic gives the figure.

        `given` are further figures to work from, such as the sum that the customer asks about.
        """
        if figure.low != figure.high:
            return []
        steps = self._amounts(given) if figure.kind == "money" else self._totals(figure, given)
        return [operands for result, operands in steps if result == figure.low and result not in operands]

    def _amounts(self, given: Sequence[Figure]) -> Iterator[tuple[Decimal, Operands]]:
        known = [*given, *(one for kind in self._by_kind for one in self._operands(kind))]
        amounts = _values(one for one in known if one.kind == "money")
        yield from _sums(amounts)
        for three in combinations(amounts, 3):
            yield sum(three, Decimal(0)), three
        for amount, rate in product(amounts, _values(one for one in known if one.kind == "percent")):
            share = _rounded(amount * rate / 100)
            yield from ((result, (amount, rate)) for result in (share, amount + share, amount - share))
        for unit in _PRICED_UNITS.intersection(amounts):
            yield from (
                (_rounded(price * total / unit), (price, total)) for price, total in combinations(amounts, 2)
            )
        counts = _values(one for one in known if one.kind in {"count", "period"} and 1 < one.low < 1000)
        for amount, count in product(amounts, counts):
            yield amount * count, (amount, count)
        for amount, count in product(
            amounts, _values(one for one in given if one.kind != "money" and one.low > 1)
        ):
            yield _rounded(amount / count), (amount, count)
        if len({one.unit for one in known if one.kind == "money"} - {""}) > 1:
            for amount, rate in product(amounts, _values(one for one in known if one.low % 1)):
                yield _rounded(amount * rate), (amount, rate)

    def _totals(self, figure: Figure, given: Sequence[Figure]) -> Iterator[tuple[Decimal, Operands]]:
        unit = figure.unit.removeprefix("calendar ")
        alike = [one for one in (*given, *self._operands(figure.kind)) if one.kind == figure.kind]
        yield from _sums(_values(one for one in alike if one.unit.removeprefix("calendar ") == unit))
        if unit == "day":
            days = [date.readings[0] for date in self._dates[-_MOST_OPERANDS:]]
            yield from ((Decimal(abs((first - second).days)), ()) for first, second in combinations(days, 2))

    def _operands(self, kind: str) -> list[Figure]:
        return self._by_kind.get(kind, [])

    @cached_property
    def _by_kind(self) -> dict[str, list[Figure]]:
        """The last distinct figures of each kind: the transaction comes at the end of a source."""
        distinct: dict[str, dict[tuple[Decimal, Decimal, str], Figure]] = {}
        for figure in reversed(self.figures):
            distinct.setdefault(figure.kind, {}).setdefault((figure.low, figure.high, figure.unit), figure)
        return {kind: list(figures.values())[:_MOST_OPERANDS] for kind, figures in distinct.items()}


def _values(figures: Iterable[Figure]) -> list[Decimal]:
    values = dict.fromkeys(value for figure in figures for value in (figure.low, figure.high))
    return list(values)[:_MOST_OPERANDS]


def _sums(values: Sequence[Decimal]) -> Iterator[tuple[Decimal, Operands]]:
    for first, second in combinations(values, 2):
        yield from ((result, (first, second)) for result in (first + second, abs(first - second)))


def _rounded(amount: Decimal) -> Decimal:
    return (amount * 100).to_integral_value(ROUND_HALF_UP) / 100
