import numpy as np
import pytest

import facecase
from facecase.cases import people
from facecase.privacy.forgetting import forget
from facecase.store import keys
from facecase.synthetic.portraits import portrait
from tests.support.site import EILEEN, GRACE


@pytest.fixture
def client(settings):
    with facecase.Client(settings.data) as client:
        yield client


def test_one_photo_under_two_names_is_refused_until_they_are_merged(client):
    photo = portrait(GRACE)
    first = client.enroll_all([(GRACE, photo), (GRACE, photo), (EILEEN, portrait(EILEEN))])
    assert [each.note for each in first] == [None] * 3
    with pytest.raises(facecase.Doubtful, match=f"this very photo is enrolled as {GRACE}"):
        client.enroll("G. Hopper", photo)
    assert client.enroll("G. Hopper", photo, force=True).note.startswith("kept by force")
    assert client.identify(photo)[0].status == "unclear"
    people.merge(client.base, GRACE, "G. Hopper")
    assert client.enroll("G. Hopper", photo).note is None
    forget(client.base, client.settings, "G. Hopper")
    assert client.base.ask("ZCARD", keys.PHOTOS) == 1


def test_two_faces_of_one_photo_are_two_people(client):
    pair = np.hstack([portrait(GRACE), portrait(EILEEN)])
    assert [client.enroll(name, pair, face=face).note for face, name in enumerate((GRACE, EILEEN), 1)] == [None] * 2


@pytest.mark.parametrize("face", ["biggest", "2", ""])
def test_a_misspelt_choice_of_face_enrols_nobody(client, face):
    with pytest.raises(facecase.ConfigError, match="face must be"):
        client.enroll(GRACE, portrait(GRACE), face=face)
    assert client.people() == []
