"""The faces that `lbp` and `eyestrip` are fitted on, and the other ways in which each might have looked."""

from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from tqdm import tqdm

from facecase.methods.eyestrip.strip import axes
from facecase.synthetic import degrade
from facecase.vision.face import TEMPLATE, Face, similarity
from facecase.vision.finding import choose, find_faces
from facecase.vision.hog import Hog
from facecase.vision.photos import photo_files, read_photo

_SIDE, _MARGIN = 80, 24
_DOWN, _ACROSS = np.mgrid[:_SIDE, :_SIDE].astype(np.float32) * 2 - _MARGIN


def training_faces(folder: Path) -> list[tuple[str, Face]]:
    """Each photo's person and central face. dlib finds them, since it places the eyes of a bare face best."""
    detector, faces = Hog(), []
    for file in tqdm(list(photo_files(folder)), "faces", disable=None):
        photo = read_photo(file)
        if found := find_faces(photo, detector):
            face = choose(found, photo, "central")
            if abs(face.detection.centre[0] - photo.width / 2) < photo.width / 6:
                faces.append((file.parent.name, face.face))
    return faces


def acted(image: np.ndarray, landmarks: np.ndarray, rng: Generator) -> np.ndarray:
    """The picture, at times with shut eyes or clear glasses. Neither hides the eyes."""
    if rng.random() < 0.2:
        image = eyes_closed(image, landmarks, rng)
    return spectacled(image, landmarks, rng) if rng.random() < 0.15 else image


def varied(image: np.ndarray, landmarks: np.ndarray, rng: Generator) -> np.ndarray:
    """The picture in another light, or through another camera, or both."""
    if (lamp := rng.random()) < 0.4:
        image = side_lit(image, landmarks, rng.choice([-1, 1]) * rng.uniform(20, 80), rng)
    elif lamp < 0.6:
        image = top_lit(image, landmarks, rng)
    if rng.random() < 0.35:  # the haze of a cheap lens before a bright wall
        contrast = rng.uniform(0.3, 0.8)
        image = cv2.convertScaleAbs(image, alpha=contrast, beta=(1 - contrast) * rng.uniform(40, 150))
    if rng.random() < 0.5:
        kind = rng.choice(["small", "compressed", "dim", "shaken"], p=[0.25, 0.35, 0.3, 0.1])
        image = degrade.degrade(image, 1.6 * float(np.linalg.norm(landmarks[1] - landmarks[0])), kind, rng)
    curve = (np.arange(256) / 255) ** rng.lognormal(0, 0.25) * rng.uniform(230, 330)
    return cv2.LUT(image, curve.clip(0, 255).astype(np.uint8))


def side_lit(image: np.ndarray, landmarks: np.ndarray, degrees: float, rng: Generator) -> np.ndarray:
    """The face as a lamp `degrees` to the right of the camera would light a rough relief of it, shadows included."""
    relief = _relief(rng)
    turn, up = np.radians(abs(degrees)), rng.normal(0.1, 0.2)
    down, across = np.gradient(relief, 2)
    facing = (np.cos(turn) - np.sin(turn) * across + up * down) / np.sqrt(1 + across**2 + down**2)
    over_ray = relief - _ACROSS / np.tan(turn)
    shadow = (np.maximum.accumulate(over_ray[:, ::-1], axis=1)[:, ::-1] - over_ray).clip(0, 1)
    gain = rng.uniform(0.06, 0.4) + facing.clip(0) * (1 - shadow) * rng.uniform(1, 1.9)
    return _lit(image, landmarks, gain[:, :: 1 if degrees > 0 else -1], rng)


def top_lit(image: np.ndarray, landmarks: np.ndarray, rng: Generator) -> np.ndarray:
    """The face under a ceiling lamp, which leaves the eye sockets in shade."""
    facing = (0.5 + np.gradient(_relief(rng), 2, axis=0)).clip(0, 1)
    sockets = sum(_bump(x, 52, rng.uniform(9, 14), rng.uniform(5, 8)) for x in TEMPLATE[:2, 0])
    return _lit(image, landmarks, (0.7 + facing * rng.uniform(0.2, 0.8)) * (1 - sockets * rng.uniform(0, 0.45)), rng)


