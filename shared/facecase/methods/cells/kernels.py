"""A search in three steps: sign bits sift the cases, sketches make a shortlist, and cells decide.

A record is laid out as in `description.layout`. A case has the same place in three arrays: its row (`signs`), its brief
(`sketch` and `owner`) and its record.
"""

import numpy as np

from facecase.host.kernel import kernel
from facecase.methods.cells.description import Traits

_SHORTLIST = 16
_MOST_OF_ONE_OWNER = 3
_LEAST_SHARED_CELLS = 12
_SIFTED_FROM = 2500
"""In a case base this large, only the twentieth of the cases whose signs agree best go on to the next step."""

_BYTES_TO_BITS = np.uint64(0x0102040810204080)
"""Multiplying by this gathers the lowest bit of each of a word's bytes in its highest byte."""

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
def summarise(record: np.ndarray, sketch: np.ndarray, signs: np.ndarray) -> None:
    """Writes the direction of a face's sum: in bytes, and in four bits for each two of its numbers."""
    total, squares = record["total"], 1e-9
    for value in total:
        squares += float(value) ** 2
    scale = 36 * np.sqrt(len(total) / squares)
    for index in range(len(total)):
        sketch[index] = min(127, max(-127, np.rint(total[index] * scale)))
    signs[:] = 0
    for pair in range(len(total) // 2):
        x, y = total[2 * pair], total[2 * pair + 1]
        signs[pair // 16] |= np.uint64((x > 0) + 2 * (y > 0) + 4 * (x > y) + 8 * (x > -y)) << np.uint64(pair % 16 * 4)


@kernel
def _ones(word: np.uint64) -> np.uint64:
    """The compiler knows this way of counting bits, and makes one instruction of it."""
    word -= (word >> np.uint64(1)) & np.uint64(0x5555555555555555)
    word = (word & np.uint64(0x3333333333333333)) + ((word >> np.uint64(2)) & np.uint64(0x3333333333333333))
    word = (word + (word >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return (word * np.uint64(0x0101010101010101)) >> np.uint64(56)


@kernel
def sift(rows: np.ndarray, signs: np.ndarray, most_different: int) -> np.ndarray:
    """The places of the rows whose signs differ from these in few enough bits.

    One plain loop, which vectorises, writes a byte a row. These are then read as bits, 64 at a time.
    """
    near = np.zeros(len(rows) + -len(rows) % 64, np.uint8)
    for at in range(len(rows)):
        stored, different = rows[at]["signs"], np.uint64(0)
        for word in range(len(stored)):
            different += _ones(stored[word] ^ signs[word])
        near[at] = different <= np.uint64(most_different)
    eights, places, kept = near.view(np.uint64), np.empty(len(rows), np.uint32), 0
    for start in range(0, len(near), 64):
        passed = np.uint64(0)
        for at in range(8):
            passed |= (eights[start // 8 + at] * _BYTES_TO_BITS) >> np.uint64(56) << np.uint64(8 * at)
        while passed:
            below = passed - np.uint64(1)
            places[kept], kept, passed = start + int(_ones(below & ~passed)), kept + 1, passed & below
    return places[:kept]


@kernel
def shortlist(briefs: np.ndarray, places: np.ndarray, sketch: np.ndarray, length: int) -> np.ndarray:
    """Of `places`, the `length` whose sketches agree best with this one, best first, and few of any one owner."""
    agreements = np.empty(len(places), np.int32)
    for at in range(len(places)):
        stored, score = briefs[places[at]]["sketch"], np.int32(0)
        for index in range(len(stored)):
            score = np.int32(score + np.int32(stored[index]) * np.int32(sketch[index]))
        agreements[at] = score
    best, owners, scores = np.empty(length, np.int64), np.empty(length, np.int64), np.full(length, -(2**31))
    filled = 0
    for at in range(len(places)):
        if agreements[at] <= scores[length - 1]:
            continue
        owner = briefs[places[at]]["owner"]
        leaving = min(filled, length - 1)
        held = 0
        for index in range(filled):
            held += owners[index] == owner
        if held == _MOST_OF_ONE_OWNER:
            while owners[leaving] != owner or leaving == filled:
                leaving -= 1
            if agreements[at] <= scores[leaving]:
                continue
        filled = max(filled, leaving + 1)
        while leaving > 0 and scores[leaving - 1] < agreements[at]:
            best[leaving], owners[leaving] = best[leaving - 1], owners[leaving - 1]
            scores[leaving] = scores[leaving - 1]
            leaving -= 1
        best[leaving], owners[leaving], scores[leaving] = places[at], owner, agreements[at]
    return best[:filled]


@kernel
def cosine(first: np.ndarray, second: np.ndarray, sums: np.ndarray) -> float:
    """Of two faces' sums, in which a cell counts half where the other face is hidden. `sums` is scratch space.

    A hidden cell still sees the skin around it, so it counts in full against a visible one. The result is 0 where too
    few cells are visible in both.
    """
    length, shared = len(first["total"]), 0
    for index in range(length):
        sums[0, index], sums[1, index] = 2 * first["total"][index], 2 * second["total"][index]
    for cell in range(len(first["visible"])):
        shared += first["visible"][cell] != 0 and second["visible"][cell] != 0
        if not second["visible"][cell]:
            for index in range(length):
                sums[0, index] -= first["cells"][cell, index]
        if not first["visible"][cell]:
            for index in range(length):
                sums[1, index] -= second["cells"][cell, index]
    product = first_squares = second_squares = np.float32(0)
    for index in range(length):
        a, b = np.float32(sums[0, index]), np.float32(sums[1, index])
        product, first_squares, second_squares = product + a * b, first_squares + a * a, second_squares + b * b
    return float(product / np.sqrt(first_squares * second_squares + 1)) if shared >= _LEAST_SHARED_CELLS else 0.0


@kernel
def cosines(records: np.ndarray, firsts: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    """`cosine` for each pair of places."""
    sums, found = np.empty((2, len(records[0]["total"])), np.int16), np.empty(len(firsts))
    for pair in range(len(firsts)):
        found[pair] = cosine(records[firsts[pair]], records[seconds[pair]], sums)
    return found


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
def search(
    probes: np.ndarray,
    rows: np.ndarray,
    briefs: np.ndarray,
    records: np.ndarray,
    spreads: np.ndarray,
    curve: np.ndarray,
    found: np.ndarray,
) -> int:
    """For one probe, fills `found` with the best owners' best cases (place, strength, caution), and says how many.

    `curve` is two rows: strengths, and the likeness at each.
    """
    probe, length = probes[0], len(probes[0]["total"])
    sketch, signs = np.empty(length, np.int8), np.empty(-(-length // 32), np.uint64)
    summarise(probe, sketch, signs)
    sifted = sift(rows, signs, int(length - np.sqrt(2 * length)) if len(rows) >= _SIFTED_FROM else 2 * length)
    places = shortlist(briefs, sifted, sketch, max(_SHORTLIST, _MOST_OF_ONE_OWNER * len(found)))
    sums, likenesses, owners, count = np.empty((2, length), np.int16), np.empty(len(places)), np.empty_like(places), 0
    for index in range(len(places)):
        place = places[index]
        case, owner = records[place], briefs[place]["owner"]
        likeness, at = cosine(probe, case, sums) / _spreads(probe, case, spreads)[1], 0
        while at < count and owners[at] != owner:
            at += 1
        if at < count and likenesses[at] >= likeness:
            continue
        count = max(count, at + 1)
        while at and likenesses[at - 1] < likeness:
            places[at], owners[at], likenesses[at] = places[at - 1], owners[at - 1], likenesses[at - 1]
            at -= 1
        places[at], owners[at], likenesses[at] = place, owner, likeness
    crowded = crowding(likenesses[:count], len(rows), curve)
    count = min(count, len(found))
    for at in range(count):
        spread, widened = _spreads(probe, records[places[at]], spreads)
        strength = max(0.0, _interpolated(likenesses[at] - crowded, curve[1], curve[0]))
        alike = likenesses[at] * widened
        spread += (spreads[0, 0] - spread) * alike**4  # nothing resembles a face more than its copy, covered or not
        plain = max(0.0, _interpolated(alike / spread - crowded, curve[1], curve[0]))
        found[at, 0], found[at, 1], found[at, 2] = places[at], strength, plain - strength
    return count
