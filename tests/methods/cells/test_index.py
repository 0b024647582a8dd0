"""The index and its kernels, on made-up cells, against plain NumPy."""

import math

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facecase.methods import Description
from facecase.methods.cells import kernels
from facecase.methods.cells.description import pack, unpack

PICTURE = np.random.default_rng(0).integers(0, 255, (112, 112, 3), np.uint8) // np.array([3, 2, 1], np.uint8)
BARE = np.zeros((7, 7), np.float32)
MASKED = np.repeat(np.arange(7) > 3, 7).reshape(7, 7).astype(np.float32)
seeds = st.integers(0, 2**32)


USUAL_NORM = math.sqrt(49 * 128)


def made(cells, hidden=BARE):
    return pack(cells, PICTURE, cv2.resize(hidden, (28, 28), interpolation=cv2.INTER_NEAREST), 0.85 * USUAL_NORM)


def someone(rng):
    return rng.standard_normal((49, 128), np.float32)


def like(cells, cosine, rng):
    return cosine * cells + math.sqrt(1 - cosine**2) * someone(rng)


@given(seeds, st.floats(0, 0.9))
def test_cosine_halves_the_cells_that_the_other_face_hides(seed, share):
    rng = np.random.default_rng(seed)
    first, hidden = someone(rng), (rng.random((2, 7, 7)) < share).astype(np.float32)
    second, shared = like(first, 0.6, rng), ~hidden.any(0).ravel()
    records = np.concatenate([unpack(made(*each), 128) for each in zip((first, second), hidden, strict=True)])
    a, b = (1 - hidden[1].ravel() / 2) @ first, (1 - hidden[0].ravel() / 2) @ second
    expected = a @ b / np.linalg.norm(a) / np.linalg.norm(b) if shared.sum() >= 12 else 0
    assert kernels.cosines(records, np.array([0]), np.array([1]))[0] == pytest.approx(expected, abs=0.01)


@given(seeds, st.integers(0, 200), st.integers(110, 146) | st.integers(0, 256))
def test_sift_counts_differing_bits(seed, count, most):
    rng = np.random.default_rng(seed)
    rows = np.zeros(count, [("signs", "u8", (4,))])
    rows["signs"], signs = rng.integers(0, 2**64, (count, 4), np.uint64), rng.integers(0, 2**64, 4, np.uint64)
    expected = np.flatnonzero(np.bitwise_count(rows["signs"] ^ signs).sum(1) <= most)
    assert kernels.sift(rows, signs, most).tolist() == expected.tolist()


@given(seeds, st.integers(0, 120), st.integers(1, 30))
def test_shortlist_keeps_the_best_three_of_each_owner(seed, count, owners):
    rng = np.random.default_rng(seed)
    briefs = np.zeros(count, [("owner", "i8"), ("sketch", "i1", (128,))])
    briefs["owner"] = rng.integers(owners, size=count)
    briefs["sketch"], sketch = rng.integers(-127, 128, (count, 128)), rng.integers(-127, 128, 128, np.int8)
    scores, owner = briefs["sketch"].astype(int) @ sketch, briefs["owner"]
    expected = sorted((x for each in set(owner) for x in sorted(scores[owner == each])[-3:]), reverse=True)[:16]
    assert scores[kernels.shortlist(briefs, np.arange(count, dtype=np.uint32), sketch, 16)].tolist() == expected


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 7)), max_size=30))
def test_search_follows_adding_and_removing(cells, changes):
    index, present = cells.index(), set()
    faces = [made(someone(np.random.default_rng(number))) for number in range(8)]
    for adding, number in changes:
        if adding:
            index.add(f"case {number}", f"owner {number}", faces[number])
        else:
            index.remove(f"case {number}")
        present = present | {number} if adding else present - {number}
    for number, face in enumerate(faces):
        hits = index.search(face, 8).hits
        assert {hit.owner for hit in hits} == {f"owner {each}" for each in present}
        assert [hit.case for hit in hits if hit.strength > 8] == ([f"case {number}"] if number in present else [])


def test_a_removed_case_is_wiped(cells):
    index = cells.index()
    index.add("case", "owner", made(someone(np.random.default_rng(0))))
    index.remove("case")
    assert not any(index._records.tobytes() + index._briefs.tobytes())


@pytest.mark.parametrize("hidden_in", ["probe", "case"])
def test_faces_that_differ_only_where_either_is_hidden_match(cells, hidden_in):
    rng = np.random.default_rng(0)
    ada = someone(rng)
    other_jaw = np.where(MASKED.reshape(49, 1), someone(rng), ada)
    pair = [made(ada, MASKED), made(other_jaw)]
    probe, case = pair if hidden_in == "probe" else pair[::-1]
    index = cells.index()
    index.add("case", "ada", case)
    assert index.search(probe).hits[0].strength > 6
    np.testing.assert_allclose(index.agreement(probe, "case"), np.where(MASKED, np.nan, 1), atol=0.01)


def test_a_large_base_loses_no_match_that_could_be_named(cells):
    rng, index = np.random.default_rng(0), cells.index()
    people = [someone(rng) for _ in range(3000)]
    for number, each in enumerate(people):
        index.add(str(number), str(number), made(each))
    found = [index.search(made(like(each, 0.6, rng))).hits[0].owner for each in people[::10]]
    assert found == [str(number) for number in range(0, 3000, 10)]


