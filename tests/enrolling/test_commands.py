import json
import os
import shutil
import unicodedata

import cv2
import numpy as np
import pytest
from PIL import Image

from facecase.methods.eyestrip.strip import EXTENT
from facecase.synthetic.covers import cover
from facecase.synthetic.portraits import NAMES, portrait
from facecase.vision.detector import load_detector
from facecase.vision.face import aligned
from facecase.vision.finding import find_faces
from facecase.vision.photos import Photo
from tests.support.photos import scene
from tests.vision.test_photos import png_header

EILEEN, GRACE = NAMES
PAIR = scene((560, 290), [(EILEEN, 1, 0, 0), (GRACE, 0.9, 300, 0)])


def save(path, image, format="JPEG"):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(image[..., ::-1]).save(path, format)
    return path


def lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def people(cli):
    return {line["person"]: line["cases"] for line in lines(cli("people", "--json"))}


def test_a_folder_as_people_have_it_is_enrolled_but_for_what_is_refused_by_name(cli, tmp_path):
    staff = tmp_path / "staff"
    whole = save(staff / "Zoë O'Neil" / "IMG_0001.HEIC", portrait(EILEEN), "HEIF")
    save(staff / unicodedata.normalize("NFD", "ZOË O'NEIL") / "no extension", portrait(EILEEN)[:, ::-1], "WEBP")
    save(staff / "김민준.JPG", portrait(GRACE), "PNG")
    bad = [staff / name for name in ("cut.jpg", "bomb.png", "wall.jpg", "IMG_0002.jpg", "pair.jpg")]
    bad[0].write_bytes(save(bad[0], portrait(GRACE)).read_bytes()[:4000])
    bad[1].write_bytes(png_header(11_000, 11_000))
    save(bad[2], np.zeros((99, 99, 3), np.uint8))
    save(bad[3], portrait(GRACE))
    save(bad[4], PAIR)
    for junk in (".DS_Store", "._x.jpg", "Thumbs.db"):
        (whole.parent / junk).write_text("junk")

    done = cli("enroll", staff, tmp_path / "nowhere", code=1)
    assert done.stdout == "Enrolled 3 photos of 2 people (ZOË O'NEIL, 김민준); 6 refused.\n"
    assert sorted(line.split(": ")[1] for line in done.stderr.splitlines()) == sorted(
        map(str, [*bad, tmp_path / "nowhere"])
    )
    before = people(cli)
    assert {name.lower(): cases for name, cases in before.items()} == {"zoë o'neil": 2, "김민준": 1}

    again = lines(cli("enroll", staff, "--json", code=1))
    assert [line["new_case"] for line in again] == [False] * 3 and people(cli) == before


def test_a_photo_is_the_same_photo_under_another_detector(cli, tmp_path):
    photo = save(tmp_path / "a.jpg", portrait(GRACE))
    cli("enroll", photo, "--name", "a/b+#")
    cli("enroll", photo, "--name", "A/B+#", "--method", "lbp", env={"FACECASE_MODELS": str(tmp_path)})
    assert people(cli) == {"a/b+#": 1}


def test_faces_are_chosen_named_and_drawn(cli, settings, tmp_path):
    pair = save(tmp_path / "in" / "pair.jpg", PAIR)
    assert "--face" in cli("enroll", pair, "--name", GRACE, code=1).stderr
    cli("enroll", pair, "--name", GRACE, "--face", "2")
    (found,) = find_faces(Photo(portrait(GRACE)), load_detector(settings))
    masked, _ = cover(portrait(GRACE), found.detection.landmarks, "mask", np.random.default_rng(1))
    save(tmp_path / "in" / "sub" / "pair.png", masked, "PNG")
    save(tmp_path / "in" / "wall.jpg", np.zeros((99, 99, 3), np.uint8))

    found = lines(cli("identify", tmp_path / "in", "--json", "--draw", tmp_path / "out"))
    assert {(os.path.basename(line["file"]), line["status"], line["person"]) for line in found} == {  # noqa: PTH119
        ("pair.jpg", "known", GRACE),
        ("pair.jpg", "unknown", None),
        ("pair.png", "known", GRACE),
        ("wall.jpg", "no_face", None),
    }
    assert "mouth" in found[2]["occlusion"]["hidden"]
    assert all(line.keys() == found[0].keys() for line in found)
    assert {path.name for path in (tmp_path / "out").iterdir()} == {
        "pair.faces.jpg",
        "pair-2.faces.jpg",
        "wall.faces.jpg",
    }
    assert np.abs(cv2.imread(str(tmp_path / "out" / "pair-2.faces.jpg")).astype(int) - masked).max() > 100


