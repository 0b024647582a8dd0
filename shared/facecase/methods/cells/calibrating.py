"""Measures how alike strangers look to a network, on clear photos that it covers and degrades itself."""

import logging
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from numpy.random import Generator
from tqdm import tqdm

from facecase.errors import Refused
from facecase.methods.cells import kernels
from facecase.methods.cells.calibration import STRENGTHS, Calibration, centred
from facecase.methods.cells.describer import CellDescriber, load_network, mean_embedding
from facecase.methods.cells.description import unpack
from facecase.names import printable
from facecase.settings import Settings
from facecase.synthetic import degrade
from facecase.synthetic.spoiling import spoil
from facecase.vision.detector import Detector
from facecase.vision.face import Face
from facecase.vision.finding import choose, find_faces
from facecase.vision.labels import labelled_photos
from facecase.vision.photos import read_photo

_LEAST_PEOPLE = 300
_LOOKS = ("", "", "mask", "mask", "sunglasses", "object", "mask sunglasses")
"""The covers of each face's spoilt copies. A bare copy is always degraded, and a covered one at times."""
_DEGRADED = 0.3
_PAIRS = 3_000_000
_SPREAD_STRENGTH = 3
_MOMENT = 4

log = logging.getLogger(__name__)


def labelled_faces(folder: Path, detector: Detector) -> list[tuple[str, Face]]:
    """The central face of each photo in a folder that is laid out as for enrolling, with its person's name."""
    faces = []
    for name, file in tqdm(labelled_photos(folder), desc="finding faces", unit="photo", disable=None):
        try:
            photo = read_photo(file)
            faces.append((name, choose(find_faces(photo, detector), photo, "central").face))
        except Refused as refusal:
            log.warning("%s", printable(f"skipped {file}: {refusal}"))
    return faces


def calibrate(
    settings: Settings, bytes_in: bool, faces: Callable[[], Sequence[tuple[str, Face]]], detector: Detector
) -> Calibration:
    """For the network that `settings` names. `faces` gives clear faces, each with its person's name.

    They are asked for only once the network has loaded, since finding them takes a while.
    """
    network, labelled = load_network(settings, bytes_in), faces()
    if (found := len({name for name, _ in labelled})) < _LEAST_PEOPLE:
        raise Refused(f"calibrating takes the faces of at least {_LEAST_PEOPLE} people, and {found} were found")
    rng = np.random.default_rng(0)
    pictures = [network.aligner.look(face)[0] for _, face in labelled[:1000]]
    cells, bias = np.array([network.cells(each) for each in pictures]), mean_embedding(settings, bytes_in, pictures)
    means, bias = cells.mean(0), bias / (np.linalg.norm(bias) + 1e-9)
    norm = float(np.median(np.linalg.norm(centred(cells, means, bias).sum(1), axis=1)))
    records, people, clear = _looks(CellDescriber(network, means, bias, norm), len(bias), labelled, detector, rng)
    return Calibration(network.key, bytes_in, means, bias, norm, *_strangers(records, people, clear, rng))


def _looks(
    describer: CellDescriber, length: int, faces: Sequence[tuple[str, Face]], detector: Detector, rng: Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The records of each face as it is and spoilt, their people, and the places of those left as they are."""
    records, names, clear = list[np.ndarray](), list[str](), []
    for name, face in tqdm(faces, desc="calibrating", unit="photo", disable=None):
        clear.append(len(records))
        records.append(unpack(describer.describe(face), length))
        for covers in _LOOKS:
            fault = str(rng.choice(degrade.KINDS)) if not covers or rng.random() < _DEGRADED else None
            if spoilt := spoil(face, covers.split(), fault, detector, rng):
                records.append(unpack(describer.describe(spoilt[0]), length))
        names += [name] * (len(records) - len(names))
    return np.concatenate(records), np.unique(names, return_inverse=True)[1], np.array(clear)


def _strangers(
    records: np.ndarray, people: np.ndarray, clear: np.ndarray, rng: Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The spreads and likenesses of random pairs. Half have a clear face on one side, as most cases are."""
    firsts, seconds = np.sort(rng.integers(len(records), size=_PAIRS)), rng.integers(len(records), size=_PAIRS)
    seconds[::2] = rng.choice(clear, _PAIRS // 2)
    strangers = people[firsts] != people[seconds]
    firsts, seconds = firsts[strangers], seconds[strangers]
    cosines, traits = kernels.cosines(records, firsts, seconds), records["traits"].copy()
    spreads = _spreads(traits[firsts], traits[seconds], cosines)
    return spreads, _at_strengths(cosines / ((traits @ spreads)[firsts] * traits[seconds]).sum(1))


def _spreads(firsts: np.ndarray, seconds: np.ndarray, cosines: np.ndarray) -> np.ndarray:
    """The symmetric form in two faces' traits that one cosine in a thousand exceeds.

    Its shape is fitted to a high moment of the positive cosines, since the tail alone has too few pairs to settle it.
    """
    upper = np.triu_indices(firsts.shape[1])
    terms = firsts[:, upper[0]] * seconds[:, upper[1]] + firsts[:, upper[1]] * seconds[:, upper[0]]
    moment = cosines.clip(0).astype(np.float32) ** _MOMENT
    ridge = np.eye(terms.shape[1]) * 1e-4 * len(terms)
    weights = np.zeros(terms.shape[1])
    weights[0] = moment.mean() ** (1 / _MOMENT) / 2
    for _ in range(6):
        spread = terms @ weights.astype(np.float32)
        slopes = terms / spread[:, None]
        weights += np.linalg.solve(slopes.T @ slopes + ridge, slopes.T @ (moment / spread**_MOMENT - 1)) / _MOMENT
    spreads = np.zeros((firsts.shape[1],) * 2)
    spreads[upper] = weights
    return (spreads + spreads.T) * np.quantile(cosines / (terms @ weights), 1 - 10.0**-_SPREAD_STRENGTH)


def _at_strengths(likenesses: np.ndarray) -> np.ndarray:
    """Measured up to strength 4. Beyond it the tail is taken to thin out no faster than it does from 2.5 to 4."""
    measured = np.quantile(likenesses, 1 - 10.0 ** -STRENGTHS[:-1])
    slope = (measured[-1] - measured[-4]) / (STRENGTHS[-2] - STRENGTHS[-5])
    return np.append(measured, measured[-1] + slope * (STRENGTHS[-1] - STRENGTHS[-2]))
