"""From the cosines that a search found to strengths."""

import numpy as np

from facecase.host.kernel import kernel
from facecase.methods.cells.description import Traits

_BOTH_HAVE = np.array(Traits(one=0, hidden=0, eyes=0.25, mouth=0.3, blur=0, grey=0.15))
"""How much wider the spread is taken to be where both faces have one of these traits. Real sunglasses and
masks, or one camera's grey pictures, make strangers more alike than drawn and simulated ones do."""

_BOTH_FAINT = 0.5
"""The network gives a short vector for a face that it can make little of. Two such faces resemble each other whoever
they show, more than calibration on clear photos can tell, so their spread is wider by up to this share."""

_CROWD = 8
"""The runners-up that show how crowded a neighbourhood is. Their excess counts beyond what chance gives, and more than
once, since a crowd is wider as well as nearer."""

_CROWD_DOUBT = 0.06
_CROWD_WEIGHT = 2.25
_MOST_EXCESS = 0.6
"""A runner-up counts for no more than this, since it may be the same person under another name."""


@kernel
def _interpolated(x: float, xs: np.ndarray, ys: np.ndarray) -> float:
    at = 1
    while at < len(xs) - 1 and xs[at] < x:
        at += 1
    return float(ys[at - 1] + (ys[at] - ys[at - 1]) * (x - xs[at - 1]) / (xs[at] - xs[at - 1]))


@kernel
def crowding(likenesses: np.ndarray, cases: int, curve: np.ndarray) -> float:
    """How much more like the probe its runners-up are than the nearest of `cases` strangers should be.

    It is above 0 where the enrolled people resemble each other, and the probe, more than those calibrated on did.
    """
    runners = min(len(likenesses) - 1, _CROWD)
    excess = 0.0
    for rank in range(1, runners + 1):
        excess += min(_MOST_EXCESS, likenesses[rank] - _interpolated(np.log10(cases / rank), curve[0], curve[1]))
    return max(0.0, _CROWD_WEIGHT * (excess / (runners + 1) - _CROWD_DOUBT))


@kernel
def _spreads(probe: np.ndarray, case: np.ndarray, spreads: np.ndarray) -> tuple[float, float]:
    """The pair's spread as calibrated, and as widened before it may give a name."""
    spread = wider = 0.0
    for i in range(len(spreads)):
        wider += probe["traits"][i] * _BOTH_HAVE[i] * case["traits"][i]
        for j in range(len(spreads)):
            spread += probe["traits"][i] * spreads[i, j] * case["traits"][j]
    spread = max(spread, spreads[0, 0] / 2)
    return spread, (spread + wider * spreads[0, 0]) * (1 + _BOTH_FAINT * probe["faint"] * case["faint"])


@kernel
def pair(
    probe: np.ndarray, case: np.ndarray, cosine: float, crowded: float, spreads: np.ndarray, curve: np.ndarray
) -> tuple[float, float]:
    """Two records' strength and resemblance. `curve` is two rows: strengths, and the likeness at each."""
    spread, widened = _spreads(probe, case, spreads)
    strength = max(0.0, _interpolated(cosine / widened - crowded, curve[1], curve[0]))
    spread += (spreads[0, 0] - spread) * cosine**4  # nothing resembles a face more than its copy, covered or not
    return strength, max(0.0, _interpolated(cosine / spread - crowded, curve[1], curve[0]))


@kernel
def best_owners(
    probes: np.ndarray,
    places: np.ndarray,
    cosines: np.ndarray,
    briefs: np.ndarray,
    records: np.ndarray,
    cases: int,
    spreads: np.ndarray,
    curve: np.ndarray,
) -> np.ndarray:
    """For each owner on a shortlist, best first, a row: their best case's place, its strength and its resemblance."""
    likenesses = np.empty(len(places))
    for at in range(len(places)):
        likenesses[at] = cosines[at] / _spreads(probes[0], records[places[at]], spreads)[1]
    kept, count = np.argsort(-likenesses), 0
    for at in kept:
        earlier = 0
        while earlier < count and briefs[places[kept[earlier]]]["owner"] != briefs[places[at]]["owner"]:
            earlier += 1
        if earlier == count:
            kept[count], count = at, count + 1
    crowded, found = crowding(likenesses[kept[:count]], cases, curve), np.empty((count, 3))
    for rank, at in enumerate(kept[:count]):
        found[rank, 0] = places[at]
        found[rank, 1], found[rank, 2] = pair(probes[0], records[places[at]], cosines[at], crowded, spreads, curve)
    return found
