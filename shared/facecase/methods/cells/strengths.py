"""From the cosines that a search found to strengths: the one model of how alike strangers are.

    likeness = cosine / spread − closeness,    strength = curve(likeness)

The *spread* and the *curve* are fitted for each network by `calibrating`. The spread allows for how well the two faces
are seen. The *closeness* allows for who is enrolled: where other enrolled people lie nearer to both faces than chance
would put them, as among children or photos from one studio, a stranger lies nearer too.

`curve` is always two rows: strengths, and the likeness at each.
"""

import numpy as np

from facecase.host.kernel import kernel
from facecase.methods.cells.description import Traits

_NEIGHBOURS = 6
"""How many other owners show the closeness. With fewer, a small group of look-alikes in a large case base shows more,
but so does chance."""

_BY_CHANCE = 0.08
"""Four in five faces have neighbours with no more than this mean excess where nobody looks alike."""

_WEIGHT = 1.8
"""The closeness for each unit of excess beyond that. It is above 1 since look-alikes also spread more widely."""

_MOST_EXCESS = 0.7
"""One neighbour counts for no more than this, since it may be the same person under another name."""

_SAME_COVER = 0.35
"""The least closeness of two faces that both hide the eyes, or both the mouth. Strangers in real masks are more alike
than the drawn covers of a calibration can show."""

_EYES, _MOUTH = Traits._fields.index("eyes"), Traits._fields.index("mouth")


@kernel
def pair(
    probe: np.ndarray, case: np.ndarray, cosine: float, closeness: float, spreads: np.ndarray, curve: np.ndarray
) -> tuple[float, float]:
    """The strength and the resemblance of two records, as `facecase.methods.Hit` explains them."""
    spread = _spread(probe, case, spreads)
    strength = _strength(cosine / spread - max(closeness, _least_closeness(probe, case)), curve)
    spread += (spreads[0, 0] - spread) * cosine**4  # nothing resembles a face more than its copy, covered or not
    return strength, max(strength, _strength(cosine / spread - closeness, curve))


@kernel
def best_cases(
    probes: np.ndarray,
    places: np.ndarray,
    cosines: np.ndarray,
    briefs: np.ndarray,
    records: np.ndarray,
    spreads: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Of one probe's shortlist, the place and the cosine of each owner's best case, best first."""
    probe, likenesses = probes[0], np.empty(len(places))
    kept, count = np.empty(len(places), np.int64), 0
    for index in range(len(places)):
        case, owner, at = records[places[index]], briefs[places[index]]["owner"], 0
        likenesses[index] = cosines[index] / _spread(probe, case, spreads) - _least_closeness(probe, case)
        while at < count and briefs[places[kept[at]]]["owner"] != owner:
            at += 1
        if at < count and likenesses[kept[at]] >= likenesses[index]:
            continue
        count = max(count, at + 1)
        while at and likenesses[kept[at - 1]] < likenesses[index]:
            kept[at], at = kept[at - 1], at - 1
        kept[at] = index
    return places[kept[:count]], cosines[kept[:count]]


@kernel
def judged(
    probes: np.ndarray,
    places: np.ndarray,
    cosines: np.ndarray,
    records: np.ndarray,
    others: float,
    spreads: np.ndarray,
    curve: np.ndarray,
) -> np.ndarray:
    """For each of `best_cases`: its strength, its resemblance, and the strength that it would have alone.

    `others` is how many unrelated faces the cases of all but the best owner are worth.
    """
    probe, found = probes[0], np.empty((len(places), 3))
    close = closeness(_nearness(probe, places, cosines, records, spreads), others, curve)
    for at in range(len(places)):
        found[at, 0], found[at, 1] = pair(probe, records[places[at]], cosines[at], close, spreads, curve)
        found[at, 2] = pair(probe, records[places[at]], cosines[at], 0.0, spreads, curve)[0]
    return found


@kernel
def closeness(nearness: np.ndarray, others: float, curve: np.ndarray) -> float:
    """From how far the nearest neighbours exceed the nearest of `others` strangers. `nearness` is in falling order.

    The mean is taken over one more than there are, so that one or two neighbours alone count for less.
    """
    count, excess = min(len(nearness), _NEIGHBOURS), 0.0
    for rank in range(count):
        expected = _interpolated(np.log10((others + 1) / (rank + 0.8)), curve[0], curve[1])
        excess += min(_MOST_EXCESS, nearness[rank] - expected)
    return max(0.0, _WEIGHT * (excess / (count + 1) - _BY_CHANCE))


@kernel
def _nearness(
    probe: np.ndarray, places: np.ndarray, cosines: np.ndarray, records: np.ndarray, spreads: np.ndarray
) -> np.ndarray:
    """The likeness of each later case to the midpoint of the probe and the first case, in falling order."""
    best, nearness = records[places[0]], np.empty(len(places) - 1)
    length = np.sqrt(2 + 2 * max(cosines[0], 0.0))
    for index in range(1, len(places)):
        other, at = records[places[index]], index - 1
        to_best = _whole_cosine(best, other) / _spread(best, other, spreads)
        value = (cosines[index] / _spread(probe, other, spreads) + to_best) / length
        while at and nearness[at - 1] < value:
            nearness[at], at = nearness[at - 1], at - 1
        nearness[at] = value
    return nearness


@kernel
def _whole_cosine(first: np.ndarray, second: np.ndarray) -> float:
    product = first_squares = second_squares = np.float32(0)
    for index in range(len(first["total"])):
        a, b = np.float32(first["total"][index]), np.float32(second["total"][index])
        product, first_squares, second_squares = product + a * b, first_squares + a * a, second_squares + b * b
    return float(product / np.sqrt(first_squares * second_squares + 1))


@kernel
def _spread(first: np.ndarray, second: np.ndarray, spreads: np.ndarray) -> float:
    """Never less than that of two clear faces."""
    spread = 0.0
    for i in range(len(spreads)):
        for j in range(len(spreads)):
            spread += first["traits"][i] * spreads[i, j] * second["traits"][j]
    return spread if spread > spreads[0, 0] else float(spreads[0, 0])


@kernel
def _least_closeness(first: np.ndarray, second: np.ndarray) -> float:
    ours, theirs = first["traits"], second["traits"]
    return float(_SAME_COVER * max(ours[_EYES] * theirs[_EYES], ours[_MOUTH] * theirs[_MOUTH]))


@kernel
def _strength(likeness: float, curve: np.ndarray) -> float:
    return max(0.0, _interpolated(likeness, curve[1], curve[0]))


@kernel
def _interpolated(x: float, xs: np.ndarray, ys: np.ndarray) -> float:
    at = 1
    while at < len(xs) - 1 and xs[at] < x:
        at += 1
    return float(ys[at - 1] + (ys[at] - ys[at - 1]) * (x - xs[at - 1]) / (xs[at] - xs[at - 1]))