def eyes_closed(image: np.ndarray, landmarks: np.ndarray, rng: Generator) -> np.ndarray:
    """One eye or both drawn shut: skin from the cheek over the eye, and a line of lashes."""
    image, step = image.copy(), landmarks[1] - landmarks[0]
    apart, angle = float(np.linalg.norm(step)), float(np.degrees(np.arctan2(step[1], step[0])))
    cheek = np.roll(cv2.blur(image, (3, 3)), -round(0.27 * apart), axis=0) * rng.uniform(0.65, 0.95)
    for x, y in landmarks[rng.permutation(2)[: rng.integers(1, 3)]]:
        lid, lashes = np.zeros((2, *image.shape[:2]), np.float32)
        centre = round(x), round(y)
        cv2.ellipse(lid, centre, (round(0.24 * apart), round(0.11 * apart)), angle, 0, 360, 1, -1)
        cv2.ellipse(lashes, centre, (round(0.21 * apart), round(rng.uniform(0, 0.07) * apart)), angle, 0, 180, 1, 2)
        lid, lashes = (cv2.blur(layer, (3, 3))[..., None] for layer in (lid, lashes))
        image = ((image + lid * (cheek - image)) * (1 - lashes * rng.uniform(0.4, 0.7))).astype(np.uint8)
    return image


def spectacled(image: np.ndarray, landmarks: np.ndarray, rng: Generator) -> np.ndarray:
    """The face in clear glasses: two rims, a bridge and temples."""
    angles = np.linspace(0, 2 * np.pi, 25)
    ring = np.stack([np.cos(angles), np.sin(angles)], axis=1)
    half = rng.uniform((0.34, 0.18), (0.46, 0.38))
    rim = np.sign(ring) * np.abs(ring) ** rng.uniform(0.5, 1) * half + (0, half[1] - rng.uniform(0.13, 0.26))
    bars = [(half[0], 1 - half[0]), (-half[0], -0.6), (1 + half[0], 1.6)]
    lines = [rim, rim + np.array([1, 0]), *(np.array([[start, -0.07], [end, -0.07]]) for start, end in bars)]
    origin = landmarks[0] + rng.normal(0, 1.2, 2)
    lines = [((origin + line @ axes(landmarks[:2])) * 16).astype(np.int32) for line in lines]
    shade = float(rng.uniform(0, 50) if rng.random() < 0.7 else rng.uniform(50, 230))
    drawn = cv2.polylines(image.copy(), lines, False, (shade,) * 3, int(rng.choice([1, 1, 2])), cv2.LINE_AA, 4)
    opacity = rng.uniform(0.5, 1)
    return cv2.addWeighted(cv2.GaussianBlur(drawn, (3, 3), 0.6), opacity, image, 1 - opacity, 0)


def ready_cut(eyes: np.ndarray, rng: Generator) -> tuple[tuple[slice, slice], np.ndarray]:
    """The rows and columns of a strip as someone might cut it, and the eyes in it."""
    reach = rng.uniform((0.25, 0.2, 0.25, 0.15), (0.6, 0.55, 0.6, 0.4)) * np.linalg.norm(eyes[1] - eyes[0])
    left, top = np.maximum(eyes.min(0) - reach[:2], 0).astype(int)
    right, bottom = (eyes.max(0) + reach[2:]).astype(int)
    return np.s_[top:bottom, left:right], eyes - (left, top)


def _relief(rng: Generator) -> np.ndarray:
    """How far a head, with its nose and eye sockets, stands out towards the camera."""
    relief = np.sqrt(np.maximum(1 - ((_ACROSS - 56) / 47) ** 2 - ((_DOWN - 58) / 95) ** 2, 0)) * rng.uniform(25, 40)
    relief += _bump(56, 70, 5.5, 15) * rng.uniform(10, 20)
    for x in TEMPLATE[:2, 0]:
        relief += _bump(x, 53, 7, 4) * 2.5 - _bump(x, 51, 11, 7) * rng.uniform(4, 9)
    return relief


def _lit(image: np.ndarray, landmarks: np.ndarray, gain: np.ndarray, rng: Generator) -> np.ndarray:
    """The picture times a `gain` that is drawn on the relief's grid, with a sensor's noise."""
    gain = cv2.GaussianBlur(gain.astype(np.float32), (0, 0), rng.uniform(0.5, 1.5))
    matrix = similarity((TEMPLATE[:2] + _MARGIN) / 2, landmarks[:2])
    gain = cv2.warpAffine(gain, matrix, image.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)
    noise = rng.standard_normal(gain.shape, np.float32) * rng.uniform(0.5, 2)
    return (image * gain[..., None] + noise[..., None]).clip(0, 255).astype(np.uint8)


def _bump(x: float, y: float, wide: float, tall: float) -> np.ndarray:
    return np.exp(-(((_ACROSS - x) / wide) ** 2 + ((_DOWN - y) / tall) ** 2) / 2)
