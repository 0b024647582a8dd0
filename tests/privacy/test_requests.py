"""Searching for a face, and a person's request to see or erase what is held of them."""

import json
import zipfile

import pytest
from msgspec.structs import replace

from facecase.cases.changes import audit
from facecase.cases.counts import counts
from facecase.cases.records import Unlisted, now
from facecase.client import Client
from facecase.errors import Refused
from facecase.visits import records as visits
from tests.privacy.test_forgetting import traces
from tests.support.servers import files_holding
from tests.support.site import EILEEN, GRACE


@pytest.fixture
def photo(looks, tmp_path):
    (path := tmp_path / "photo.jpg").write_bytes(looks.jpeg(GRACE))
    return path


def test_search_gives_the_visits_of_a_face_best_first_and_says_how_far_it_looked(site, cli, photo):
    masked, _, plain = site.visit(GRACE, "masked"), site.visit(EILEEN), site.visit(GRACE, camera="yard")
    done = cli("search", photo, "--json")
    first, second = map(json.loads, done.stdout.splitlines())
    assert [first[name] for name in ("event", "track", "camera", "time")] == [plain.id, plain.track, "yard", plain.time]
    assert (second["event"], 0 < second["score"] < first["score"] < 1) == (masked.id, True)
    assert "Searched 3 visits" in done.stderr
    assert "72 hours" in done.stderr
    assert [change.action for _, change in audit(site.base)] == ["search"]
    assert counts(site.base).people == 0
    assert "missing.jpg: cannot be read" in cli("search", photo.with_name("missing.jpg"), code=1).stderr


def test_a_strangers_visits_are_listed_together_after_a_verdict_and_follow_changes(site):
    first, second, other = site.visit(GRACE), site.visit(GRACE, "mirrored"), site.visit(EILEEN)
    site.review(verdict="stranger", event=first.id)
    with Client.of(site.settings) as client:
        assert [(v.event, v.verdict) for v in client.search(event=first.id).visits] == [
            (first.id, "stranger"),
            (second.id, None),
        ]
        third = site.visit(GRACE)
        assert len(client.search(event=first.id).visits) == 3
        client.erase(client.subject(event=third.id).selection())
        assert [visit.event for visit in client.search(event=other.id).visits] == [other.id]
        with pytest.raises(Refused, match="no stored visit"):
            client.search(event=first.id)


@pytest.mark.parametrize("enrolled", [True, False])
def test_an_export_holds_all_of_one_person_and_nothing_of_another(site, cli, photo, tmp_path, enrolled):
    eileen = site.enrol(EILEEN).person
    hers = [site.visit(GRACE, "masked"), site.visit(GRACE, "mirrored")]
    assert EILEEN in [candidate.person for candidate in hers[0].candidates]
    site.review(verdict="not", person=EILEEN, event=hers[1].id, reviewer="Olive Operator")
    if enrolled:
        site.enrol(GRACE, origin=f"with {EILEEN}.jpg")
        site.review(verdict="not", person=GRACE, event=site.visit(EILEEN, "mirrored").id)
    hers.append(site.visit(GRACE))
    site.visit(GRACE, left=True, track=hers[-1].track)
    site.visit(EILEEN)

    cli("disclose", tmp_path / "hers.zip", "--photo", photo)

    assert (tmp_path / "hers.zip").stat().st_mode & 0o077 == 0
    with zipfile.ZipFile(tmp_path / "hers.zip") as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    lines = [json.loads(line) for line in files["visits.jsonl"].splitlines()]
    assert {line["track"]: len(line["events"]) for line in lines} == dict(
        zip([event.track for event in hers], [1, 1, 2], strict=True)
    )
    assert (GRACE.encode() in files["person.json"]) == enrolled
    for other in (EILEEN, eileen.person_id, "Olive"):
        assert other.encode() not in b"".join(files.values())
    pictures = [content for name, content in files.items() if name.endswith(".jpg")]
    assert len(pictures) == 4 + enrolled
    with Client.of(site.settings) as client:
        assert {face.person for picture in pictures for face in client.identify(picture)} <= {GRACE, None}
        assert ("hers.zip" in "".join(client.erase(client.subject(photo).selection()).not_erased)) == enrolled


def test_erasing_by_photo_shows_what_would_go_and_leaves_everyone_else(site, cli, photo):
    site.enrol(EILEEN)
    hers = [site.visit(GRACE, look) for look in ("plain", "masked", "mirrored")]
    site.review(verdict="stranger", event=hers[2].id)
    bystander = site.visit(EILEEN)
    shown = cli("forget", "--photo", photo, input="n\n", code=1).stderr
    assert [event.id in shown for event in (*hers, bystander)] == [True, True, True, False]
    assert counts(site.base).events == 4

    assert "Erased 3 visits, 1 reviewed picture" in cli("forget", "--photo", photo, input="y\n").stdout

    assert [visit.event for visit in visits.visits(site.base)] == [bystander]
    assert (counts(site.base).events, counts(site.base).people, counts(site.base).vetoes) == (1, 1, 0)
    assert not files_holding(site.settings.data_folder, *traces(site.looks))
    assert "nothing that is kept" in cli("forget", "--photo", photo, "--yes", code=1).stderr


@pytest.mark.parametrize("lapse", [{"unlisted": Unlisted(now())}, {"expires": now()}])
def test_a_photo_finds_someone_who_is_no_longer_named(site, cli, photo, lapse):
    grace, _ = site.enrol(GRACE, "mirrored").person, site.enrol(EILEEN)
    site.visit(GRACE)
    site.base.edit("edit", None, lambda edit: edit.put_person(replace(grace, **lapse), grace))
    assert site.decide(GRACE).person is None

    assert "Erased 1 case, 1 named visit" in cli("forget", "--photo", photo, "--yes").stdout

    assert [person.name for person in site.base.people()] == [EILEEN]
    assert not files_holding(site.settings.data_folder, GRACE.encode())


def test_a_photo_names_the_people_whom_it_cannot_settle_on_and_erases_none(site, cli, photo):
    twice = [site.enrol(GRACE, "mirrored", name=name).person for name in ("Grace", "G. Hopper")]
    eileen = site.enrol(EILEEN).person
    said = cli("forget", "--photo", photo, "--yes", code=1).stderr
    assert [person.person_id in said for person in (*twice, eileen)] == [True, True, False]

    cli("forget", twice[1].person_id, "--yes")
    site.review(verdict="not", person="Grace", event=site.visit(GRACE).id, force=True)
    with Client.of(site.settings) as client:
        ruled_out = client.subject(photo)
    assert (ruled_out.person, [each.person for each in ruled_out.doubtful_people]) == (None, ["Grace"])
