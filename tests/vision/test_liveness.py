import json

import cv2
import numpy as np
import pytest

from facecase.networks import runtime
from facecase.networks.models import MINIFAS_NEAR, MINIFAS_WIDE
from facecase.settings import Settings
from facecase.vision.detector import load_detector
from facecase.vision.face import shrink
from facecase.vision.finding import find_faces
from facecase.vision.liveness import load_photo_check, setting
from facecase.vision.minifas import MiniFasNet
from facecase.vision.photos import Photo


@pytest.fixture(scope="module")
def judge(models):
    """From a BGR picture to its largest face, and what the check says of it."""
    settings = Settings(models=str(models))
    detector, check = load_detector(settings), load_photo_check(settings)

    def judged(image):
        face = find_faces(photo := Photo(image), detector)[0].detection
        return face, check.is_live(photo, face)

    return judged


@pytest.mark.parametrize("model", [MINIFAS_NEAR, MINIFAS_WIDE])
def test_the_rewritten_network_gives_what_the_published_one_does(models, model):
    published = runtime.session(f"published-{model.sha256[:8]}", (models / model.file).read_bytes)
    ours, chance = MiniFasNet(models / model.file), np.random.default_rng(0)
    for side in (3, 10, 80):
        image = cv2.resize(chance.integers(0, 256, (side, side, 3), np.uint8), (80, 80))
        odds = np.exp(published.run(None, {"input": image.transpose(2, 0, 1)[None].astype(np.float32)})[0][0])
        assert ours.chance_live(image) == pytest.approx(odds[1] / odds.sum(), rel=1e-3)


@pytest.mark.parametrize(("kind", "least", "most"), [("print", 0.95, 1), ("live", 0, 0.03)])
def test_prints_are_flagged_and_people_are_not_also_at_40_pixels(judge, shared_data, kind, least, most):
    verdicts = []
    for path in sorted((shared_data / "held-up" / kind).glob("*/*.jpg")):
        face, live = judge(image := cv2.imread(str(path)))
        verdicts.append((live, judge(shrink(image, 40 / face.box[2]))[1]))
    for at_one_size in zip(*verdicts, strict=True):
        assert least <= at_one_size.count(False) / len(verdicts) <= most
        assert at_one_size.count(None) / len(verdicts) <= 0.03


@pytest.mark.parametrize("kind", ["print", "live"])
def test_a_small_tight_or_grey_face_is_not_judged(judge, shared_data, kind):
    image = cv2.imread(str(min((shared_data / "held-up" / kind).glob("*/*.jpg"))))
    face, live = judge(image)
    left, top, side, _ = setting(face, image.shape[1::-1], 1.3)
    grey = cv2.cvtColor(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
    assert live is (kind == "live")
    for spoilt in (
        shrink(image, 26 / face.box[2]),
        image[top : top + side, left : left + side],
        grey,
        cv2.add(grey, (12, 0, 12, 0)),
    ):
        assert judge(spoilt)[1] is None, spoilt.shape


def test_identify_says_whether_a_face_is_live_and_keeps_the_name(cli, shared_data, tmp_path):
    person, held_up = (min((shared_data / "held-up" / kind).glob("*/*.jpg")) for kind in ("live", "print"))
    cli("enroll", held_up, "--name", "Ada")
    lines = [json.loads(line) for line in cli("identify", "--json", held_up, person).stdout.splitlines()]
    assert (lines[0]["person"], lines[0]["live"], lines[1]["live"]) == ("Ada", False, True)
    assert "looks like a photo" in cli("identify", held_up).stdout
