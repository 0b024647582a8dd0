"""A base and an archive written in format 1, which every later release must read. Never write them again.

They hold drawn faces: seeds 1 and 2 are Zoë, 3 is 김민준, 4 a namesake, 5 a stranger, 6 "not Zoë", 7 a visitor in the
queue, whom a waiting review names, and 8 someone forgotten.
"""

import shutil
from pathlib import Path

import pytest
from msgspec.structs import replace

from facecase import methods
from facecase.archive.transfer import import_archive
from facecase.cases.base import open_base
from facecase.cases.changes import audit
from facecase.cases.recogniser import Recogniser
from facecase.privacy.forgetting import forget
from facecase.reviews import records as reviews
from facecase.reviews.reviewer import Reviewer
from facecase.store import keys
from facecase.visits import records as visits
from facecase.visits import replay
from facecase.visits.queue import review_queue
from tests.support.drawn import drawn_face
from tests.support.servers import files_holding

KEPT = Path(__file__).with_name("format_1")
ZOE = "Zoë O'Neil"


@pytest.fixture
def settings(settings):
    return replace(settings, method="lbp")


def check_people(base, settings):
    people = base.people()
    assert [person.name for person in people] == [ZOE, "김민준", "김민준"]
    assert (people[0].consent, people[0].expires) == ("signed", "2999-01-01T00:00:00.000Z")
    assert [(case.by, case.origin) for case in base.cases(people[0].person_id)] == [
        ("ada", "drawing 1"),
        ("ada", "drawing 2"),
    ]
    assert [(veto.kind, veto.person_id) for veto in base.vetoes()] == [("stranger", None), ("not", people[0].person_id)]
    recogniser = Recogniser(base, settings, methods.load(settings))
    recogniser.refresh()
    for seed, origin in ((seed, f"drawing {seed}") for seed in (1, 2, 3, 4)):
        assert (
            base.case(recogniser.search(recogniser.describer.describe(drawn_face(seed))).hits[0].case).origin == origin
        )
    assert not base.skipped
    return recogniser


def test_the_kept_archive_imports(base, settings):
    assert import_archive(base, KEPT / "archive.zip").refused == []
    check_people(base, settings)


@pytest.mark.parametrize("server", ["on the PATH", "bundled"])
def test_the_kept_base_opens_and_every_part_works(settings, monkeypatch, server):
    shutil.copytree(KEPT / "redis", settings.data_folder / "redis")
    if server == "bundled":
        monkeypatch.setenv("PATH", "")
    with open_base(settings) as base:
        reviewer = Reviewer(base, settings, check_people(base, settings))
        zoe = base.find(ZOE.upper())
        assert len(replay.events_after(base, "0")[1]) == 5
        assert [visit.event.person for visit in visits.visits(base, person_id=zoe.person_id, camera="door")] == ["Zoe"]
        assert [change.action for _, change in reversed(audit(base))][-4:] == ["stranger", "not", "forget", "export"]
        (group,) = review_queue(base)
        assert reviewer.apply_waiting() == 1
        assert visits.find_visit(base, group.group_id).person.name == "Visitor"
        first = base.entries(keys.RESULTS)[0][1][b"review"].decode()
        assert reviewer.review(reviews.Review(verdict="undo", review=first)).status == "applied"
        assert [veto.kind for veto in base.vetoes()] == ["not"]
        assert len(forget(base, settings, zoe.person_id).not_erased) == 1
        assert not files_holding(settings.data_folder, b"Neil", b"Zoe")
        assert not base.skipped
