"""How each cell's mean changed between two runs, and whether chance would explain it. The patient is the unit."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from judgeboard.judges.stats.intervals import resample_counts

FEWEST_PATIENTS = 5
"""With four, all moving the same way happens by chance one time in sixteen."""
SMALLEST_DROP = 0.25
_SHUFFLES = 4000
Matrix = NDArray[np.float64]
Observations = Sequence[tuple[int, str, float]]
"""Each is a cell's position, a patient and a score."""


@dataclass(frozen=True)
class Differences:
    """One entry a cell. NaN stands for what the data cannot give."""

    before: Matrix
    after: Matrix
    low: Matrix
    high: Matrix
    patients: NDArray[np.int64]
    chance: Matrix
    """How often shuffling the runs gives so large a fall in *any* cell, which allows for testing many."""


def differences(cells: int, before: Observations, after: Observations, *, paired: bool) -> Differences:
    """If `paired`, both sides hold the same patients."""
    sides = [_by_patient(cells, side) for side in (before, after)]
    patients = np.minimum(*((counts > 0).sum(axis=1) for _, counts in sides))
    enough = patients >= FEWEST_PATIENTS
    low, high, chance = np.full((3, cells), np.nan)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # Empty cells divide 0 by 0.
        first, second = (
            _means(*side, resample_counts(side[0].shape[1], 0 if paired else seed))
            for seed, side in enumerate(sides)
        )
        if enough.any():
            change = (second - first)[enough]
            # A draw that holds none of a cell's patients says nothing about it.
            low[enough], high[enough] = np.nanpercentile(change[:, 1:], [2.5, 97.5], axis=1)
            sums, counts = (np.hstack([side[part][enough] for side in sides]) for part in (0, 1))
            later = _shuffles(sides[0][0].shape[1], sides[1][0].shape[1], paired)
            worst = np.nanmin(_means(sums, counts, later) - _means(sums, counts, 1 - later), axis=0)
            chance[enough] = np.searchsorted(np.sort(worst), change[:, 0] + 1e-9) / _SHUFFLES
    return Differences(first[:, 0], second[:, 0], low, high, patients, chance)


def _by_patient(cells: int, observations: Observations) -> tuple[Matrix, Matrix]:
    columns = {patient: n for n, patient in enumerate(sorted({patient for _, patient, _ in observations}))}
    sums, counts = np.zeros((2, cells, max(len(columns), 1)))
    for cell, patient, score in observations:
        sums[cell, columns[patient]] += score
        counts[cell, columns[patient]] += 1
    return sums, counts


def _means(sums: Matrix, counts: Matrix, weights: NDArray[np.int64]) -> Matrix:
    totals = np.vstack([sums, counts]) @ weights.astype(np.float64).T
    return totals[: len(sums)] / totals[len(sums) :]


def _shuffles(before: int, after: int, paired: bool) -> NDArray[np.int64]:
    """For each shuffle, which of the two runs' patients count as the later run's."""
    draw = np.random.default_rng(0)
    if paired:
        swapped = draw.integers(0, 2, (_SHUFFLES, before))
        return np.hstack([swapped, 1 - swapped])
    return draw.permuted(np.tile([0] * before + [1] * after, (_SHUFFLES, 1)), axis=1)
