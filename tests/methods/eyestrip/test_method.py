import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import cv2
import numpy as np
import pytest

from facecase import methods
from facecase.methods import Description, weights
from facecase.methods.eyestrip import discriminant
from facecase.methods.eyestrip.eyes import find_eyes
from facecase.methods.eyestrip.strip import strip_face
from facecase.methods.scores import needed_strength
from facecase.settings import Settings
from facecase.settings.eyestrip import EyeStrip
from facecase.synthetic.covers import cover
from facecase.vision.face import Face
from facecase.vision.quality import assess
from training.looks import eyes_closed, side_lit, spectacled

NEEDED = needed_strength(Settings(), methods.load(Settings(method="eyestrip")), 1)
VARIANTS = [EyeStrip(addition, texture) for addition in (True, False) for texture in ("weber", "lbp")]


def index_of(method, *descriptions):
    index = method.index()
    for number, description in enumerate(descriptions):
        index.add(f"case {number}", f"person {number}", description)
    index.refit()
    return index


def named(index, description):
    found = index.search(description)
    return found.hits[0].owner if found.hits[0].strength >= NEEDED and not found.reason else None


def covered(face, kind, seed=0):
    return replace(face, image=cover(face.image, face.landmarks, kind, np.random.default_rng(seed))[0])


def cut_out(face, side=0.5, above=0.35, below=0.25):
    (left, y), (right, _) = face.landmarks[:2]
    edges = np.array([y, y, left, right]) + np.array([-above, below, -side, side]) * (right - left)
    top, bottom, left, right = edges.astype(int)
    return strip_face(face.image[top:bottom, left:right])


LOOKS = {
    "masked": lambda image, points, rng: cover(image, points, "mask", rng)[0],
    "grey": lambda image, *_: cv2.cvtColor(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR),
    "dim": lambda image, *_: image // 4,
    "lit from the left": lambda image, points, rng: side_lit(image, points, -60, rng),
    "lit from the right": lambda image, points, rng: side_lit(image, points, 60, rng),
    "eyes closed": eyes_closed,
    "in clear glasses": spectacled,
}


@pytest.mark.parametrize("look", LOOKS)
def test_one_photo_of_one_person_names_her_and_not_the_other(method, describe, faces, look):
    index, rng = index_of(method, describe(faces[0])), np.random.default_rng(0)
    probes = [describe(replace(face, image=LOOKS[look](face.image, face.landmarks, rng))) for face in faces]
    assert [named(index, probe) for probe in probes] == ["person 0", None]
    assert [index.search(probe).occlusion.hidden for probe in probes] == [[], []]


@pytest.mark.parametrize("options", VARIANTS, ids=lambda options: options.variant)
def test_every_variant_tells_people_apart(options, faces):
    method = methods.load(Settings(method="eyestrip", eyestrip=options))
    describe = method.describer().describe
    index = index_of(method, describe(faces[0]))
    assert [named(index, describe(covered(face, "mask"))) for face in faces] == ["person 0", None]


def test_variants_do_not_share_cached_descriptions():
    assert len({methods.load(Settings(method="eyestrip", eyestrip=options)).key for options in VARIANTS}) == 4


@pytest.mark.parametrize("seed", range(4))
def test_sunglasses_are_unclear_and_still_ranked(method, describe, faces, seed):
    index, probe = index_of(method, *map(describe, faces)), describe(covered(faces[0], "sunglasses", seed))
    found = index.search(probe)
    assert found.reason == "the eyes are covered" and "eyes" in found.occlusion.hidden and len(found.hits) == 2
    assert found.occlusion.visible_share < 0.7
    assert np.array_equal(np.isnan(index.agreement(probe, "case 0")), np.array(found.occlusion.visible) == 0)


def test_agreement_is_high_with_oneself_alone(method, describe, faces):
    index = index_of(method, *map(describe, faces))
    own, other = (index.agreement(describe(faces[0]), case) for case in ("case 0", "case 1"))
    assert own.shape == (3, 8) and own.min() > 0.99 and np.nanmean(other) < 0.4


