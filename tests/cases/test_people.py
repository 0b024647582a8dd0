import json
import threading
import time
import unicodedata

import pytest

from facecase.cases import people
from facecase.cases.changes import audit, changes_after
from facecase.cases.counts import counts
from facecase.errors import Refused
from facecase.store import keys
from facecase.visits import records as visits
from tests.support.drawn import drawn_case
from tests.support.site import EILEEN, GRACE


def test_spellings_are_one_person_and_a_photo_counts_once(base):
    spellings = ["Zoë O'Neil", unicodedata.normalize("NFD", "ZOË O'NEIL"), "\n"]
    first, second, refused = base.add_cases(drawn_case(name, seed) for seed, name in enumerate(spellings))
    assert (first.new_person, second.new_person, second.person.name) == (True, False, "Zoë O'Neil")
    assert isinstance(refused, Refused)
    log = audit(base)
    again = base.add_case(drawn_case("zoë o'neil", 0))
    assert (again.new_case, again.case_id) == (False, first.case_id)
    assert audit(base) == log


def test_writers_at_once_make_each_person_once(base):
    def write():
        for seed in range(15):
            base.add_case(drawn_case(f"person {seed % 5}", seed))

    writers = [threading.Thread(target=write) for _ in range(4)]
    for writer in writers:
        writer.start()
    for writer in writers:
        writer.join()
    assert base.case_counts(base.people()) == [3] * 5
    changes = changes_after(base, "0")[1]
    assert [change.after for change in changes] == ["", *(change.change_id for change in changes[:-1])]


def test_namesakes_are_told_apart_by_id(base):
    first, second = base.add_case(drawn_case("Ada", 1)).person, base.add_person("Ada")
    with pytest.raises(Refused, match=f"2 people are called Ada.*{second.person_id}"):
        base.add_case(drawn_case("ada", 2))
    assert base.add_case(drawn_case(second.person_id, 2)).person == second
    assert base.case_counts([first, second]) == [1, 1]
    with pytest.raises(Refused, match="nobody has that id"):
        base.add_case(drawn_case("0" * 32, 3))


def test_people_are_paged_and_searched(base):
    base.add_cases(drawn_case(name, 1) for name in ["bob", "Ada", "a*[b]", "Émile Adams", "Al"])
    assert [person.name for person in base.people(offset=1, limit=2)] == ["Ada", "Al"]
    assert [person.name for person in base.people("ADA")] == ["Ada", "Émile Adams"]
    assert [person.name for person in base.people("*[")] == ["a*[b]"]
    assert base.people(base.find("Ada").person_id[:12]) == base.people(limit=0) == []


def test_matchers_follow_renames_merges_and_removals(site):
    base, grace = site.base, site.enrol(GRACE)
    double = site.enrol(GRACE, name="G. Hopper")
    mirrored = site.enrol(GRACE, "mirrored", name="G. Hopper")
    assert (site.decide(GRACE).status, site.decide(GRACE).person) == ("unclear", None)
    event = site.visit(GRACE, status="known", person="G. Hopper", person_id=double.person.person_id)

    people.merge(base, "G. Hopper", GRACE)
    people.rename(base, GRACE, "Admiral Hopper")
    assert site.decide(GRACE).person == "Admiral Hopper"
    assert [case.case_id for case in base.cases(grace.person.person_id)] == [grace.case_id, mirrored.case_id]
    (visit,) = visits.visits(base, person_id=grace.person.person_id)
    assert (visit.event.id, visit.person.name) == (event.id, "Admiral Hopper")

    people.remove_case(base, grace.case_id)
    people.remove_case(base, mirrored.case_id)
    assert site.decide(GRACE).candidates == []
    assert not base.ask("EXISTS", keys.CROPS, keys.descriptions(site.looks.method.key))
    assert (counts(base).people, counts(base).cases) == (1, 0)


def test_an_expired_person_is_not_named_even_before_they_are_erased(site, monkeypatch):
    site.enrol(EILEEN)
    for date in ("2001-01-01", "soon", "9999-12-31"):
        with pytest.raises(Refused):
            people.set_expiry(site.base, EILEEN, date)
    people.set_expiry(site.base, EILEEN, time.strftime("%Y-%m-%d", time.localtime(time.time() + 3600)))
    assert site.decide(EILEEN).person == EILEEN
    monkeypatch.setattr("facecase.cases.recogniser.now", lambda: "2999-01-01T00:00:00.000Z")
    assert site.decide(EILEEN).candidates == []


def test_the_commands(base, cli, settings):
    def listed(*arguments):
        return [json.loads(line) for line in cli(*arguments, "--json").stdout.splitlines()]

    base.add_cases([drawn_case("007", 1), drawn_case("list", 2)])
    assert "007" in cli("people").stdout
    cli("people", "--data", settings.data, "merge", "list", "007")
    cli("people", "rename", "007", "김민준")
    cli("people", "consent", "김민준", "signed\n3 May")
    cli("people", "expire", "김민준", "2999-01-01")
    cli("people", "remove-case", listed("people", "cases", "김민준")[0]["case_id"])
    (line,) = listed("people")
    assert (line["person"], line["cases"], line["consent"], line["expires"][:4]) == (
        "김민준",
        1,
        "signed 3 May",
        "2999",
    )
    assert "nobody has the name" in cli("people", "cases", "Bob", code=1).stderr
    log = listed("audit")
    assert [change["action"] for change in log] == ["enroll", "merge", "rename", "consent", "expiry", "remove-case"]
    assert all(change["by"] and line["person_id"] in change["people"] for change in log)
    assert "김민준" not in json.dumps(log, ensure_ascii=False)
