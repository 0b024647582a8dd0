"""The enrolling check, with 500 real people enrolled. Tests that add people use strangers of their own."""

import io
import zipfile

import av
import cv2
import numpy as np
import pytest

import facecase
from facecase import Doubtful, Enrolled
from facecase.cases.recogniser import Recogniser
from facecase.enrolling.check import FaceCheck, SomeoneElse
from facecase.enrolling.offered import offered_face
from facecase.vision.labels import labelled_photos, unnumbered
from facecase.vision.photos import photo_files, read_photo


@pytest.fixture(scope="module")
def client(tmp_path_factory, shared_data):
    with facecase.Client(tmp_path_factory.mktemp("people")) as client:
        results = client.enroll_all(labelled_photos(shared_data / "faces/gallery"))
        assert [each for each in results if not isinstance(each, Enrolled)] == []
        yield client


@pytest.fixture(scope="module")
def orl(shared_data):
    """Ten photos each of people who are not enrolled. Each call gives another person's."""
    folders = iter(sorted(path for path in (shared_data / "orl").iterdir() if path.is_dir()))
    return lambda: list(photo_files(next(folders)))


def named(client, photo):
    return client.identify(photo)[0].person


def verdicts(client, photos, whose):
    """What the check says of each (name, photo) as the face of `whose(name)`: None, or the kind of doubt."""
    recogniser = Recogniser(client.base, client.settings, client.examiner.method)
    recogniser.refresh()
    check, found = FaceCheck(client.base, client.settings, recogniser), []
    for name, photo in photos:
        face = offered_face(client.examiner, read_photo(photo), "central")
        try:
            found.append(check.check(face.face, face.description, client.base.find(whose(name)).person_id))
        except Doubtful as doubt:
            found.append(type(doubt))
    return found


@pytest.mark.parametrize("folder", ["more", "probes/mask", "probes/sunglasses"])
def test_a_persons_own_photos_are_taken(client, shared_data, folder):
    found = verdicts(client, labelled_photos(shared_data / "faces" / folder), lambda name: name)
    assert found.count(None) >= 0.97 * len(found) > 0


@pytest.mark.parametrize(("folder", "kind"), [("probes/bare", SomeoneElse), ("strangers/bare", Doubtful)])
def test_other_peoples_photos_are_refused(client, shared_data, folder, kind):
    others = (name for name, _ in reversed(list(labelled_photos(shared_data / "faces/gallery"))))
    found = verdicts(client, list(labelled_photos(shared_data / "faces" / folder))[:200], lambda _: next(others))
    assert found.count(None) <= 4 and found.count(kind) >= 160


def test_a_face_that_has_a_name_is_not_enrolled_under_a_new_one(client, shared_data):
    photos = [photo for _, photo in labelled_photos(shared_data / "faces/probes/bare")][::5]
    narrowly = [
        photo
        for photo, faces in zip(photos, client.identify_all(photos), strict=True)
        if len(faces) == 1 and faces[0].person and faces[0].score < 0.56
    ]
    assert len(narrowly) >= 3
    for photo in narrowly:
        with pytest.raises(SomeoneElse, match=photo.parent.name):
            client.enroll("Newcomer", photo)


def test_two_people_of_one_name_do_not_become_one(client, orl):
    first, second = orl(), orl()
    assert [type(each) for each in client.enroll_all([("John", first[0]), ("John", second[0])])] == [Doubtful] * 2
    john = client.enroll("John", first[0])
    with pytest.raises(Doubtful, match="unlike"):
        client.enroll("John", second[0])
    namesake, more = client.enroll_each([("John", second[0]), ("John", second[1])], new=True)
    assert john.person_id != namesake.person_id == more.person_id
    assert client.enroll(john.person_id, orl()[0], force=True).note.startswith("kept by force")


