"""Fits low-rank adapters, so that a covered face gives what the clear face does, as `kernels.cosine` compares them.

The published network is the teacher. A few thousand photos would be learnt by heart, so most lessons blend two.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import nn
from torch.nn import functional
from tqdm import trange

from facecase.methods.cells.description import CELLS, SIDE, visible_cells
from facecase.methods.cells.sface import ADAPTER_PARTS, Layer
from facecase.synthetic.covers import cover
from facecase.synthetic.degrade import degrade
from facecase.synthetic.fabrics import clouds
from facecase.vision.face import TEMPLATE, similarity
from training.cells.people import Portrait, mirrored, nudged, relit, some_covers, some_fault

_STEPS = 6500
_RANK = 48
_DAMPING = 0.02
_RATES = [0.0] + [2.4e-3] * 6 + [8e-4] * 6 + [4e-4] * 14
"""By layer. The early ones have few weights, and gain the most: there a cover can still be told from the skin."""
_LARGE = 7
"""So many layers have features that fit the cache only a few pictures at a time."""
_HEADROOM = 1.2

_FACES_A_STEP = 8
_LOOKS_A_FACE = 3
_BLENDED = 0.5
_COVERS = {"": 4, "mask": 27, "scarf": 2, "sunglasses": 30, "object": 29, "hand": 3, "hat": 1}
_COVERS |= {"mask hat": 2, "sunglasses hat": 1, "mask sunglasses": 1}
_MARGIN = 16
_CANVAS = 112 + 2 * _MARGIN
_CROP = np.array([[1.0, 0, -_MARGIN], [0, 1, -_MARGIN]])
_STRANGERS = 3072
_SHARPNESS = 25.0
"""How strongly the nearest strangers outweigh the others."""
_REPULSION = 0.5


class _PRelu(torch.autograd.Function):
    """PyTorch's own backward pass is not vectorised, and would take half of the time."""

    @staticmethod
    def forward(context: Any, sums: torch.Tensor, slope: torch.Tensor) -> torch.Tensor:
        context.save_for_backward(sums, slope)
        return functional.prelu(sums, slope)

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[torch.Tensor, None]:
        sums, slope = context.saved_tensors
        gradient = gradient.contiguous(memory_format=torch.channels_last)
        return torch.ops.aten.threshold_backward(gradient, sums, 0).lerp_(gradient, slope[:, None, None]), None


