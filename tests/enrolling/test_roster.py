import io
import json
import time

import cv2
import pytest

import facecase
from facecase import RosterOptions
from facecase.archive.transfer import export_archive, import_archive
from facecase.cases import people
from facecase.cases.changes import audit
from facecase.cases.records import seconds
from facecase.enrolling.roster.files import uploaded
from facecase.store import keys
from facecase.synthetic.portraits import portrait
from tests.support.site import EILEEN, GRACE

DAY = 86_400
BOTH = f"007,{GRACE},navy,grace.jpg\n12,{EILEEN},,eileen.jpg\n"


@pytest.fixture
def client(settings):
    with facecase.Client(settings.data) as client:
        yield client


@pytest.fixture
def roster(tmp_path):
    """Writes a roster beside the photos grace.jpg, grace2.jpg and eileen.jpg."""
    pictures = {"grace": portrait(GRACE), "grace2": portrait(GRACE)[:, ::-1], "eileen": portrait(EILEEN)}
    for name, picture in pictures.items():
        cv2.imwrite(str(tmp_path / f"{name}.jpg"), picture)

    def write(rows, header="ref,name,groups,photo"):
        (tmp_path / "staff.csv").write_text(f"{header}\n{rows}", encoding="utf-8")
        return tmp_path / "staff.csv"

    return write


def actions(report):
    return [(change.action, change.ref) for change in report.changes]


def seen(client, name):
    (face,) = client.identify(portrait(name))
    return face.person, face.ref, face.groups


def test_people_are_added_renamed_regrouped_and_given_new_photos(client, roster):
    dry = client.roster(roster(BOTH), RosterOptions(dry_run=True))
    assert client.people() == audit(client.base) == []
    assert actions(client.roster(roster(BOTH))) == actions(dry) == [("add", "007"), ("add", "12")]
    assert seen(client, GRACE) == (GRACE, "007", ["navy"])
    own = client.enroll("007", portrait(GRACE)[5:])
    log = audit(client.base)
    with facecase.Client(client.settings.data) as other:
        again = other.roster(roster(BOTH))
        assert (again.changes, again.unchanged, audit(client.base)) == ([], 2, log)
        assert "examiner" not in vars(other)

    (change,) = client.roster(roster(f"007,Admiral Hopper,barred,GRACE2.JPG\n12,{EILEEN},,eileen.jpg")).changes
    assert change.details == (f"renamed from {GRACE}", "groups: navy → barred", "new photo")
    assert seen(client, GRACE) == ("Admiral Hopper", "007", ["barred"])
    assert {case.origin for case in client.base.cases(own.person_id)} == {"a photo", "roster: GRACE2.JPG"}
    assert client.roster(roster("007,Admiral Hopper\n12,Eileen Collins", "ref,name")).unchanged == 2


def test_a_roster_uploaded_without_its_photos_regroups_but_puts_no_new_name_on_a_face(client, roster):
    client.roster(roster(BOTH))
    with roster(f"007,{GRACE},barred,grace.jpg\n12,Newcomer,,eileen.jpg\n13,Another,,13.jpg").open("rb") as file:
        assert actions(client.roster(uploaded(file))) == [("update", "007"), ("refuse", "12"), ("refuse", "13")]
    assert (seen(client, GRACE), seen(client, EILEEN)) == ((GRACE, "007", ["barred"]), (EILEEN, "12", []))


@pytest.mark.parametrize("dropped_first", [False, True])
def test_a_ref_that_passes_to_a_newcomer_without_a_photo_puts_no_name_on_the_old_face(client, roster, dropped_first):
    client.roster(roster(BOTH + "13,Faceless,,"))
    if dropped_first:
        client.roster(roster(f"12,{EILEEN},,\n13,Faceless,,"))
    passed_on = roster("007,New Comer,,\n12,Eileen Youngs,,\n13,Someone Else,,")
    report = client.roster(passed_on)
    assert actions(report) == [("refuse", "007"), ("update", "12"), ("update", "13")]
    assert report.changes[0].forcible and seen(client, GRACE)[0] == (None if dropped_first else GRACE)
    client.roster(passed_on, RosterOptions(force=True))
    assert seen(client, GRACE)[0] == "New Comer"