@pytest.mark.parametrize(("folder", "count"), [("bare", 3), ("bare", 40), ("mask", 12)])
def test_a_folder_of_assorted_faces_makes_nobody(client, shared_data, folder, count):
    photos = [(f"{folder} {count}", photo) for photo in photo_files(shared_data / "faces/strangers" / folder)]
    assert {type(each) for each in client.enroll_all(photos[:: len(photos) // count][:count])} == {Doubtful}
    assert client.base.lookup(photos[0][0]) is None


def test_one_misfiled_photo_is_refused_even_if_it_comes_first(client, orl):
    wrong, *right = client.enroll_all(("Misfiled", photo) for photo in [orl()[0], *orl()[:4]])
    assert isinstance(wrong, Doubtful) and {each.person for each in right} == {"Misfiled"}


def test_an_enrolled_persons_folder_under_another_name_makes_nobody(client, orl):
    photos = orl()
    client.enroll_all(("Robert", photo) for photo in photos[:3])
    assert all(isinstance(each, Doubtful) for each in client.enroll_all(("Bob", photo) for photo in photos[3:]))


def test_numbered_photos_of_one_face_are_one_person(client, orl):
    ada, eve, clerk = orl(), orl(), orl()
    photos = [("Ada_1", ada[0]), ("Ada_2", ada[1]), ("Guard 1", orl()[0]), ("Guard 2", orl()[0]), ("Ada (3)", ada[2])]
    for _ in range(2):
        assert [each.person for each in client.enroll_all(photos)] == ["Ada", "Ada", "Guard 1", "Guard 2", "Ada"]
    assert named(client, ada[3]) == "Ada"
    assert client.enroll("Eve-1", eve[0]).person_id == client.enroll("Eve-2", eve[1]).person_id
    assert (client.enroll("10001", clerk[0]).person, client.enroll("10002", clerk[1], force=True).person) == (
        "10001",
        "10002",
    )


def test_numbers_that_tell_people_apart_join_nobody(client, orl):
    people = [orl() for _ in range(5)]
    photos = [(f"badge-{number}", theirs[0]) for number, theirs in enumerate(people)]
    *_, again = client.enroll_all([*photos, ("badge-9", read_photo(people[0][0]).pixels()[2:])])
    assert isinstance(again, SomeoneElse) and len(client.base.people("badge-")) == 5


@pytest.mark.parametrize(
    ("name", "stem"),
    [("Ada_Lovelace_0002", "Ada_Lovelace"), ("Ada - Copy (2)", "Ada"), ("Ada2", "Ada"), ("10001_2", "10001")]
    + [(name, name) for name in ("10001", "E10001", "emp_10001", "007", "(1)", "Copy")],
)
def test_only_a_suffix_is_taken_off_a_name(name, stem):
    assert unnumbered(name) == stem


def test_turned_photos_are_enrolled_and_identified(client, shared_data, orl):
    for quarters in (1, 2, 3):
        photos = orl()
        client.enroll(f"Turned {'I' * quarters}", np.rot90(read_photo(photos[0]).pixels(), quarters).copy())
        assert named(client, read_photo(photos[0]).pixels()[2:]) == f"Turned {'I' * quarters}"
    probes = list(labelled_photos(shared_data / "faces/probes/bare"))[::15]
    for place, (_, photo) in enumerate(probes):
        turned = np.rot90(read_photo(photo).pixels(), 1 + place % 3).copy()
        assert named(client, turned) == named(client, photo)


def filmed(photos, fps=5, rotate=None):
    with av.open(video := io.BytesIO(), "w", "matroska") as container:
        stream = container.add_stream("mpeg4", fps, width=256, height=256, bit_rate=2_000_000)
        for photo in photos:
            picture = cv2.copyMakeBorder(read_photo(photo).pixels(2), 16, 16, 36, 36, cv2.BORDER_REPLICATE)
            picture = picture if rotate is None else cv2.rotate(picture, rotate)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "bgr24")))
        container.mux(stream.encode())
    return video.getvalue()


def test_a_real_video_gives_a_few_faces_that_name_its_person(client, shared_data):
    first, second = sorted((shared_data / "video/signers/b").iterdir())
    enrolled = client.enroll("Signer", first)
    assert 2 <= enrolled.faces <= 4 and len(client.base.cases(enrolled.person_id)) == enrolled.faces
    assert not client.enroll("Signer", first.read_bytes()).new_case
    with av.open(second) as video:
        assert named(client, next(video.decode(video=0)).to_ndarray(format="bgr24")) == "Signer"
    with pytest.raises(SomeoneElse, match="Signer"):
        client.enroll("Another", second)


def test_a_video_of_two_people_in_turn_keeps_only_one_and_only_by_force(client, orl):
    most, few = orl(), orl()
    video = filmed(few[:3] + most[:8], rotate=cv2.ROTATE_90_CLOCKWISE)
    with pytest.raises(Doubtful, match="different people"):
        client.enroll("Filmed", video)
    client.enroll("Filmed", video, force=True)
    assert (named(client, most[0]), named(client, few[0])) == ("Filmed", None)


def test_what_is_no_short_video_of_one_person_is_refused(client, shared_data):
    blank = np.zeros((112, 92, 3), np.uint8)
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("a", "b")
    for content, said in [
        (filmed([blank] * 130, fps=1), "longer than 120 s"),
        (filmed([blank] * 2), "no face"),
        (shared_data / "odd-cameras/plain.mp4", "several people"),
        (packed.getvalue(), "not a photo"),
        (b"ffconcat version 1.0\nfile other.mp4\n", "not a photo"),
    ]:
        with pytest.raises(facecase.Refused, match=said):
            client.enroll("Nobody", content)
