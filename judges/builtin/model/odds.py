"""Probabilities as log-odds, on which evidence adds up."""

import math

_CERTAINTY = 0.999


def log_odds(chance: float) -> float:
    chance = min(max(chance, 1 - _CERTAINTY), _CERTAINTY)
    return math.log(chance / (1 - chance))


def probability(odds: float) -> float:
    return 1 / (1 + math.exp(-odds))
