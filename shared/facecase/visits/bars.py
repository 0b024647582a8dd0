"""How strong a match with a kept visit must be. Strengths are those of `methods.Comparison`.

The bars rise with the number of faces searched. They also rise for a face that many others come near, as a child's
does among children, because two faces compared alone are judged against people in general.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass

_LEAST_SEARCHED = 1000
_LEAST_SURE = 6.0
"""One chance in a million, so that 300 erasures take fewer than 1 in 1,000 unrelated visits."""

_NEAR = 2.5
"""The width of the band of near misses, which begins at `least_strength`."""

_ALLOWED_NEAR = 2
"""Near misses beyond what chance gives, which may be the person's own poor visits."""

_CROWDING = 3.0
"""What `sure` rises by when there are ten times too many near misses. It was chosen on children and at a real door."""


@dataclass(frozen=True)
class Bars:
    """From `sure` a visit is erased or grouped unasked, and from `likely` it is shown as a result.

    From `doubtful` it is left for a person to decide. A missed face costs more there than a look at a stranger does.
    """

    sure: float
    likely: float
    doubtful: float


def least_strength(searched: int) -> float:
    """Weaker matches do not matter. About three strangers reach it in a search."""
    return math.log10(max(searched, _LEAST_SEARCHED)) - 0.5


def bars(searched: int, strengths: Iterable[float]) -> Bars:
    """For one face, given all its `strengths` from `least_strength` upwards."""
    least = least_strength(searched)
    near = sum(least <= strength < least + _NEAR for strength in strengths)
    crowding = _CROWDING * max(0.0, math.log10((near + 1) / (searched * 10**-least + _ALLOWED_NEAR)))
    # By chance, one search in a hundred meets a sure stranger, and one in ten a likely one.
    return Bars(max(_LEAST_SURE, least + 2.5) + crowding, least + 1.5 + crowding / 2, least + 1 + crowding / 4)
