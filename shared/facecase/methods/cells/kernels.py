"""A search in three steps: sign bits sift the cases, sketches make a shortlist, and cells decide.

A record is laid out as in `description.layout`. A case has the same place in three arrays: its row (`signs`), its brief
(`sketch` and `owner`) and its record.
"""

import numpy as np

from facecase.host.kernel import kernel

_SHORTLIST = 16
_MOST_OF_ONE_OWNER = 3
_LEAST_SHARED_CELLS = 12
_SIFTED_FROM = 2500
"""In a case base this large, only the twentieth of the cases whose signs agree best go on to the next step."""

_BYTES_TO_BITS = np.uint64(0x0102040810204080)
"""Multiplying by this gathers the lowest bit of each of a word's bytes in its highest byte."""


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
def search(
    probes: np.ndarray, rows: np.ndarray, briefs: np.ndarray, records: np.ndarray, owners: int
) -> tuple[np.ndarray, np.ndarray]:
    """For one probe, the places of a shortlist with room for at least `owners` owners, and each case's cosine."""
    probe, length = probes[0], len(probes[0]["total"])
    sketch, signs = np.empty(length, np.int8), np.empty(-(-length // 32), np.uint64)
    summarise(probe, sketch, signs)
    sifted = sift(rows, signs, int(length - np.sqrt(2 * length)) if len(rows) >= _SIFTED_FROM else 2 * length)
    places = shortlist(briefs, sifted, sketch, max(_SHORTLIST, _MOST_OF_ONE_OWNER * owners))
    sums, found = np.empty((2, length), np.int16), np.empty(len(places))
    for index in range(len(places)):
        found[index] = cosine(probe, records[places[index]], sums)
    return places, found
