"""Draws masks, scarves, sunglasses and other things over a face, for fitting, measuring and the demo.

Each is painted upright on a canvas around `TEMPLATE`, in its coordinates, and then laid on the photo.
"""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from facecase.synthetic import fabrics
from facecase.vision.face import TEMPLATE, similarity

_SIDE = 160
_MARGIN = 24
_ROWS, _COLUMNS = np.mgrid[-_MARGIN : _SIDE - _MARGIN, -_MARGIN : _SIDE - _MARGIN].astype(np.float32)
_SUBPIXEL_BITS = 4


@dataclass(frozen=True)
class _Sitter:
    """The face on the canvas. `turn` is how far the nose lies to the side; `left` and `right` are the cheeks."""

    image: np.ndarray
    eyes: np.ndarray
    nose: np.ndarray
    mouth: np.ndarray
    turn: float
    left: float
    right: float


_Layer = tuple[np.ndarray, np.ndarray]
"""Colours, and where they lie from 0 to 1."""


def cover(image: np.ndarray, landmarks: np.ndarray, kind: str, rng: Generator) -> tuple[np.ndarray, np.ndarray]:
    """A copy of a BGR picture with one of `KINDS` drawn on the face, and how far each pixel is hidden, from 0 to 1."""
    to_canvas = similarity(landmarks, TEMPLATE + _MARGIN)
    upright = cv2.warpAffine(image, to_canvas, (_SIDE, _SIDE), borderMode=cv2.BORDER_REPLICATE).astype(np.float32)
    points = landmarks @ to_canvas[:, :2].T + to_canvas[:, 2] - _MARGIN
    turn = float(np.clip(points[2, 0] - points[[0, 1, 3, 4], 0].mean(), -20, 20))
    left, right = 17 - turn * (1.3 if turn > 0 else 0.9), 95 - turn * (0.9 if turn > 0 else 1.3)
    colours, alpha = _PAINTERS[kind](
        _Sitter(upright, points[:2], points[2], points[3:].mean(0), turn, left, right), rng
    )

    softness = rng.uniform(0.3, 0.9)
    layer = cv2.GaussianBlur(cv2.merge([colours.clip(0, 255) * alpha[..., None], alpha]), (3, 3), softness)
    layer = cv2.warpAffine(layer, to_canvas, image.shape[1::-1], flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
    alpha = layer[..., 3].clip(0, 1)
    behind = cv2.multiply(image, cv2.merge([1 - alpha] * 3), dtype=cv2.CV_32F)
    return cv2.convertScaleAbs(behind + cv2.cvtColor(layer, cv2.COLOR_BGRA2BGR)), alpha


def _mask(face: _Sitter, rng: Generator) -> _Layer:
    eyes = face.eyes[:, 1].mean()
    top = eyes + (face.nose[1] - eyes) * rng.uniform(0.1, 0.75) if rng.random() < 0.93 else face.nose[1] + 5
    cheek, chin = top + rng.uniform(2, 16), face.mouth[1] + rng.uniform(22, 34)
    left, right = face.left + rng.uniform(-3, 7), face.right - rng.uniform(-3, 7)
    bridge, jaw = face.nose[0] - 0.2 * face.turn, face.mouth[0] + 0.4 * face.turn
    under_eyes = top + (cheek - top) * rng.uniform(0.4, 0.9)
    upper = [(left, cheek), (bridge - 15, under_eyes), (bridge, top - 2), (bridge + 15, under_eyes), (right, cheek)]
    lower = [(right - 3, chin - 22), (jaw + 16, chin), (jaw - 16, chin), (left + 3, chin - 22)]
    body = _filled(np.array([upper[0], *upper, upper[-1], *lower]) + rng.normal(0, 1.2, (11, 2)))

    shade = 1 - rng.uniform(0, 0.35) * ((_COLUMNS - bridge - rng.normal(0, 12)) / 45).clip(-1, 1) ** 2
    if rng.random() < 0.55:  # pleats
        sag = _ROWS + rng.uniform(-0.002, 0.008) * (_COLUMNS - bridge) ** 2
        shade *= 1 - rng.uniform(0.05, 0.3) * (sag / rng.uniform(7, 14) % 1) ** 3
    else:  # a seam down the middle
        shade *= 1 + rng.uniform(-0.15, 0.15) * np.tanh((_COLUMNS - bridge) / 2)
    colours = _lit(fabrics.cloth(_SIDE, rng), shade, face, rng)
    if rng.random() < 0.12:  # a valve or a badge
        badge = _oval((bridge + rng.uniform(-24, 24), face.mouth[1] - 3), rng.uniform(4, 9, 2))
        colours = _over(colours, fabrics.colour(rng), badge)

    straps = np.zeros_like(body)
    for side, out in ((left, -1), (right, 1)):
        reach = max(3, 7 - out * face.turn)
        straps += _line([(side - out * 2, cheek + 1), (side + out * reach, eyes + 2)])
        straps += _line([(side - out * 5, chin - 22), (side + out * reach, eyes + 28)])
    return _shadowed(colours, np.maximum(body, straps.clip(0, 1)), rng)


def _scarf(face: _Sitter, rng: Generator) -> _Layer:
    top = rng.uniform(face.nose[1] - 13, face.mouth[1] - 7)
    left, right = face.left - rng.uniform(2, 14), face.right + rng.uniform(2, 14)
    edge = [(x, top + rng.normal(0, 3)) for x in np.linspace(left, right, 5)]
    alpha = _filled([*edge, (right + 6, 110), (right, 140), (left, 140), (left - 6, 110)])
    folds = _ROWS + rng.normal(0, 0.25) * _COLUMNS + 4 * fabrics.clouds(_SIDE, 4, rng)
    shade = 1 - rng.uniform(0.1, 0.45) * np.sin(folds / rng.uniform(2.5, 6)) ** 4
    return _shadowed(_lit(fabrics.cloth(_SIDE, rng), shade, face, rng), alpha, rng)


def _sunglasses(face: _Sitter, rng: Generator) -> _Layer:
    half_width, half_height = rng.uniform(12.5, 19.5), rng.uniform(7.5, 14.5)
    squareness, droop = rng.choice([1.0, rng.uniform(0.5, 1)]), rng.choice([0, rng.uniform(0, 0.25)])
    centres = face.eyes + np.array([0.25 * face.turn + rng.normal(0, 1), rng.uniform(-1.5, 3.5)])
    angles = np.linspace(0, 2 * np.pi, 16, endpoint=False)
    ring = np.stack([np.cos(angles), np.sin(angles)], 1)
    ring = np.sign(ring) * np.abs(ring) ** squareness
    lenses, spread = np.zeros_like(_ROWS), rng.uniform(0, 2.5)
    for centre, out in zip(centres, (-1, 1), strict=True):
        outline = ring * (half_width, half_height)
        outline[:, 1] += droop * out * outline[:, 0] * (ring[:, 1] > 0)
        lenses = np.maximum(lenses, _filled(outline + centre + (out * spread, 0)))
    thickness = int(rng.integers(1, 4))
    frame = cv2.dilate(lenses, np.ones((thickness + 1, thickness + 1))) + _line(centres - (0, 3), thickness)
    if rng.random() < 0.75:
        frame += _line([centres[0] - (0, 4), (face.left - 3, 48)], thickness)
        frame += _line([centres[1] - (0, 4), (face.right + 3, 48)], thickness)

    tint = rng.uniform(0, 28) + rng.uniform(0, 1, 3) * rng.choice([5, 25, 60, 170], p=[0.35, 0.35, 0.22, 0.08])
    glass = np.zeros_like(face.image) + tint.astype(np.float32)
    if rng.random() < 0.6:  # the eyes show faintly, more so lower down
        clear = rng.uniform(0.05, 0.5) * (1 + rng.uniform(0, 0.05) * (_ROWS - centres[0, 1])).clip(0, 1.3)
        glass += face.image * clear[..., None] * rng.uniform((0.4, 0.5, 0.8), 1).astype(np.float32)
    if rng.random() < 0.6:  # reflections
        glass += (fabrics.clouds(_SIDE, int(rng.integers(10, 40)), rng) - 1).clip(0)[..., None] * rng.uniform(20, 130)
    rim = tint if rng.random() < 0.55 else fabrics.colour(rng) * 0.8
    frame = np.maximum(lenses, frame.clip(0, 1) * (1 if rng.random() < 0.7 else rng.random()))  # some are rimless
    return _shadowed(_over(glass, rim, 1 - lenses), frame, rng)


def _object(face: _Sitter, rng: Generator) -> _Layer:
    centre, radii, angle = rng.uniform((18, 30), (94, 105)), rng.uniform(15, 42, 2), rng.uniform(0, 180)
    if (shape := rng.random()) < 0.5:
        alpha = _oval(centre, radii, angle)
    elif shape < 0.75:
        alpha = _filled(cv2.boxPoints((tuple(centre), tuple(radii * 1.8), angle)).repeat(3, 0))
    else:
        angles = np.linspace(0, 2 * np.pi, 7, endpoint=False)
        alpha = _filled(centre + np.stack([np.cos(angles), np.sin(angles)], 1) * radii * rng.uniform(0.7, 1.6, (7, 1)))
    return (fabrics.mottle(_SIDE, rng) if rng.random() < 0.5 else _lit(fabrics.cloth(_SIDE, rng), 1, face, rng)), alpha


def _hand(face: _Sitter, rng: Generator) -> _Layer:
    palm = rng.uniform((15, 95), (97, 125))
    angle = np.arctan2(*(face.nose - palm)[::-1]) + rng.normal(0, 0.5)
    along, across = np.array([np.cos(angle), np.sin(angle)]), np.array([-np.sin(angle), np.cos(angle)])
    parts = [_line([palm - 50 * along, palm], 32), _oval(palm, np.array([22, 19]), np.degrees(angle))]
    spread, reach = rng.uniform(0, 5), rng.uniform(22, 50)
    for finger in (-1.5, -0.5, 0.5, 1.5):
        root = palm + 12 * along + 9 * finger * across
        parts.append(_line([root, root + (reach - 12 * rng.random()) * along + spread * finger * across], 8))
    alpha, shade = np.zeros_like(_ROWS), np.ones_like(_ROWS)
    for part in parts:
        shade += part * (0.35 + 0.7 * cv2.blur(part, (7, 7)) - shade)
        alpha = np.maximum(alpha, part)
    shade *= 1 + 0.07 * fabrics.clouds(_SIDE, 14, rng)
    return _shadowed(shade[..., None] * (_skin(face) * rng.uniform(0.8, 1.15)), alpha, rng)


def _hat(face: _Sitter, rng: Generator) -> _Layer:
    brim, curve, reach = rng.uniform(28, 46), rng.uniform(-10, 5), rng.uniform(3, 14)
    left, right = face.left - reach, face.right + reach
    edge = [(left, brim - curve), (face.nose[0], brim + rng.normal(0, 2)), (right, brim - curve)]
    alpha = _filled([edge[0], *edge, edge[-1], (right - 5, -22), (left + 5, -22)])
    return _shadowed(_lit(fabrics.cloth(_SIDE, rng), 1, face, rng), alpha, rng)


_PAINTERS: dict[str, Callable[[_Sitter, Generator], _Layer]] = {
    "mask": _mask,
    "scarf": _scarf,
    "sunglasses": _sunglasses,
    "object": _object,
    "hand": _hand,
    "hat": _hat,
}
KINDS = tuple(_PAINTERS)


def _skin(face: _Sitter) -> np.ndarray:
    return np.array(cv2.mean(face.image[_MARGIN + 58 : _MARGIN + 76, _MARGIN + 36 : _MARGIN + 76])[:3], np.float32)


def _lit(cloth: np.ndarray, shade: np.ndarray | float, face: _Sitter, rng: Generator) -> np.ndarray:
    """Cloth with creases, in light as bright as the face's."""
    creases = 1 + rng.uniform(0.02, 0.1) * fabrics.clouds(_SIDE, int(rng.integers(4, 20)), rng)
    light = np.clip(_skin(face).max() / 180, 0.45, 1.05)
    return cloth * (shade * creases * light)[..., None].astype(np.float32)


def _shadowed(colours: np.ndarray, alpha: np.ndarray, rng: Generator) -> _Layer:
    """Adds the faint shadow that a thing casts on the skin around it."""
    both = np.maximum(alpha, cv2.blur(alpha, (7, 9)) * rng.uniform(0, 0.5))
    return (colours * (alpha / (both + 1e-6))[..., None]).astype(np.float32), both


def _over(colours: np.ndarray, colour: np.ndarray, alpha: np.ndarray) -> np.ndarray:
    return colours + (colour.astype(np.float32) - colours) * alpha[..., None]


def _filled(corners: object) -> np.ndarray:
    """A polygon with its corners rounded off. A repeated corner stays sharp."""
    points = np.asarray(corners, float)
    for _ in range(2):
        following = np.roll(points, -1, 0)
        points = np.stack([0.75 * points + 0.25 * following, 0.25 * points + 0.75 * following], 1).reshape(-1, 2)
    blank = np.zeros((_SIDE, _SIDE), np.uint8)
    return cv2.fillPoly(blank, [_fixed(points)], 255, cv2.LINE_AA, _SUBPIXEL_BITS) / np.float32(255)


def _line(points: object, thickness: int = 1) -> np.ndarray:
    blank = np.zeros((_SIDE, _SIDE), np.uint8)
    return cv2.polylines(blank, [_fixed(points)], False, 255, thickness, cv2.LINE_AA, _SUBPIXEL_BITS) / np.float32(255)


def _oval(centre: object, radii: np.ndarray, degrees: float = 0) -> np.ndarray:
    turns = np.linspace(0, 2 * np.pi, 20, endpoint=False)
    ring = (radii[0] * np.cos(turns) + 1j * radii[1] * np.sin(turns)) * np.exp(1j * np.radians(degrees))
    return _filled(np.stack([ring.real, ring.imag], 1) + np.asarray(centre))


def _fixed(points: object) -> np.ndarray:
    return ((np.asarray(points) + _MARGIN) * 2**_SUBPIXEL_BITS).round().astype(np.int32)
