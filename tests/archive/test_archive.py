import io
import json
import zipfile

import cv2
import numpy as np
import pytest
from msgspec.structs import replace

from facecase.archive.transfer import export_archive, import_archive
from facecase.cases import people
from facecase.cases.base import open_base
from facecase.cases.counts import counts
from facecase.errors import Refused
from facecase.privacy.forgetting import forget
from tests.support.drawn import drawn_case
from tests.support.site import EILEEN, GRACE, Site


@pytest.fixture
def other(settings, tmp_path):
    with open_base(replace(settings, data=str(tmp_path / "other"))) as base:
        yield base


def contents(base):
    cases = [case for person in base.people() for case in base.cases(person.person_id)] + base.vetoes()
    return base.people(), [(case, base.crop(case.case_id)) for case in cases]


def members(base):
    export_archive(base, file := io.BytesIO())
    with zipfile.ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file


def test_a_whole_base_moves_to_another_server(site, own_server, cli, tmp_path):
    site.enrol(GRACE, name="Zoë/../O'Neil")
    people.set_consent(site.base, "Zoë/../O'Neil", "signed")
    site.base.add_person("Zoë/../O'Neil")
    site.review(verdict="stranger", event=site.visit(EILEEN).id)
    site.review(verdict="not", event=site.visit(GRACE, "masked").id)
    url, file = own_server("--appendonly", "yes").url, tmp_path / "all.zip"
    cli("export", file)
    assert file.stat().st_mode & 0o777 == 0o600
    assert cli("import", file, "--redis", url).stdout == "Imported 2 people and 3 cases.\n"
    with open_base(replace(site.settings, redis=url)) as moved:
        assert str(import_archive(moved, file)) == "0 people and 0 cases"
        assert contents(moved) == contents(site.base)
        there = Site(moved, site.settings, site.looks)
        assert [there.decide(GRACE, look).status for look in ("mirrored", "masked")] == ["known", "unknown"]
    assert "cannot write" in cli("export", tmp_path / "missing" / "all.zip", code=3).stderr
    assert "cannot read" in cli("import", tmp_path / "missing.zip", code=1).stderr


def test_one_persons_archive_holds_nobody_else(site, other):
    site.enrol(GRACE)
    site.enrol(EILEEN)
    site.review(verdict="not", person=GRACE, event=site.visit(EILEEN).id)
    export_archive(site.base, file := io.BytesIO(), GRACE)
    assert str(import_archive(other, file)) == "1 person and 1 case"
    assert b"Eileen" not in file.getvalue()


def test_a_namesake_is_the_same_person_only_with_a_photo_in_common(base, other):
    base.add_cases([drawn_case("Ada", 1), drawn_case("Ada", 2), drawn_case("Bob", 3)])
    other.add_cases([drawn_case("ada", 1), drawn_case("Bob", 4)])
    import_archive(other, zipped(members(base)))
    assert other.case_counts(other.people()) == [2, 1, 1]


def test_an_old_archive_brings_a_forgotten_person_back_only_on_request(base, settings):
    base.add_cases([drawn_case("Ada", 1), drawn_case("Bob", 2)])
    file = zipped(members(base))
    forget(base, settings, "Ada")
    assert "--forgotten" in import_archive(base, file).refused[0]
    assert base.count_people() == 1
    assert [str(import_archive(base, file, forgotten=True)) for _ in range(2)] == [
        "1 person and 1 case",
        "0 people and 0 cases",
    ]


def test_a_hostile_archive_writes_nothing_outside_the_base(base, other, tmp_path, monkeypatch):
    victim = other.add_case(drawn_case("Victim", 9))
    good = base.add_case(drawn_case("Good", 1))
    files = members(base)
    dossier = json.loads(files[f"people/{good.person.person_id}.json"])
    (case,) = dossier["cases"]

    def forged(number, person=(), crop=None, **fields):
        name = f"{number:032x}"
        cases = [case | {"case": case["case"] | {"case_id": name} | fields}]
        content = {"person": dossier["person"] | {"person_id": name, "name": name[-2:]} | dict(person), "cases": cases}
        return {
            f"people/{name}.json": json.dumps(content),
            f"crops/{name}.jpg": crop or files[f"crops/{good.case_id}.jpg"],
        }

    link = zipfile.ZipInfo("link")
    link.external_attr = 0o120777 << 16
    refused = [
        {"../escape": "x"},
        {str(tmp_path / "escape"): "x"},
        {"crops/../../escape": "x"},
        {link: str(tmp_path)},
        {"people/deep.json": '{"x":' + "[" * 100_000},
        forged(1, {"person_id": "../events"}),
        forged(2, {"name": "\x1b[2J"}),
        forged(3, {"created": "2020-99-99T00:00:00.000Z"}),
        forged(4, case_id="../../escape"),
        forged(5, crop=b"not a picture"),
        forged(6, crop=cv2.imencode(".jpg", np.zeros((3000, 3000), np.uint8))[1].tobytes()),
        forged(7, kind="stranger"),
    ]
    harmless = forged(8, {"merged": [victim.person.person_id]}, person_id=victim.person.person_id)
    for each in [*refused, harmless, forged(9, case_id=victim.case_id)]:
        files |= each
    monkeypatch.chdir(tmp_path / "other")
    before = set(tmp_path.parent.rglob("*escape*")), other.crop(victim.case_id)
    moved = import_archive(other, zipped(files))
    assert len(moved.refused) == len(refused)
    assert all(line.isprintable() for line in moved.refused)
    assert (set(tmp_path.parent.rglob("*escape*")), other.crop(victim.case_id)) == before
    assert all(key.startswith(b"facecase:") for key in other.client.scan_iter())
    assert other.case_counts([victim.person, good.person]) == [1, 1]
    assert counts(other).cases == 3
    assert not any(person.merged for person in other.people())


@pytest.mark.parametrize(
    ("file", "words"),
    [
        (io.BytesIO(b""), "not a facecase archive"),
        (zipped({"a.jpg": "x"}), "not a facecase archive"),
        (zipped({"facecase.json": '{"format": 2}'}), "format 2"),
        (zipped({"facecase.json": '{"format": 1}'}, zipfile.ZIP_BZIP2), "unusual"),
        (zipped({"facecase.json": '{"format": 1}', "people/a.json": " " * 20_000_000}), "times its size"),
    ],
)
def test_what_is_no_archive_is_refused_whole(base, file, words):
    with pytest.raises(Refused, match=words):
        import_archive(base, file)