def test_the_eyes_end_at_one_place_from_any_near_start(faces):
    network, rng = weights.load("eyes"), np.random.default_rng(0)
    for face in faces:
        grey, apart = cv2.cvtColor(face.image, cv2.COLOR_BGR2GRAY), face.landmarks[1, 0] - face.landmarks[0, 0]
        starts = face.landmarks[:2] + rng.normal(0, 0.07 * apart, (20, 2, 2))
        ends = np.array([find_eyes(grey, start, network)[0] for start in starts])
        assert ends.std(axis=0).max() < 0.02 * apart
        assert np.abs(ends.mean(axis=0) - face.landmarks[:2]).max() < 0.08 * apart


@pytest.mark.parametrize("framing", [(0.5, 0.35, 0.25), (0.3, 0.4, 0.35), (0.7, 0.5, 0.25), (0.5, 0.5, 0.5)])
def test_ready_cut_strips_and_faces_match_each_other(method, describe, faces, framing):
    strips = [cut_out(face, *framing) for face in faces]
    assert all(strip.strip and not assess(strip, method.least_width).reason for strip in strips)
    for cases, probes in ((strips, faces), (faces, strips)):
        index = index_of(method, describe(cases[0]))
        assert [named(index, describe(probe)) for probe in probes] == ["person 0", None]


@pytest.mark.parametrize("shape", [(1, 1), (3, 900), (900, 3), (76, 256)])
def test_pictures_of_nothing_match_nothing_not_even_each_other(method, describe, faces, shape):
    rng = np.random.default_rng(0)
    pictures = [np.full((*shape, 3), shade, np.uint8) for shade in (0, 128, 255)]
    pictures += [rng.integers(0, 256, (*shape, 3), np.uint8) for _ in range(2)]
    for number, picture in enumerate(pictures):
        index = index_of(method, describe(faces[0]), describe(strip_face(pictures[number - 1])))
        assert named(index, describe(strip_face(picture))) is None


def test_landmarks_in_one_spot_are_described(method, describe, faces):
    probe = describe(Face(faces[0].image, np.zeros((5, 2), np.float32), 100, 1))
    assert named(index_of(method, describe(faces[0])), probe) is None


def test_an_empty_index_reports_the_occlusion(method, describe, faces):
    found = method.index().search(describe(covered(faces[0], "sunglasses")))
    assert found.hits == [] and "eyes" in found.occlusion.hidden


def test_changes_show_before_any_refit(method, describe, faces):
    first, second = map(describe, faces)
    index = index_of(method, first)
    index.add("late", "person 1", second)
    assert named(index, second) == "person 1"
    index.remove("case 0")
    assert [hit.case for hit in index.search(first).hits] == ["late"]
    index.remove("late")
    index.refit()
    assert index.search(first).hits == []


def test_searching_and_changing_go_on_during_a_refit(method, describe, faces, monkeypatch):
    first, second = map(describe, faces)
    index, fit = method.index(), discriminant.fit
    index.add("early", "person 0", first)

    def meanwhile():
        answer = named(index, first)
        index.remove("early")
        index.add("late", "person 1", second)
        return answer

    def fit_slowly(*arguments):
        assert ThreadPoolExecutor(1).submit(meanwhile).result(60) == "person 0"
        return fit(*arguments)

    monkeypatch.setattr(discriminant, "fit", fit_slowly)
    index.refit()
    assert [named(index, probe) for probe in (first, second)] == [None, "person 1"]


def test_other_bytes_are_refused(method, describe, faces):
    index, size = method.index(), len(describe(faces[0]).data)
    for data in (b"", b"x" * (size - 1), b"\xff" * size):
        with pytest.raises(ValueError, match="eyestrip"):
            index.search(Description(data))
        with pytest.raises(ValueError, match="eyestrip"):
            index.add("case", "person", Description(data))


def test_searching_loads_neither_numba_nor_a_network(describe, faces):
    code = """
import sys
from facecase import methods, settings
method, face = methods.load(settings.Settings(method="eyestrip")), methods.Description(sys.stdin.buffer.read())
index = method.index()
index.add("case", "Eileen", face)
index.refit()
print(index.search(face).hits[0].owner, *{"numba", "onnxruntime"} & sys.modules.keys())
"""
    assert subprocess.check_output([sys.executable, "-c", code], input=describe(faces[0]).data).split() == [b"Eileen"]
