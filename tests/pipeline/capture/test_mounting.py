"""What the faces of a camera's visits say of where it is mounted."""

import cv2
import numpy as np
import pytest

from facecase.methods.examiner import Examiner
from facecase.settings import Settings
from facecase.vision.photos import read_photo
from facecase_services.doctor.mounting import judge_faces


@pytest.fixture(scope="module")
def warnings(models, shared_data):
    examiner = Examiner(Settings(models=str(models)))

    def judge(folder, spoil=lambda image: image):
        paths = sorted(each for each in (shared_data / folder).rglob("*") if each.is_file())[:9]
        found = [examiner.faces(read_photo(spoil(cv2.imread(str(path))))) for path in paths]
        faces = [each[0].face for each in found if each]
        assert len(faces) >= 5
        findings = judge_faces(faces, "door", examiner.method.least_width)
        return {each.check: each.detail for each in findings if each.status == "warning"}

    return judge


def backlit(image):
    head = cv2.ellipse(np.zeros_like(image), (125, 130), (58, 85), 0, 0, 360, (1, 1, 1), -1)
    return np.where(head, image * 0.4, 245).astype(np.uint8)


def test_good_faces_get_no_advice(warnings):
    assert warnings("faces/probes/bare") == {}


@pytest.mark.parametrize(
    ("check", "words", "spoil"),
    [
        (
            "size",
            "(under 50 px wide): move the camera closer",
            lambda image: cv2.resize(image, (100, 100), interpolation=cv2.INTER_AREA),
        ),
        ("sharpness", "check the focus", lambda image: cv2.GaussianBlur(image, (0, 0), 4)),
        ("light", "bright background", backlit),
        ("light", "too dark", lambda image: image // 4),
    ],
)
def test_each_flaw_gets_its_own_advice(warnings, check, words, spoil):
    found = warnings("faces/probes/bare", spoil)
    assert list(found) == [check] and words in found[check]


def test_faces_in_profile_get_advice_on_the_angle(warnings):
    assert "turned away" in warnings("pose/profile")["angle"]