def test_many_photos_come_out_in_order_and_odd_file_names_stay_text(cli, tmp_path):
    first = save(tmp_path / "in" / "000.jpg", portrait(GRACE))
    names = [*(f"{number:03}.jpg" for number in range(1, 150)), "a\x1b[2J\n.jpg", os.fsdecode(b"caf\xe9.jpg")]
    for name in names:
        shutil.copy(first, first.with_name(name))
    done = cli("identify", first.parent, "--json")
    assert "case base is empty" in done.stderr
    assert [line["file"] for line in lines(done)] == [
        str(first.with_name(name)) for name in ["000.jpg", *names[:-1], "caf\ufffd.jpg"]
    ]
    text = cli("identify", *(first.with_name(name) for name in names[-2:])).stdout
    assert "\x1b" not in text and text.count("\n") == text.count(": unknown") == 2


@pytest.mark.parametrize("flag", [[], ["--strip"]])
def test_ready_cut_strips_are_enrolled_and_identified(cli, settings, tmp_path, flag):
    left, top, right, bottom = (round(edge * 3) for edge in EXTENT)
    for name in NAMES:
        (found,) = find_faces(Photo(portrait(name)), load_detector(settings))
        face = aligned(found.face, 336)
        save(tmp_path / "gallery" / f"{name}.png", face[top:bottom, left:right], "PNG")
        save(tmp_path / "probes" / f"{name}.jpg", face[top + 2 : bottom + 2, left - 3 : right - 3])
    cli("enroll", tmp_path / "gallery", "--method", "eyestrip", *flag)
    found = lines(cli("identify", tmp_path / "probes", "--method", "eyestrip", "--json", *flag))
    assert [line["person"] for line in found] == list(NAMES)
    assert found[0]["box"] == [0, 0, right - left, bottom - top]


@pytest.mark.parametrize(
    ("arguments", "code", "said"),
    [
        (["enroll", "--face", "0"], 2, "largest, central"),
        (["enroll", "--face", "2"], 1, "no face 2"),
        (["enroll", "--name", " "], 2, "empty"),
        (["identify", "--strip"], 2, "--method eyestrip"),
        (["identify", "--draw", "/dev/null/out"], 2, "--draw"),
    ],
)
def test_wrong_usage_is_explained(cli, tmp_path, arguments, code, said):
    assert said in cli(*arguments, save(tmp_path / "a.jpg", portrait(GRACE)), code=code).stderr


def test_without_models_both_remedies_are_named(cli, tmp_path):
    photo = save(tmp_path / "a.jpg", portrait(GRACE))
    (line,) = cli("identify", photo, env={"FACECASE_MODELS": str(tmp_path)}, code=3).stderr.splitlines()
    assert "FACECASE_MODELS" in line and "--method lbp" in line


def test_the_gallery_needs_no_choice_and_a_phone_photo_is_named_like_a_small_one(cli, shared_data, tmp_path):
    assert cli("enroll", shared_data / "faces/gallery").stdout.startswith("Enrolled 500 photos of 500 people")
    small = sorted((shared_data / "faces/probes/bare").glob("*/*.jpg"))[:8]
    large = [save(tmp_path / file.name, cv2.resize(cv2.imread(str(file)), (3500, 3500))) for file in small]
    found = lines(cli("identify", *large, "--json"))
    named = {(line["file"], line["person"]) for line in found if line["person"]}
    right = {(str(file), source.parent.name) for file, source in zip(large, small, strict=True)}
    assert named <= right and len(named) >= 7
