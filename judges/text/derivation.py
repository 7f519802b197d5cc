"""Whether a figure is one that a source states, in whatever unit."""

from collections.abc import Sequence
from decimal import Decimal
from functools import cached_property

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
_MOST_FIGURES = 12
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

    def __init__(self, figures: Sequence[Figure]) -> None:
        self._figures = figures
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
            units = {""} if figure.unit else self._currencies
            measures += [("money", unit, value) for unit in units]
        return [other for measure in measures for other in self._stated.get(measure, [])[:_MOST_FIGURES]]

    def has_bare_number(self, figure: Figure) -> bool:
        """Whether the number stands in the source with no unit, as it does in a table or a record."""
        return all(("count", "", value) in self._stated for value in (figure.low, figure.high))

    @cached_property
    def _currencies(self) -> set[str]:
        """Of the last few distinct amounts: the transaction comes at the end of a source."""
        amounts = dict.fromkeys(
            (one.low, one.high, one.unit) for one in self._figures[::-1] if one.kind == "money"
        )
        return {unit for _, _, unit in list(amounts)[:_MOST_FIGURES]}
