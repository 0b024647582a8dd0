import numpy as np
import pytest

from facecase.errors import ConfigError, Refused
from facecase.evaluation import protocols
from facecase.evaluation.samples import from_folders

YALE = "centerlight glasses happy leftlight noglasses normal rightlight sad sleepy surprised wink".split()  # noqa: SIM905


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def names(samples, person):
    return [sample.file.name for sample in samples if sample.person == person]


def test_ar_has_the_papers_gallery_and_three_test_sets(tmp_path):
    touch(tmp_path, *(f"dbf{1 + n // 14}/m-001-{n}.raw" for n in range(1, 27)), "README")
    touch(tmp_path, *(f"dbf3/W-001-{n:02}.bmp" for n in range(1, 14)))
    split = protocols.ar(tmp_path)
    assert names(split.gallery, "m-1") == ["m-001-1.raw", "m-001-14.raw"]
    assert names(split.gallery, "w-1") == ["W-001-01.bmp"]
    kinds = {int(each.file.stem[6:]): each.kind for each in split.probes if each.person == "m-1"}
    assert kinds == dict.fromkeys((5, 6, 18, 19), "light") | {
        8: "sunglasses",
        21: "sunglasses",
        11: "scarf",
        24: "scarf",
    }


def test_ar_files_are_planes_of_red_green_and_blue(tmp_path):
    planes = np.random.default_rng(0).integers(0, 256, (3, 576, 768), np.uint8)
    (file := tmp_path / "m-001-1.raw").write_bytes(planes.tobytes())
    assert protocols.read_sample(file).pixels()[5, 7].tolist() == planes[::-1, 5, 7].tolist()
    file.write_bytes(b"short")
    with pytest.raises(Refused, match="768"):
        protocols.read_sample(file)


def test_jaffe_takes_eleven_and_nine_of_each_persons_first_twenty(tmp_path):
    files = [
        f"KA.{mood}{n}.{len(mood) * n}.tiff" for mood in ("AN", "DI", "FE", "HA", "NE", "SA", "SU") for n in (1, 2, 3)
    ]
    touch(tmp_path / "jaffedbase", *files, "._KA.AN1.39.tiff", "README_FIRST.txt")
    split = protocols.jaffe(tmp_path)
    assert (names(split.gallery, "KA"), names(split.probes, "KA")) == (files[:11], files[11:20])


def test_yale_takes_five_and_six_despite_the_archives_two_odd_names(tmp_path):
    touch(tmp_path, *(f"subject01.{look}" for look in YALE[1:]), "subject01.gif", "subject01.glasses.gif", "Readme.txt")
    touch(tmp_path, *(f"subject02.{look}" for look in YALE))
    split = protocols.yale(tmp_path)
    assert names(split.gallery, "subject01") == ["subject01.gif", *(f"subject01.{look}" for look in YALE[1:5])]
    assert [each.file.suffix[1:] for each in split.probes] == YALE[5:] * 2


def test_faces94_takes_photos_one_to_ten_and_eleven_to_twenty(tmp_path):
    touch(tmp_path, *(f"{folder}.{n}.jpg" for folder in ("male/93/93", "malestaff/tony/tony") for n in range(1, 21)))
    split = protocols.faces94(tmp_path)
    assert names(split.gallery, "tony") == [f"tony.{n}.jpg" for n in range(1, 11)]
    assert names(split.probes, "93") == [f"93.{n}.jpg" for n in range(11, 21)]


@pytest.mark.parametrize("protocol", protocols.PROTOCOLS.values())
def test_a_folder_of_something_else_is_explained(tmp_path, protocol):
    touch(tmp_path, "m-001-1.raw.Z")
    with pytest.raises(ConfigError, match="named like"):
        protocol(tmp_path)


def test_folders_give_kinds_and_probes_of_nobody_are_strangers(tmp_path):
    touch(tmp_path, "gallery/Ada/1.jpg", "gallery/Bo.jpg", "door/ADA/1.jpg", "door/Cy/1.jpg")
    touch(tmp_path, "probes/mask/Bo/1.jpg", "probes/bare/Ada.jpg", "others/mask/x/1.jpg", "guests/y/1.jpg")
    folders = [tmp_path / name for name in ("door", "probes", "others", "guests")]
    split = from_folders(tmp_path / "gallery", folders[:2], folders[2:])
    assert [(each.person, each.kind) for each in split.probes] == [("ada", "door"), ("ada", "bare"), ("bo", "mask")]
    assert [(each.person, each.kind) for each in split.strangers] == [("x", "mask"), ("y", "guests"), ("cy", "door")]


def test_one_folder_is_divided_and_never_tested_on_itself(tmp_path):
    touch(tmp_path, "s1/1.pgm", "s1/2.pgm", "s1/10.pgm")
    split = from_folders(tmp_path, [], [], first=2)
    assert (names(split.gallery, "s1"), names(split.probes, "s1")) == (["1.pgm", "2.pgm"], ["10.pgm"])
    with pytest.raises(ConfigError, match="in the gallery too"):
        from_folders(tmp_path, [tmp_path], [])
