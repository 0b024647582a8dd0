"""From a match's strength (see `facecase.methods.Hit`) to the public score, and the strength that a name needs."""

import math

from facecase.methods import Method
from facecase.settings import Settings

_HALF_SCORE = 5.0

_SAFETY = {"cells": 1.5, "lbp": 2.5, "eyestrip": 2.5}
"""`stranger_rate` is a ceiling, so the threshold aims this many times lower: further where calibration is rough."""


def score(strength: float) -> float:
    """Maps a strength onto 0 to 1, keeping the order. One chance in 100,000 gives 0.5."""
    strength = max(strength, 0.0)
    return round(strength / (strength + _HALF_SCORE), 4)


def needed_strength(settings: Settings, method: Method, people: int) -> float:
    """The least strength that names someone, in a case base of `people`."""
    if settings.threshold is not None:
        return _HALF_SCORE * settings.threshold / (1 - settings.threshold)
    return math.log10(max(people, method.least_people) * _SAFETY[method.name] / settings.stranger_rate)