class Adapted(nn.Module):
    """A layer that learns a low-rank change to its centred, whitened inputs, which keeps the optimiser's steps even."""

    def __init__(self, layer: Layer, inputs: torch.Tensor, learns: bool) -> None:
        super().__init__()
        self.layer, self.learns = layer, learns
        self.published = [torch.tensor(values) for values in (layer.weight, layer.bias, layer.slope)]
        if not learns:
            return
        outputs, taps = self.published[0].flatten(1).shape
        mean = inputs.float().mean((0, 2, 3))
        centred = inputs.float() - mean[:, None, None]
        if layer.groups == 1:
            self.mean, samples = mean[None], centred.transpose(0, 1).flatten(1)
        else:
            self.mean, samples = mean[:, None], functional.unfold(centred[0, :, None], 3).transpose(0, 1).flatten(1)
        variances, axes = torch.linalg.eigh(samples.cov())
        self.whitening = axes * (variances + _DAMPING * variances.mean()).rsqrt() @ axes.T
        self.up = nn.Parameter(torch.zeros(outputs, min(_RANK, taps)))
        self.down = nn.Parameter(nn.init.orthogonal_(torch.empty(min(_RANK, taps), taps)))
        self.bias = nn.Parameter(torch.zeros(outputs))

    def change(self) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """As `sface.ADAPTER_PARTS`."""
        down = self.down @ self.whitening
        mean = self.mean.expand(-1, down.shape[1])
        return self.up, down, self.bias - (self.up * (mean @ down.T)).sum(1)

    def forward(self, features: torch.Tensor, taught: bool) -> tuple[torch.Tensor, torch.Tensor]:
        """The sums, and what the PReLU makes of them."""
        weight, bias, slope = self.published
        if taught and self.learns:
            up, down, shift = self.change()
            weight, bias = weight + (up @ down).reshape(weight.shape), bias + shift
        weight, bias, slope = (values.to(features.dtype) for values in (weight, bias, slope))
        stride, skip = (1, self.layer.stride) if features.requires_grad else (self.layer.stride, 1)
        sums = functional.conv2d(features, weight, bias, stride, weight.shape[2] // 2, 1, self.layer.groups)
        if skip > 1:  # PyTorch's backward pass through a strided depthwise layer is many times slower than this
            sums = sums[:, :, ::skip, ::skip].contiguous(memory_format=torch.channels_last)
        return sums, _PRelu.apply(sums, slope)


class Network(nn.Module):
    def __init__(self, layers: list[Layer], head: np.ndarray, pictures: np.ndarray) -> None:
        super().__init__()
        self.head, self.layers, features = torch.tensor(head).bfloat16(), nn.ModuleList(), _as_input(pictures)
        for layer, rate in zip(layers, _RATES, strict=True):
            self.layers.append(Adapted(layer, features, rate > 0))
            features = self.layers[-1](features, False)[1]

    def forward(self, pictures: np.ndarray, taught: bool = True) -> torch.Tensor:
        """From aligned pictures to (pictures, 49, 128)."""
        features = torch.cat([self._stem(pictures[at : at + 2], taught) for at in range(0, len(pictures), 2)])
        for layer in self.layers[_LARGE:]:
            features = layer(features, taught)[1]
        return (features.flatten(2).permute(2, 0, 1).contiguous() @ self.head).transpose(0, 1).float()

    def _stem(self, pictures: np.ndarray, taught: bool) -> torch.Tensor:
        features = _as_input(pictures)
        for layer in self.layers[:_LARGE]:
            features = layer(features, taught)[1]
        return features

    @torch.no_grad()
    def teacher(self, pictures: np.ndarray) -> torch.Tensor:
        """The published network's cells, averaged with those of the mirror image."""
        straight, flipped = self(np.concatenate([pictures, pictures[:, :, ::-1]]), taught=False).chunk(2)
        return (straight + flipped.unflatten(1, (SIDE, SIDE)).flip(2).flatten(1, 2)) / 2

    @torch.no_grad()
    def shipped(self, pictures: np.ndarray) -> dict[str, np.ndarray]:
        """The adapters, and the ranges of the published and the adapted network on `pictures`."""
        arrays = {"published ranges": self._ranges(pictures, False), "adapted ranges": self._ranges(pictures, True)}
        for index, layer in enumerate(self.layers):
            if layer.learns:
                parts = zip(ADAPTER_PARTS, layer.change(), strict=True)
                arrays |= {f"{index}-{name}": values.detach().numpy() for name, values in parts}
        return arrays

    def _ranges(self, pictures: np.ndarray, taught: bool) -> np.ndarray:
        """The least and most of each layer's sums, which a few rare values overstep."""
        ranges, features = [], _as_input(pictures)
        for layer in self.layers:
            sums, features = layer(features, taught)
            ranges.append(np.quantile(sums.float().numpy().ravel("K")[::11], [1e-4, 1 - 3e-5]))
        return np.ravel(ranges) * _HEADROOM


@dataclass(frozen=True)
class Sitting:
    """A clear face on the template with a margin, and the numbers of the two people that it blends."""

    canvas: np.ndarray
    landmarks: np.ndarray
    people: tuple[int, int]

    @property
    def picture(self) -> np.ndarray:
        return self.canvas[_MARGIN:-_MARGIN, _MARGIN:-_MARGIN]


def sittings(portraits: list[Portrait], rng: Generator) -> Iterator[Sitting]:
    """Faces without end: photos, and blends of two photos of like pose."""
    people = np.unique([each.person for each in portraits], return_inverse=True)[1].tolist()
    plain = []
    for portrait, person in zip(portraits, people, strict=True):
        for face in (portrait.face, mirrored(portrait.face)):
            matrix = similarity(face.landmarks, TEMPLATE + _MARGIN)
            canvas = cv2.warpAffine(face.image, matrix, (_CANVAS, _CANVAS), borderMode=cv2.BORDER_REPLICATE)
            plain.append(Sitting(canvas, cv2.transform(face.landmarks[None], matrix)[0], (person, person)))
    poses = np.stack([each.landmarks.ravel() for each in plain])
    chances = np.bincount(people)[people].repeat(2) ** -0.5
    while True:
        first = plain[rng.choice(len(plain), p=chances / chances.sum())]
        alike = np.linalg.norm(poses - first.landmarks.ravel(), axis=1).argsort()[1:80]
        yield _blend(first, plain[rng.choice(alike)], rng) if rng.random() < _BLENDED else first


def look(sitting: Sitting, rng: Generator) -> tuple[np.ndarray, np.ndarray]:
    """The face as a camera and the aligner might give it, and which of its cells are visible."""
    image, hidden = sitting.canvas, np.zeros((_CANVAS, _CANVAS), np.float32)
    for kind in some_covers(_COVERS, rng):
        image, alpha = cover(image, sitting.landmarks, kind, rng)
        hidden = np.maximum(hidden, alpha)
    if fault := some_fault(0.15, rng):
        image = degrade(image, 84, fault, rng)
    matrix = nudged(_CROP, rng, 1.2)
    picture, hidden = (cv2.warpAffine(x, matrix, (112, 112), borderMode=cv2.BORDER_REPLICATE) for x in (image, hidden))
    return relit(picture, rng, 0.5), visible_cells(hidden * rng.uniform(0.85, 1.15))


def fit(layers: list[Layer], head: np.ndarray, portraits: list[Portrait], rng: Generator) -> dict[str, np.ndarray]:
    """The arrays of the adapters' file."""
    faces = sittings(portraits, rng)
    pictures = np.stack([look(next(faces), rng)[0] for _ in range(96)])
    network = Network(layers, head, pictures)
    _teach(network, faces, _STEPS, rng)
    return network.shipped(pictures)


def _teach(network: Network, faces: Iterator[Sitting], steps: int, rng: Generator) -> None:
    first = [next(faces) for _ in range(_STRANGERS // 4)]
    cells = torch.cat([network.teacher(np.stack([x.picture for x in first[at::64]])) for at in range(64)])
    means = cells.mean(0)
    strangers = (cells - means).transpose(0, 1).repeat(1, 4, 1).bfloat16()
    stranger_people = torch.tensor([x.people for at in range(64) for x in first[at::64]]).repeat(4, 1)

    groups = [{"params": x.parameters(), "lr": rate} for x, rate in zip(network.layers, _RATES, strict=True) if rate]
    optimiser = torch.optim.AdamW(groups, weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: min((step + 1) / 30, 1 - step / steps))
    for step in (progress := trange(steps, desc="adapters", mininterval=10)):
        batch = [next(faces) for _ in range(_FACES_A_STEP)]
        clear = network.teacher(np.stack([each.picture for each in batch])) - means
        people = torch.tensor([each.people for each in batch])
        places = (torch.arange(_FACES_A_STEP) + step * _FACES_A_STEP) % _STRANGERS
        strangers[:, places], stranger_people[places] = clear.transpose(0, 1).bfloat16(), people
        related = (people[:, None, :, None] == stranger_people[None, :, None, :]).flatten(2).any(2)

        pictures, visible = (np.stack(x) for x in zip(*(look(x, rng) for x in batch * _LOOKS_A_FACE), strict=True))
        clear, related = clear.repeat(_LOOKS_A_FACE, 1, 1), related.repeat(_LOOKS_A_FACE, 1)
        loss, agreement = _loss(network(pictures) - means, torch.tensor(visible).float(), clear, strangers, related)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        progress.set_postfix(loss=loss.item(), cosine=agreement, refresh=False)


def _loss(
    seen: torch.Tensor, visible: torch.Tensor, clear: torch.Tensor, strangers: torch.Tensor, related: torch.Tensor
) -> tuple[torch.Tensor, float]:
    """How far the nearest strangers come towards the clear face, where the cells that the look hides count half."""
    shares = (visible + 1) / 2
    probes, own = functional.normalize(seen.sum(1)), functional.normalize((shares[:, None] @ clear)[:, 0])
    others = (shares.bfloat16() @ strangers.reshape(CELLS, -1)).reshape(len(seen), _STRANGERS, -1).float()
    cosines = (others @ probes[..., None])[..., 0] / others.norm(dim=2).clamp(min=1e-6)
    agreement = (probes * own).sum(1)
    nearest = (cosines.masked_fill(related, -1) * _SHARPNESS).logsumexp(1) / _SHARPNESS
    return (_REPULSION * nearest - agreement).mean(), agreement.mean().item()


def _blend(first: Sitting, second: Sitting, rng: Generator) -> Sitting:
    share = (0.5 + rng.uniform(0.1, 0.7) * clouds(_CANVAS, 6, rng)).clip(0, 1)
    second_image = second.canvas * (
        first.picture[40:90, 30:82].mean((0, 1)) / second.picture[40:90, 30:82].mean((0, 1))
    )
    canvas = cv2.blendLinear(first.canvas, cv2.convertScaleAbs(second_image), share, 1 - share)
    rows, columns = np.mgrid[:_CANVAS, :_CANVAS].astype(np.float32)
    canvas = cv2.remap(canvas, *(axis + clouds(_CANVAS, 6, rng) for axis in (columns, rows)), cv2.INTER_CUBIC, None, 1)
    return Sitting(canvas, (first.landmarks + second.landmarks) / 2, (first.people[0], second.people[0]))


def _as_input(pictures: np.ndarray) -> torch.Tensor:
    return (torch.from_numpy(pictures).permute(0, 3, 1, 2).bfloat16() - 128) / 128
