"""From a match's strength (see `facecase.methods.Hit`) to the public score, and the strength that a name needs."""

import math

from facecase.methods import Method
from facecase.settings import Settings

_HALF_SCORE = 5.0

_SAFETY = 2.5
"""`stranger_rate` is a ceiling, and no site is quite like the calibration's photos. So aim this many times lower."""


def score(strength: float) -> float:
    """Maps a strength onto 0 to 1, keeping the order. One chance in 100,000 gives 0.5."""
    strength = max(strength, 0.0)
    return round(strength / (strength + _HALF_SCORE), 4)


def strength(public: float) -> float:
    """The strength that has this score."""
    return _HALF_SCORE * public / (1 - public) if public < 1 else math.inf


def needed_strength(settings: Settings, method: Method, people: int) -> float:
    """The least strength that names someone, in a case base of `people`."""
    if settings.threshold is not None:
        return strength(settings.threshold)
    return math.log10(max(people, method.least_people) * _SAFETY / settings.stranger_rate)
