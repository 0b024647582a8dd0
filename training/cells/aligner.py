"""Fits the aligner on drawn covers, starting from the landmarks that the detector really gives under them."""

import io
from dataclasses import dataclass, replace

import cv2
import numpy as np
import onnx
import torch
from numpy.random import Generator
from onnx import numpy_helper
from onnx.helper import make_node
from torch import nn
from torch.nn import functional
from tqdm import trange

from facecase.methods.cells.aligner import ANCHORS, VIEW_TEMPLATE, view
from facecase.methods.cells.graph import rounded
from facecase.synthetic.spoiling import spoil
from facecase.vision.detector import Detector
from facecase.vision.face import Face, similarity
from training.cells.people import mirrored, nudged, relit, some_covers, some_fault

_COVERS = {"": 15, "mask": 27, "scarf": 3, "sunglasses": 18, "object": 23, "hand": 4, "hat": 1}
_COVERS |= {"mask hat": 2, "sunglasses hat": 2, "mask sunglasses": 1, "object object": 4}
_EXAMPLES = 80_000
_STEPS = 20_000
_BATCH = 64
_SORTING_STEP = 500
"""By this step the aligner knows sunglasses and hands, and has not yet learnt that real ones are labelled as skin."""


@dataclass(frozen=True)
class Example:
    """A spoilt copy of face number `source`. The pictures are kept encoded, to fit many in memory."""

    source: int
    jpeg: np.ndarray
    hidden_png: np.ndarray
    detected: np.ndarray
    true: np.ndarray


def _stage(inputs: int, outputs: int) -> nn.Sequential:
    """Halves the picture."""
    return nn.Sequential(*_convolution(inputs, outputs, 2), *_convolution(outputs, outputs, 1))


def _convolution(inputs: int, outputs: int, stride: int) -> list[nn.Module]:
    return [nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False), nn.BatchNorm2d(outputs), nn.ReLU(True)]


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(_stage(3, 16), _stage(16, 48))
        self.middle = _stage(48, 80)
        self.coarse = _stage(80, 96)
        self.shifts = nn.Sequential(nn.Flatten(), nn.Linear(96 * 16, 96), nn.ReLU(), nn.Linear(96, 4))
        self.from_coarse = nn.Conv2d(96, 80, 1)
        self.from_middle = nn.Sequential(*_convolution(80, 48, 1))
        self.hidden = nn.Sequential(*_convolution(48, 16, 1), nn.Conv2d(16, 1, 1))

    def forward(self, views: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Gives logits while training, and shares otherwise."""
        fine = self.fine((views - 128) / 64)
        middle = self.middle(fine)
        coarse = self.coarse(middle)
        middle = self.from_middle(middle + functional.interpolate(self.from_coarse(coarse), scale_factor=2.0))
        hidden = self.hidden(fine + functional.interpolate(middle, scale_factor=2.0))
        return self.shifts(coarse) * 4, hidden if self.training else hidden.sigmoid()


def fit(faces: list[Face], detector: Detector, rng: Generator) -> bytes:
    """The aligner's file."""
    return _exported(_taught(faces, _examples(faces, _EXAMPLES, detector, rng), _STEPS, rng))


def _examples(faces: list[Face], count: int, detector: Detector, rng: Generator) -> list[Example]:
    made = []
    for index in trange(count, desc="covering", mininterval=10):
        source = index % len(faces)
        face = mirrored(faces[source]) if rng.random() < 0.5 else faces[source]
        face = _lit_from_above(face, rng) if rng.random() < 0.15 else face
        face = _cropped_tight(face, rng) if rng.random() < 0.2 else face
        if spoilt := spoil(face, some_covers(_COVERS, rng), some_fault(0.25, rng), detector, rng):
            jpeg = cv2.imencode(".jpg", spoilt[0].image, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(70, 98))])[1]
            hidden = cv2.imencode(".png", (spoilt[1] > 0.5).astype(np.uint8) * 255)[1]
            made.append(Example(source, jpeg, hidden, spoilt[0].landmarks, face.landmarks))
    return made