def test_someone_unlisted_is_not_named_and_is_kept_for_the_grace_period(client, roster):
    client.roster(roster(BOTH))
    grace = people.set_expiry(client.base, "007", "2999-01-01")
    only_eileen = roster(f"12,{EILEEN},,eileen.jpg")
    assert actions(client.roster(only_eileen, RosterOptions(grace_days=7))) == [("drop", "007")]
    assert (seen(client, GRACE), seen(client, EILEEN)[0]) == ((None, None, []), EILEEN)
    due = client.base.ask("ZSCORE", keys.EXPIRING, grace.person_id)
    assert due == seconds(client.base.find("007").expires) == pytest.approx(time.time() + 7 * DAY, abs=600)
    assert client.roster(only_eileen).changes == []

    (change,) = client.roster(roster(BOTH)).changes
    assert (change.details, client.base.find("007"), seen(client, GRACE)[0]) == (("listed again",), grace, GRACE)


def test_a_new_badge_moves_the_face_and_a_passed_date_drops_a_person(client, roster):
    client.roster(roster(BOTH))
    assert actions(client.roster(roster(BOTH.replace("007", "900")))) == [("add", "900"), ("drop", "007")]
    assert seen(client, GRACE)[1] == "900"
    dated = roster(f"900,{GRACE},2001-01-01\n12,{EILEEN},\n13,Gone,2001-01-01", "ref,name,expires")
    assert actions(client.roster(dated)) == [("drop", "900")]


@pytest.mark.parametrize(
    ("row", "said"),
    [
        (f"7,{GRACE},navy,grace.jpg", "keeps zeros"),
        (f",{GRACE},navy,grace.jpg", "ref is empty"),
        ("007,Someone New,navy,nowhere.jpg", "no such file"),
        ("007,Someone New,navy,staff.csv", "not a photo"),
    ],
)
def test_the_person_of_a_bad_row_stays_as_they_are(client, roster, row, said):
    client.roster(roster(BOTH))
    before = client.base.find("007")
    refused, other = client.roster(roster(f"{row}\n12,{EILEEN},pilots,eileen.jpg")).changes
    assert (refused.action, refused.row, other.action) == ("refuse", 2, "update") and said in refused.details[0]
    assert client.base.find("007") == before


def test_a_ref_that_passes_to_another_face_is_refused_whole(client, roster):
    client.roster(roster(f"007,{GRACE},,grace.jpg"))
    reused = roster(f"007,{EILEEN},,eileen.jpg\n8,Twin,,grace2.jpg")
    assert [(change.action, change.forcible) for change in client.roster(reused).changes] == [("refuse", True)] * 2
    assert (seen(client, GRACE)[0], seen(client, EILEEN)[0]) == (GRACE, None)
    shared = roster(f"007,{GRACE},,grace.jpg\n8,A,,eileen.jpg\n9,B,,eileen.jpg")
    assert actions(client.roster(shared)) == [("refuse", "8"), ("refuse", "9")]


def test_people_from_elsewhere_are_touched_only_when_adopted(client, roster):
    client.enroll("Hopper_Grace", portrait(GRACE))
    client.base.add_person("Visitor")
    people.update(client.base, "Visitor", ref="12")
    client.roster(roster("500,Contractor", "ref,name"), RosterOptions(list_name="contractors"))
    before = client.people()
    assert actions(client.roster(roster(BOTH))) == [("refuse", "007"), ("refuse", "12")]
    assert client.people() == before
    assert actions(client.roster(roster(BOTH), RosterOptions(adopt=True))) == [("update", "007"), ("update", "12")]
    assert [person.name for person in client.people() if not person.unlisted] == ["Contractor", EILEEN, GRACE]


def test_an_archive_carries_what_the_next_run_needs(client, roster, tmp_path):
    client.roster(roster(BOTH))
    client.roster(only_grace := roster(f"007,{GRACE},navy,grace.jpg"))
    export_archive(client.base, archive := io.BytesIO())
    with facecase.Client(tmp_path / "other") as other:
        assert import_archive(other.base, archive).refused == []
        assert (other.people(), other.roster(only_grace).changes) == (client.people(), [])


def test_the_command_asks_before_dropping_many(cli, roster):
    def rows(count):
        return roster("".join(f"{ref},Zoë {ref}\n" for ref in range(count)) + ",No Ref\n", "Badge,Who")

    mapped = "--column", "ref=badge", "--column", "name=Who"
    done = cli("roster", rows(20), *mapped, code=1)
    assert done.stdout.endswith("Added 20, updated 0, dropped 0; 0 unchanged, 1 refused.\n")
    assert "row 22 (No Ref): the ref is empty" in done.stderr
    assert "drop 10 of the roster's 20 people, so nothing" in cli("roster", rows(10), *mapped, code=1).stderr
    lines = map(json.loads, cli("roster", rows(10), *mapped, "--yes", "--json", code=1).stdout.splitlines())
    assert [line["action"] for line in lines] == ["refuse"] + ["drop"] * 10
