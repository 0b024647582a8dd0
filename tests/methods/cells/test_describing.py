"""The networks, on the two portraits."""

import subprocess
import sys
from dataclasses import replace

import cv2
import numpy as np
import onnx
import pytest

from facecase.methods import weights
from facecase.methods.cells import graph, sface, shipped
from facecase.methods.cells.aligner import Aligner
from facecase.methods.cells.describer import load_network
from facecase.networks import runtime
from facecase.networks.models import SFACE
from facecase.synthetic.spoiling import spoil
from facecase.vision.face import Face, aligned


def cosine(first, second):
    return np.vdot(first, second) / np.linalg.norm(first) / np.linalg.norm(second)


def test_the_cells_add_up_to_the_published_embedding(models, faces, monkeypatch):
    monkeypatch.setattr(runtime, "cache_folder", lambda: None)
    pictures, (layers, head) = [aligned(face) for face in faces], sface.read(models / SFACE.file)
    published = runtime.session("", runtime.dequantised(models / SFACE.file).SerializeToString)
    first, second = (published.run(None, {"data": cv2.dnn.blobFromImage(x, swapRB=True)})[0] for x in pictures)
    ranges = weights.load(shipped.ADAPTERS)["published ranges"]
    for model, least in ((graph.in_floats(layers, head), 0.999), (graph.in_integers(layers, head, ranges), 0.985)):
        session = runtime.session("", lambda model=model: model)
        a, b = (session.run(None, {"picture": np.dstack([x, x[..., 0]])[None]})[0].sum(0) for x in pictures)
        assert cosine(a - b, first - second) > least
        together = session.run(None, {"picture": np.array([np.dstack([x, x[..., 0]]) for x in pictures])})[0]
        np.testing.assert_allclose(together.sum(0), np.vstack([a, b]), atol=1e-4)


def test_a_covered_face_and_its_mirror_give_the_same_cells_in_one_run_as_in_two(settings, faces):
    network, picture = load_network(settings), aligned(faces[0])
    cells = network.cells(picture, covered=True)
    np.testing.assert_array_equal(cells, replace(network, takes_pairs=False).cells(picture, covered=True))
    mirrored = network.cells(cv2.flip(picture, 1), covered=True).reshape(7, 7, -1)
    np.testing.assert_array_equal(cells.reshape(7, 7, -1), mirrored[:, ::-1])


def test_integer_products_cannot_saturate(models):
    model = graph.in_integers(*sface.read(models / SFACE.file), weights.load(shipped.ADAPTERS)["published ranges"])
    arrays = [onnx.numpy_helper.to_array(each) for each in onnx.load_from_string(model).graph.initializer]
    summed_in_pairs = [each for each in arrays if each.dtype == np.int8 and each.ndim > 2 and each.shape[1] > 1]
    assert len(summed_in_pairs) == 15
    assert 2 * 255 * max(int(np.abs(each).max()) for each in summed_in_pairs) < 2**15


@pytest.mark.parametrize(("kind", "part"), [("mask", "mouth"), ("scarf", "mouth"), ("sunglasses", "eyes")])
def test_a_covered_face_is_named_and_its_cover_reported(cells, describe, detector, faces, kind, part):
    index = cells.index()
    index.add("case", "first", describe(faces[0]))
    for seed in range(3):
        own, other = (
            index.search(describe(spoil(face, [kind], None, detector, np.random.default_rng(seed))[0]))
            for face in faces
        )
        assert own.hits[0].strength > 6 > 3 > other.hits[0].strength
        assert {"eyes", "mouth"} & set(own.occlusion.hidden) == {part}


def test_clear_glasses_hide_nothing(cells, describe, faces):
    assert not {"eyes", "nose", "mouth"} & set(cells.index().search(describe(faces[1])).occlusion.hidden)


def test_the_aligner_corrects_landmarks_that_are_off(faces):
    face, aligner = faces[0], Aligner()
    astray = replace(face, landmarks=face.landmarks + np.array([3, -4]))
    uncorrected = cv2.norm(aligned(face), aligned(astray), cv2.NORM_L1)
    assert cv2.norm(aligner.look(face)[0], aligner.look(astray)[0], cv2.NORM_L1) < uncorrected / 2


@pytest.mark.parametrize("side", [1, 50])
def test_any_face_is_described_and_a_blank_one_names_nobody(cells, describe, faces, side):
    index = cells.index()
    index.add("case", "first", describe(faces[0]))
    blank = Face(np.zeros((side, side, 3), np.uint8), np.zeros((5, 2), np.float32), 0, 0)
    assert index.search(describe(blank)).hits[0].strength < 3


@pytest.mark.parametrize(("part", "unneeded"), [("describer", ["numba", "onnx"]), ("index", ["onnxruntime", "onnx"])])
def test_each_half_loads_only_its_own_libraries(describe, part, unneeded):
    code = (
        "import sys; from facecase import methods; from facecase.settings.loading import load_settings;"
        f"methods.load(load_settings()).{part}(); print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not set(unneeded) & set(loaded)


def test_the_shipped_weights_stay_small():
    assert sum(file.stat().st_size for file in shipped.ALIGNER.parent.iterdir()) < 4_000_000
