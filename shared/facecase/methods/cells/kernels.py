"""The shortlist and the masked comparison. Records are laid out as in `description.layout`."""

import numpy as np

from facecase.kernel import kernel

_SHORTLIST = 24
_MOST_OF_ONE_OWNER = 3
_LEAST_SHARED_CELLS = 12


@kernel
def sketch(record: np.ndarray) -> np.ndarray:
    """The direction of a face's visible sum, in bytes whose root mean square is 36."""
    total = record["total"]
    squares = 1e-9
    for value in total:
        squares += float(value) ** 2
    scale = 36 * np.sqrt(len(total) / squares)
    direction = np.empty(len(total), np.int8)
    for index in range(len(total)):
        direction[index] = min(127, max(-127, round(total[index] * scale)))
    return direction


@kernel
def shortlist(rows: np.ndarray, direction: np.ndarray, length: int) -> np.ndarray:
    """The places of the `length` rows whose sketches agree best with `direction`, with only a few of any one owner."""
    places, scores = np.empty(length, np.int64), np.full(length, -(2**31), np.int32)
    filled, bar = 0, scores[0]
    for place in range(len(rows)):
        stored = rows[place]["sketch"]
        score = np.int32(0)
        for index in range(len(stored)):
            score = np.int32(score + np.int32(stored[index]) * np.int32(direction[index]))
        if score > bar:
            filled = _enter(rows, places, scores, filled, place, score)
            bar = scores[-1]
    return places[:filled]


@kernel
def _enter(rows: np.ndarray, places: np.ndarray, scores: np.ndarray, filled: int, place: int, score: np.int32) -> int:
    """Puts a row into the sorted shortlist, in place of its owner's worst or else of the last. Gives the new length."""
    leaving, held = min(filled, len(places) - 1), 0
    for index in range(filled):
        if rows[places[index]]["owner"] == rows[place]["owner"]:
            held += 1
            if held == _MOST_OF_ONE_OWNER:
                leaving = index
    if score <= scores[leaving]:
        return filled
    filled = max(filled, leaving + 1)
    while leaving and scores[leaving - 1] < score:
        places[leaving], scores[leaving] = places[leaving - 1], scores[leaving - 1]
        leaving -= 1
    places[leaving], scores[leaving] = place, score
    return filled


@kernel
def cosine(first: np.ndarray, second: np.ndarray, sums: np.ndarray) -> float:
    """Of two faces' sums over the cells visible in both, or 0 if those are too few. `sums` is (2, length) int16 scratch."""
    length, shared = len(first["total"]), 0
    for index in range(length):
        sums[0, index], sums[1, index] = first["total"][index], second["total"][index]
    for cell in range(len(first["visible"])):
        if first["visible"][cell] and second["visible"][cell]:
            shared += 1
        elif first["visible"][cell]:
            for index in range(length):
                sums[0, index] -= first["cells"][cell, index]
        elif second["visible"][cell]:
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
def nearest(
    probes: np.ndarray, rows: np.ndarray, records: np.ndarray, spreads: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """For one probe, the place and likeness of the best case of each shortlisted owner, best first."""
    probe = probes[0]
    places = shortlist(rows, sketch(probe), max(_SHORTLIST, _MOST_OF_ONE_OWNER * count))
    sums, likenesses, owners = np.empty((2, len(probe["total"])), np.int16), np.empty(len(places)), 0
    for index in range(len(places)):
        case, spread = records[rows[places[index]]["slot"]], 0.0
        for i in range(len(spreads)):
            for j in range(len(spreads)):
                spread += probe["traits"][i] * spreads[i, j] * case["traits"][j]
        likeness, place = cosine(probe, case, sums) / spread, places[index]
        at = 0
        while at < owners and rows[places[at]]["owner"] != rows[place]["owner"]:
            at += 1
        if at < owners and likenesses[at] >= likeness:
            continue
        owners = max(owners, at + 1)
        while at and likenesses[at - 1] < likeness:
            places[at], likenesses[at] = places[at - 1], likenesses[at - 1]
            at -= 1
        places[at], likenesses[at] = place, likeness
    return places[:owners], likenesses[:owners]