def test_many_cases_neither_attract_strangers_nor_crowd_others_out(cells):
    rng, one, many = np.random.default_rng(0), cells.index(), cells.index()
    ada = someone(rng)
    case, probe = made(ada), made(like(ada, 0.5, rng))
    one.add("0", "ada", case)
    for number in range(200):
        many.add(str(number), "ada", case)
    assert many.search(probe).hits[0].strength == pytest.approx(one.search(probe).hits[0].strength - math.log10(200))
    many.add("other", "grace", made(someone(rng)))
    assert [hit.owner for hit in many.search(probe).hits] == ["ada", "grace"]


def test_strangers_stay_unknown_among_people_who_all_look_alike(cells):
    rng, index = np.random.default_rng(0), cells.index()
    family = someone(rng)
    for number in range(200):
        index.add(str(number), str(number), made(like(family, 0.55, rng)))
    assert max(index.search(made(like(family, 0.55, rng))).hits[0].strength for _ in range(200)) < 5


def look_alikes(rng, count):
    family = someone(rng)
    return [like(family, 0.55, rng) for _ in range(count)]


def filled(cells, people, order):
    index = cells.index()
    for number in order:
        index.add(str(number), str(number), people[number])
    return index


@given(seeds)
def test_strengths_depend_on_who_is_enrolled_and_not_on_how_that_came_about(cells, seed):
    rng = np.random.default_rng(seed)
    faces = look_alikes(rng, 14)
    people, probe = [made(each) for each in faces], made(like(faces[0], 0.7, rng))
    winding = filled(cells, people, rng.permutation(14))
    winding.search(probe)
    for number in range(9, 14):
        winding.remove(str(number))
    assert winding.search(probe).hits == filled(cells, people, range(9)).search(probe).hits


@pytest.mark.parametrize("hidden", [BARE, MASKED])
def test_crowding_is_what_the_other_people_take_from_a_comparison(cells, hidden):
    rng = np.random.default_rng(0)
    faces = look_alikes(rng, 30)
    people, probe = [made(each, hidden) for each in faces], made(like(faces[0], 0.8, rng), hidden)
    alone, crowded = (filled(cells, people, range(count)).search(probe).hits[0] for count in (1, 30))
    compared = cells.comparer().compare(probe, people[0])
    assert (alone.strength, alone.resemblance, alone.crowding) == pytest.approx(
        (compared.strength, compared.resemblance, 0)
    )
    assert crowded.crowding > 1
    assert crowded.strength + crowded.crowding == pytest.approx(compared.strength)


def test_one_double_of_a_person_is_no_crowd(cells):
    rng = np.random.default_rng(0)
    faces = [someone(rng) for _ in range(50)]
    people = [made(each) for each in (*faces, like(faces[0], 0.9, rng))]
    assert filled(cells, people, range(51)).search(made(like(faces[0], 0.8, rng))).hits[0].crowding < 1


def test_two_faint_faces_need_a_closer_match_and_one_does_not(cells):
    rng = np.random.default_rng(0)
    ada = someone(rng)
    probe = like(ada, 0.5, rng)

    def strength(probe_scale, case_scale):
        index = cells.index()
        index.add("case", "ada", made(ada * case_scale))
        return index.search(made(probe * probe_scale)).hits[0].strength

    assert [strength(0.5, 1), strength(1, 0.5)] == pytest.approx([strength(1, 1)] * 2, abs=0.2)
    assert strength(1, 1) > strength(0.5, 0.5) + 1


@given(seeds, st.floats(0.5, 0.99), st.sampled_from([0.5, 1]))
def test_a_covered_face_resembles_its_copy_more_than_a_bare_case(cells, seed, cosine, scale):
    """So a veto made of a face holds for that face."""
    rng, index = np.random.default_rng(seed), cells.index()
    ada = someone(rng)
    probe = made(like(ada, cosine, rng) * scale, MASKED)
    index.add("case", "ada", made(ada))
    index.add("veto", "veto", probe)
    hits = {hit.owner: hit for hit in index.search(probe).hits}
    assert hits["veto"].resemblance > max(hits["ada"].resemblance, hits["veto"].strength)


def test_an_empty_index_reports_what_is_hidden(cells):
    rng, index = np.random.default_rng(0), cells.index()
    masked = index.search(made(someone(rng), MASKED))
    assert (masked.hits, masked.reason, masked.occlusion.hidden) == ([], None, ["nose", "mouth"])
    assert (masked.occlusion.visible, masked.occlusion.visible_share) == ((1 - MASKED).tolist(), 0.57)
    assert index.search(made(someone(rng), 1 - BARE)).reason == "too hidden"


def test_other_bytes_are_refused(cells):
    index = cells.index()
    with pytest.raises(ValueError, match="description"):
        index.add("case", "owner", Description(b"junk"))
    with pytest.raises(ValueError, match="description"):
        index.search(Description(b""))
    size = len(made(someone(np.random.default_rng(0))).data)
    index.add("case", "owner", Description(b"\xff" * size))
    assert index.search(made(someone(np.random.default_rng(0)))).hits[0].strength < 3
