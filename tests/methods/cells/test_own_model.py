"""A user's ArcFace-style model, here small generated ones."""

import json
import shutil

import cv2
import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper

from facecase.methods.cells import shipped
from facecase.methods.cells.arcface import with_cells
from facecase.methods.cells.describer import load_network, mean_embedding
from facecase.networks import runtime
from facecase.networks.graphs import Graph
from facecase.settings import Settings
from facecase.settings.cells import Cells
from facecase.synthetic.portraits import NAMES, portrait


@pytest.fixture(autouse=True)
def uncached(monkeypatch):
    monkeypatch.setattr(runtime, "cache_folder", lambda: None)


def generated(path, head, grid=7, side=112, channels_last=False, batch="batch"):
    """Each place of the grid sees its own patch of the picture alone."""
    rng = np.random.default_rng(0)
    shape = [batch, side, side, 3] if channels_last else [batch, 3, side, side]
    graph = helper.make_graph([], "generated", [helper.make_tensor_value_info("input", TensorProto.FLOAT, shape)], [])
    node = Graph(graph)

    def weights(*shape):
        return rng.standard_normal(shape, np.float32) / 8

    def normalised(x, size):
        return node("BatchNormalization", x, *(weights(size) + 1 for _ in range(4)))

    x = node("Transpose", "input", perm=[0, 3, 1, 2]) if channels_last else "input"
    edges = np.diff(weights(8, 3, side // grid, side // grid - 1), prepend=np.float32(0), append=np.float32(0))
    x = normalised(node("LeakyRelu", node("Conv", x, edges, strides=[side // grid] * 2), alpha=0.8), 8)
    if head == "depthwise":
        x = node(
            "Flatten",
            node("Conv", normalised(node("Conv", x, weights(8, 1, grid, grid), group=8), 8), weights(64, 8, 1, 1)),
        )
    elif head == "pooled":
        x = node("MatMul", node("Flatten", node("GlobalAveragePool", x)), weights(8, 64))
    elif head == "matmul":
        x = node(
            "Add",
            node("MatMul", node("Reshape", x, np.array([-1, 8 * grid**2])), weights(8 * grid**2, 64)),
            weights(64),
        )
    else:
        x = normalised(node("Gemm", node("Flatten", x), weights(64, 8 * grid**2), weights(64), transB=1), 64)
    x = node("Tanh", x) if head == "bent" else x
    graph.output.append(helper.make_tensor_value_info(x, TensorProto.FLOAT, [batch, 64]))
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8), path)
    return path


@pytest.mark.parametrize(
    ("head", "grid", "changed"),
    [("gemm", 7, 1), ("matmul", 14, 1), ("depthwise", 7, 1), ("pooled", 4, 4), ("bent", 7, 49)],
)
@pytest.mark.parametrize("channels_last", [False, True])
def test_cells_add_up_to_the_embedding_and_lie_in_place(tmp_path, head, grid, changed, channels_last):
    path = generated(tmp_path / "model.onnx", head, grid, channels_last=channels_last)
    first = np.random.default_rng(0).integers(0, 256, (1, 112, 112, 4), np.uint8)
    second = first.copy()
    second[0, :16, -16:] = 0
    original, rewritten = runtime.session("", path.read_bytes), runtime.session("", lambda: with_cells(path, False))
    inputs = [(x[..., 2::-1] / 127.5 - 1).astype(np.float32) for x in (first, second)]
    a, b = (original.run(None, {"input": x if channels_last else x.transpose(0, 3, 1, 2)})[0][0] for x in inputs)
    change = np.subtract(*(rewritten.run(None, {"picture": x})[0] for x in (first, second)))
    np.testing.assert_allclose(change.sum(0), a - b, atol=1e-4)
    moved = np.abs(change).max(1) > 1e-6
    assert moved[6] and moved.sum() == changed


@pytest.mark.parametrize("head", ["gemm", "matmul", "bent"])
def test_the_mean_embedding_keeps_the_models_constant_terms(tmp_path, head):
    path = generated(tmp_path / "model.onnx", head)
    pictures = np.random.default_rng(0).integers(0, 256, (3, 112, 112, 3), np.uint8)
    inputs = (pictures[..., ::-1] / 127.5 - 1).astype(np.float32).transpose(0, 3, 1, 2)
    expected = runtime.session("", path.read_bytes).run(None, {"input": inputs})[0].mean(0)
    np.testing.assert_allclose(mean_embedding(Settings(cells=Cells(str(path))), False, pictures), expected, atol=1e-4)


def test_a_model_that_takes_one_picture_at_a_time_describes_a_covered_face(tmp_path):
    network = load_network(Settings(cells=Cells(model=str(generated(tmp_path / "model.onnx", "gemm", batch=1)))))
    picture = np.random.default_rng(0).integers(0, 256, (112, 112, 3), np.uint8)
    straight, mirrored = (network.cells(each).reshape(7, 7, -1) for each in (picture, cv2.flip(picture, 1)))
    np.testing.assert_allclose(network.cells(picture, True).reshape(7, 7, -1), (straight + mirrored[:, ::-1]) / 2)


def config(folder, **cells):
    (file := folder / "config.toml").write_text("[cells]\n" + "".join(f"{k} = '{v}'\n" for k, v in cells.items()))
    return ["--config", file]


def named_after_enrolling_the_first(cli, folder, options):
    photos = [folder / f"{name}.png" for name in NAMES]
    for name, photo in zip(NAMES, photos, strict=True):
        cv2.imwrite(str(photo), portrait(name))
    cli("enroll", photos[0], *options)
    lines = [json.loads(line) for line in cli("identify", *photos, "--json", *options).stdout.splitlines()]
    return [line["person"] for line in lines]


def test_calibrate_then_enrol_and_identify(cli, tmp_path, shared_data):
    model, calibration = generated(tmp_path / "model.onnx", "gemm"), tmp_path / "calibration"
    (tmp_path / "people").mkdir()
    for person in sorted((shared_data / "faces/train").iterdir())[:305]:
        shutil.copy(min(person.iterdir()), tmp_path / "people" / f"{person.name}.jpg")
    options = config(tmp_path, model=model, calibration=calibration)
    cli("calibrate", tmp_path / "people", "--out", calibration, *options)
    assert named_after_enrolling_the_first(cli, tmp_path, options) == [NAMES[0], None]
    generated(model, "matmul")
    assert "another model" in cli("identify", tmp_path / f"{NAMES[0]}.png", *options, code=2).stderr


def test_each_mistake_gets_its_own_line(cli, tmp_path):
    photo, junk, calibrate = (
        tmp_path / "photo.png",
        tmp_path / "junk",
        ["calibrate", tmp_path, "--out", tmp_path / "out"],
    )
    cv2.imwrite(str(photo), portrait(NAMES[0]))
    junk.write_text("not a model")
    good, small = generated(tmp_path / "good.onnx", "gemm"), generated(tmp_path / "small.onnx", "gemm", side=56)
    future = onnx.load(good)
    future.opset_import[0].version = 99
    onnx.save(future, tmp_path / "future.onnx")
    for command, cells, code, words in [
        (calibrate, {"model": tmp_path / "future.onnx"}, 2, "cannot run"),
        (["enroll", photo], {"model": good}, 2, "facecase calibrate"),
        (["enroll", photo], {"model": good, "calibration": junk}, 2, "is not a file that"),
        (calibrate, {"model": tmp_path / "absent"}, 3, "cannot read"),
        (calibrate, {"model": junk}, 2, "not a valid ONNX model"),
        (calibrate, {"model": small}, 2, "112×112"),
        (calibrate, {"model": good}, 1, "at least 300 people"),
    ]:
        assert words in cli(*command, *config(tmp_path, **cells), code=code).stderr


@pytest.mark.parametrize("also", [[], ["usual_norm"]])
def test_a_calibration_from_an_earlier_release_is_refused(cli, tmp_path, also):
    with np.load(shipped.CALIBRATION) as arrays:
        kept = {name: arrays[name] for name in ("network", "bytes_in", "means", "spreads", "likenesses", *also)}
    np.savez(tmp_path / "first.npz", **kept)
    options = config(tmp_path, calibration=tmp_path / "first.npz")
    cv2.imwrite(str(tmp_path / "photo.png"), portrait(NAMES[0]))
    assert "earlier release" in cli("enroll", tmp_path / "photo.png", *options, code=2).stderr
