import dataclasses

import pytest
from msgspec.structs import replace

from facecase import methods
from facecase.cases import people
from facecase.cases.base import NewCase
from facecase.cases.decision import decide
from facecase.cases.recogniser import Recogniser
from facecase.events import Occlusion
from facecase.methods import Hit, Retrieval
from facecase.methods.eyestrip.strip import strip_face
from facecase.store import keys
from tests.support.site import EILEEN, GRACE


@pytest.mark.parametrize(
    ("strengths", "reason", "status", "person"),
    [
        ({}, None, "unknown", None),
        ({"a": 3.7}, None, "unknown", None),
        ({"a": 4.9}, None, "unclear", None),
        ({"a": 5.0, "b": 3.9}, None, "known", "Ada"),
        ({"a": 9.0, "b": 8.5}, None, "unclear", None),
        ({"gone": 9.0, "b": 6.0}, None, "known", "Bob"),
        ({"a": 9.0}, "too hidden", "unclear", None),
    ],
)
def test_decisions(strengths, reason, status, person):
    hits = [Hit(owner, "case", strength) for owner, strength in strengths.items()]
    decision = decide(Retrieval(hits, Occlusion([[1]], 1.0, []), reason), {"a": "Ada", "b": "Bob"}, 5.0, "cells")
    assert (decision.status, decision.person, bool(decision.reason)) == (status, person, status == "unclear")
    assert [each.person_id for each in decision.candidates] == [owner for owner in strengths if owner != "gone"]


def test_a_change_costs_the_same_commands_however_large_the_base(site):
    def commands_for_a_change(name):
        site.recogniser.refresh()
        site.enrol(GRACE, name=name)
        site.base.client.config_resetstat()
        assert site.recogniser.refresh(1)
        return {name: stats["calls"] for name, stats in site.base.client.info("commandstats").items()}

    few = commands_for_a_change("first")
    for number in range(30):
        site.enrol(EILEEN, name=f"person {number}")
    assert commands_for_a_change("last") == few
    assert "cmdstat_hscan" not in few
    assert not site.recogniser.refresh(0.01)


@pytest.mark.parametrize("kept", [0, 1])
def test_missed_changes_are_noticed(site, kept):
    grace = site.enrol(GRACE)
    assert site.decide(GRACE).person == GRACE
    people.remove_case(site.base, grace.case_id)
    site.enrol(EILEEN)
    site.base.client.xtrim(keys.CHANGES, kept, approximate=False)
    assert (site.decide(GRACE).person, site.decide(EILEEN).person) == (None, EILEEN)


def test_an_emptied_server_is_noticed(site):
    site.enrol(GRACE)
    assert site.decide(GRACE).person == GRACE
    site.base.client.flushall()
    assert site.decide(GRACE).candidates == []


def test_a_new_model_needs_no_enrolment_and_describes_once(site):
    site.enrol(GRACE)
    changed = dataclasses.replace(site.looks.method, key="next")
    for method in (changed, dataclasses.replace(changed, describer=None)):
        recogniser = Recogniser(site.base, site.settings, method)
        recogniser.refresh()
        assert recogniser.decide(recogniser.search(site.looks.of(GRACE, "masked")[1])).person == GRACE


@pytest.mark.parametrize(("method", "found"), [("cells", 0), ("lbp", 0), ("eyestrip", 1)])
def test_only_eyestrip_holds_eye_strips(base, settings, looks, caplog, method, found):
    face = looks.of(GRACE)[0]
    base.add_cases([NewCase(GRACE, strip_face(face.image[top : top + 40])) for top in (40, 44)])
    settings = replace(settings, method=method)
    recogniser = Recogniser(base, settings, methods.load(settings))
    recogniser.refresh()
    assert len(recogniser.search(recogniser.describer.describe(face)).hits) == found
    assert caplog.text.count("eye strips") == 1 - found


def test_damaged_records_are_counted_and_skipped(site):
    grace, client = site.enrol(GRACE), site.base.client
    client.hset(keys.descriptions(site.looks.method.key), grace.case_id, b"short")
    client.hset(keys.CASES, "x", b"[" * 100_000)
    client.hset(keys.PEOPLE, "y", b"\xff")
    assert site.decide(GRACE).person == GRACE
    client.xadd(keys.CHANGES, {"not": "a change"})
    assert not site.recogniser.refresh(0.01)
    site.enrol(EILEEN)
    assert site.decide(EILEEN).person == EILEEN
    assert set(site.base.skipped) == {"description", "case", "person", "change"}
