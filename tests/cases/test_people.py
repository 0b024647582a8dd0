import json
import threading
import time
import unicodedata

import pytest

from facecase.cases import people
from facecase.cases.changes import audit, changes_after
from facecase.cases.counts import counts
from facecase.errors import Refused
from facecase.names import has_words, search_words
from facecase.store import keys
from facecase.visits import records as visits
from facecase.visits.replay import without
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


@pytest.mark.parametrize(
    ("search", "found"),
    [
        ("zoe", "Zoë O'Neil"),
        ("oneil", "Zoë O'Neil"),
        ("Coutts, Russell", "Russell Coutts"),
        ("Álvaro Silva", "Alvaro_Silva_Calderon"),
        ("bjorn", "Bjørn"),
        ("민준", "김민준"),
        ("007", "Bjørn"),
        ("night", "Bjørn"),
    ],
)
def test_search_ignores_accents_and_the_order_of_words(search, found):
    people = [
        "Zoë O'Neil",
        "Russell Coutts",
        "Russell Crowe",
        "Alvaro_Silva_Calderon",
        "Bjørn 007 Night shift",
        "김민준",
    ]
    (hit,) = [text for text in people if has_words(text, search_words(search))]
    assert hit.startswith(found)


def test_a_ref_serves_as_a_name_and_belongs_to_one_person(base):
    ada, bob = base.add_person("Ada"), base.add_person("Bob")
    ada = people.update(base, "Ada", ref="e007", groups=["Staff", "night, STAFF", " "])
    assert (base.find("E007"), ada.groups) == (ada, ("night", "Staff"))
    assert base.add_case(drawn_case("e007", 1)).person == ada
    assert base.people("007") == base.people("ada staff") == base.people(group="staff") == [ada]
    with pytest.raises(Refused, match="Ada has the ref e007"):
        people.update(base, "Bob", name="Robert", consent="signed", ref="E007")
    with pytest.raises(Refused, match="has passed"):
        people.update(base, "Bob", name="Robert", expires="2001-01-01")
    assert base.find("Bob") == bob
    people.update(base, "Ada", ref="bob")
    assert base.lookup("e007") is None
    with pytest.raises(Refused, match="2 people have the name or ref"):
        base.find("Bob")


def test_a_merge_keeps_the_earlier_expiry_both_notes_the_ref_and_all_groups(base):
    for name in ("A", "B", "C"):
        base.add_person(name)
    first = people.update(base, "A", ref="1", groups=["barred"], consent="a" * 1000, expires="2998-01-01")
    people.update(base, "B", groups=["staff"], consent="form 7", expires="2999-01-01")
    people.update(base, "C", ref="2")
    merged = people.merge(base, "A", "B")
    assert (merged.expires, merged.consent) == (first.expires, "form 7; " + "a" * 1000)
    assert (base.find("1"), merged.groups) == (merged, ("barred", "staff"))
    assert base.ask("ZRANGE", keys.EXPIRING, 0, -1) == [merged.person_id.encode()]
    assert people.update(base, "B", name="D", consent=merged.consent).consent == merged.consent
    with pytest.raises(Refused, match="different refs"):
        people.merge(base, "C", "D")


def test_events_carry_ref_and_groups_until_their_person_is_taken_out(site):
    person = site.enrol(GRACE).person
    people.update(site.base, GRACE, ref="007", groups=["navy"])
    event = site.visit(GRACE)
    assert (event.ref, event.groups) == ("007", ["navy"])
    assert (site.decide(EILEEN).ref, site.decide(EILEEN).groups) == (None, [])
    scrubbed = without(event, {person.person_id})
    assert (scrubbed.ref, scrubbed.groups) == (None, [])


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