def _taught(faces: list[Face], made: list[Example], steps: int, rng: Generator) -> Network:
    network = Network().to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, total_steps=steps, pct_start=0.05)
    already_hidden = torch.zeros(len(faces), 1, 16, 16, dtype=torch.bool)
    for step in (progress := trange(steps, desc="aligner", mininterval=10)):
        if step == _SORTING_STEP:
            already_hidden = _already_hidden(network, faces)
        batch = [made[index] for index in rng.integers(len(made), size=_BATCH)]
        views, shifts, hidden = (
            torch.from_numpy(np.stack(x)) for x in zip(*(_shown(e, rng) for e in batch), strict=True)
        )
        with torch.autocast("cpu", torch.bfloat16):
            guessed_shifts, logits = network(views.permute(0, 3, 1, 2).float())
        astray = (guessed_shifts.float() - shifts).reshape(-1, 2).norm(dim=1).mean()
        hidden = hidden[:, None] / 255
        trusted = ~already_hidden[[each.source for each in batch]] | (hidden > 0.5)
        wrong = functional.binary_cross_entropy_with_logits(logits.float(), hidden, trusted.float())
        optimiser.zero_grad()
        (astray + 15 * wrong).backward()
        optimiser.step()
        schedule.step()
        progress.set_postfix(pixels=astray.item(), hidden=wrong.item(), refresh=False)
    return network.eval()


def _exported(network: Network) -> bytes:
    file = io.BytesIO()
    torch.onnx.export(network, (torch.zeros(1, 3, 64, 64),), file, input_names=["view"], dynamo=False)
    return _in_bytes(onnx.load_from_string(file.getvalue()))


def _in_bytes(model: onnx.ModelProto) -> bytes:
    """Stores each filter in 8 bits with a scale. ONNX Runtime widens them once, at load."""
    for tensor in list(model.graph.initializer):
        name, values = tensor.name, numpy_helper.to_array(tensor)
        if values.ndim > 1 and values.size > 5000:
            whole, scale = rounded(values, tuple(range(1, values.ndim)), 127)
            tensor.CopyFrom(numpy_helper.from_array(whole, f"{name}.whole"))
            model.graph.initializer.append(numpy_helper.from_array(scale, f"{name}.scale"))
            model.graph.node.insert(0, make_node("Cast", [tensor.name], [f"{name}.wide"], to=onnx.TensorProto.FLOAT))
            model.graph.node.insert(1, make_node("Mul", [f"{name}.wide", f"{name}.scale"], [name]))
    return model.SerializeToString()


def _lit_from_above(face: Face, rng: Generator) -> Face:
    """With the eyes in soft shadow, and a haze over everything. Neither hides them."""
    rows, columns = np.ogrid[: face.image.shape[0], : face.image.shape[1]]
    across, down = face.width * rng.uniform((0.11, 0.06), (0.2, 0.11))
    shade = sum(np.exp(-(((columns - x) / across) ** 2) - ((rows - y) / down) ** 2) for x, y in face.landmarks[:2])
    image = face.image * (1 - rng.uniform(0.3, 0.75) * np.minimum(shade, 1)).astype(np.float32)[..., None]
    haze = rng.uniform(0, 0.4)
    return replace(face, image=cv2.convertScaleAbs(image, alpha=1 - haze, beta=haze * rng.uniform(80, 220)))


def _cropped_tight(face: Face, rng: Generator) -> Face:
    left, top = (face.landmarks.min(0) - face.width * rng.uniform((0.15, 0.25), 0.6)).clip(0).astype(int)
    right, bottom = (face.landmarks.max(0) + face.width * rng.uniform((0.15, 0.2), 0.6)).astype(int)
    return replace(face, image=face.image[top:bottom, left:right], landmarks=face.landmarks - (left, top))


def _shown(example: Example, rng: Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A view, where the anchors lie in it, and what is hidden in it."""
    start = example.detected if rng.random() < 0.85 else example.true  # a second look starts near the truth
    to_view = nudged(similarity(start, VIEW_TEMPLATE), rng, rng.choice([0.5, 2, 4, 9], p=[0.3, 0.3, 0.3, 0.1]))
    from_true = cv2.invertAffineTransform(similarity(example.true, VIEW_TEMPLATE))
    shifts = cv2.transform(cv2.transform(ANCHORS[None], from_true), to_view)[0] - ANCHORS
    hidden = view(cv2.imdecode(example.hidden_png, cv2.IMREAD_GRAYSCALE), to_view)
    seen = relit(view(cv2.imdecode(example.jpeg, cv2.IMREAD_COLOR), to_view), rng, 1)
    return seen, shifts.ravel().astype(np.float32), cv2.resize(hidden, (16, 16), interpolation=cv2.INTER_AREA)


@torch.no_grad()
def _already_hidden(network: Network, faces: list[Face]) -> torch.Tensor:
    """Where the photos as they came seem hidden, on either side, since examples are mirrored."""
    views = torch.from_numpy(np.stack([view(face.image, similarity(face.landmarks, VIEW_TEMPLATE)) for face in faces]))
    network.eval()
    hidden = torch.cat([network(part.permute(0, 3, 1, 2).float())[1] for part in views.split(_BATCH)])
    network.train()
    return functional.max_pool2d(torch.maximum(hidden, hidden.flip(3)), 3, 1, 1) > 0.6
