import dataclasses
import threading

import pytest
from msgspec.structs import replace

from facecase.archive.transfer import export_archive
from facecase.cases import people
from facecase.cases.base import NewCase, open_base
from facecase.cases.changes import audit
from facecase.cases.counts import counts
from facecase.cases.crops import Crop
from facecase.errors import Unavailable
from facecase.methods.examiner import Examiner
from facecase.pipeline.match.maintenance import Maintenance
from facecase.privacy.forgetting import forget
from facecase.reviews import records as reviews
from facecase.reviews.records import Review
from facecase.store import keys
from facecase.store.streams import Rebuilder
from facecase.visits import records as visits
from facecase.visits import replay
from facecase.visits.grouping import Grouper
from tests.support.servers import files_holding
from tests.support.site import EILEEN, GRACE, Looks, Site
from tests.support.waiting import eventually


def traces(looks):
    """Bytes of every name, picture and description of Grace that the tests store."""
    sights = [looks.of(GRACE, look) for look in ("plain", "masked", "mirrored")]
    pictures = [Crop.of(face).jpeg for face, _ in sights] + [looks.jpeg(GRACE)]
    blobs = pictures + [description.data for _, description in sights]
    return [b"Hopper", b"hopper", b"Amazing", b"amazing", *(blob[len(blob) // 2 :][:48] for blob in blobs)]


def leave_traces(site, tmp_path):
    """Puts Grace wherever a name or a face can get. Returns an event of Eileen's that has Grace as a candidate."""
    base = site.base
    site.visit(GRACE, "masked")
    site.review(verdict="stranger", event=site.visit(GRACE, "mirrored").id)
    site.enrol(EILEEN, origin="photos/Grace_Hopper/with a friend.jpg")
    site.enrol(GRACE, name="Amazing Grace", origin="photos/Amazing Grace/1.jpg")
    site.visit(GRACE)
    site.enrol(GRACE, "masked", name="G Hopper")
    site.visit(GRACE, "masked")
    people.merge(base, "Amazing Grace", "G Hopper")
    people.rename(base, "G Hopper", GRACE)
    people.set_consent(base, GRACE, "signed by Ms Hopper")
    assert GRACE in site.review(person=EILEEN, event=site.visit(GRACE).id).reason
    site.review(event=site.visit(GRACE, "mirrored").id)
    site.review(verdict="not", person=EILEEN, event=site.visit(GRACE).id)
    site.review(event=site.visit(EILEEN, "masked").id, reviewer=GRACE)
    export_archive(base, tmp_path / "Grace Hopper.zip", GRACE)
    base.client.xgroup_create(keys.EVENTS, "theirs", "0")
    base.client.xreadgroup("theirs", "reader", {keys.EVENTS: ">"})
    bystander = site.visit(EILEEN)
    assert GRACE in [candidate.person for candidate in bystander.candidates]
    for name in (GRACE.upper(), "Amazing Grace"):
        reviews.submit(base, Review(person=name, image=site.looks.jpeg(GRACE), reviewer="Hopper"))
    reviews.submit(base, Review(verdict="discard", event=bystander.id))
    return bystander


@pytest.mark.parametrize("server", ["embedded", "bundled", "own"])
def test_nothing_of_a_forgotten_person_stays_on_disk(settings, looks, own_server, tmp_path, monkeypatch, server):
    folder = settings.data_folder
    if server == "own":  # its files are snapshots, which keep the bytes of deleted stream entries
        own = own_server("--appendonly", "yes", "--rdbcompression", "no")
        folder, settings = own.folder, replace(settings, redis=own.url)
    if server == "bundled":
        monkeypatch.setenv("PATH", "")
    with open_base(settings) as base:
        site = Site(base, settings, looks)
        bystander = leave_traces(site, tmp_path)
        base.client.save()
        assert all(files_holding(folder, trace) for trace in traces(looks))
        grace = base.find(GRACE)

        (copy,) = forget(base, settings, grace.person_id, "officer").not_erased

        assert "Grace Hopper.zip" in copy
        assert not [trace for trace in traces(looks) if files_holding(folder, trace)]
        assert not site.decide(GRACE).person
        stored = [event for _, event in replay.events_after(base, "0")[1]]
        assert [(event.person, len(event.candidates)) for event in stored] == [(EILEEN, 1)] * 2
        assert [visit.event for visit in visits.visits(base)] == stored[::-1]
        assert not [key for key in base.client.scan_iter() if any(each.encode() in key for each in grace.ids)]
        assert len(base.client.keys(keys.event("*"))) == 2
        assert (counts(base).people, counts(base).cases, counts(base).vetoes, counts(base).crops) == (1, 2, 0, 2)
        assert [(c.by, grace.person_id in c.people) for _, c in audit(base) if c.action == "forget"] == [
            ("officer", True)
        ]
        assert base.client.xpending(keys.EVENTS, "theirs")["pending"] == 1
        ((_, unread),) = base.client.xreadgroup("theirs", "reader", {keys.EVENTS: ">"})
        assert [bystander.id.encode() in fields[b"json"] for _, fields in unread] == [True]
        assert site.reviewer.apply_waiting() == 1
        assert base.ask("XLEN", keys.RESULTS) == 8
    with open_base(settings) as base:
        assert [event for _, event in replay.events_after(base, "0")[1]] == stored


def test_an_archive_with_a_forgotten_name_in_its_path_is_still_listed_for_others(site, tmp_path):
    site.enrol(GRACE)
    site.enrol(EILEEN)
    export_archive(site.base, tmp_path / "Grace Hopper's backup.zip")
    forget(site.base, site.settings, GRACE)
    assert not files_holding(site.settings.data_folder, b"Hopper", b"hopper")
    (copy,) = forget(site.base, site.settings, EILEEN).not_erased
    assert "backup.zip" in copy


def test_work_in_flight_brings_nobody_back(site):
    grace = site.enrol(GRACE)
    site.enrol(EILEEN)
    in_view = site.visit(GRACE)
    in_flight = [site.event(GRACE), site.event(EILEEN)]
    forget(site.base, site.settings, GRACE)
    for each in in_flight:
        site.journal.append(*each)
    for track in (in_view.track, in_flight[0][0].track):
        assert site.visit(GRACE, "mirrored", track=track).status == "unknown"
    site.base.cache_descriptions("another", {grace.case_id: site.looks.of(GRACE)[1]})
    assert not files_holding(site.settings.data_folder, *traces(site.looks))
    assert [event.id for _, event in replay.events_after(site.base, "0")[1]] == [in_flight[1][0].id]


@pytest.mark.parametrize("step", ["_Scrub._amend_cases", "rewrite_files"])
@pytest.mark.parametrize("finisher", ["maintenance", "command"])
def test_an_erasure_that_is_cut_short_is_finished(site, cli, monkeypatch, caplog, tmp_path, step, finisher):
    def fail(*_):
        raise Unavailable("gone")

    site.enrol(GRACE)
    site.visit(GRACE)
    export_archive(site.base, tmp_path / "hers.zip", GRACE)
    with monkeypatch.context() as patch, pytest.raises(Unavailable):
        patch.setattr(f"facecase.privacy.scrubbing.{step}", fail)
        forget(site.base, site.settings, GRACE)
    assert site.decide(GRACE).candidates == []
    assert files_holding(site.settings.data_folder, b"Hopper")
    if finisher == "maintenance":
        site.base.client.set(keys.REWRITTEN, 1)
        Maintenance(site.base, site.settings, site.recogniser).tidy(0)
        said = caplog.text
    else:
        said = cli("forget", GRACE, "--yes").stdout
        assert "Finished an erasure" in said
    assert "hers.zip" in said
    assert not files_holding(site.settings.data_folder, *traces(site.looks))


def test_rebuilding_a_stream_that_is_being_written_loses_and_repeats_nothing(base):
    written = [base.client.xadd("facecase:test", {"n": n}) for n in range(200)]
    stop = threading.Event()

    def write():
        while not stop.wait(0.002):
            written.append(base.client.xadd("facecase:test", {"n": len(written)}))

    def rebuild(unwanted):
        rebuilder = Rebuilder(base)
        with rebuilder.leased():
            rebuilder.rebuild("facecase:test", lambda _, page: [e for e in page if e[1][b"n"] != unwanted], page=20)

    threads = [threading.Thread(target=write), *(threading.Thread(target=rebuild, args=[n]) for n in (b"0", b"1"))]
    for thread in threads:
        thread.start()
    for thread in threads[1:]:
        thread.join()
    stop.set()
    threads[0].join()
    assert [entry for entry, _ in base.client.xrange("facecase:test")] == written[2:]


def test_replicas_are_listed(settings, looks, own_server):
    primary = own_server("--repl-diskless-sync-delay", 0)
    replica = own_server("--replicaof", "127.0.0.1", primary.port)
    eventually(lambda: replica.ask("INFO")["master_link_status"] == "up")
    with open_base(replace(settings, redis=primary.url)) as base:
        base.add_person("Ada")
        (left,) = forget(base, settings, "Ada").not_erased
    assert "replicas (1 connected)" in left


def test_the_command_asks_first_and_spares_namesakes(site, cli, tmp_path):
    grace = site.enrol(GRACE).person
    export_archive(site.base, tmp_path / "all.zip")
    cli("forget", GRACE, input="n\n", code=1)
    namesake = site.base.add_person(GRACE)
    assert "2 people are called" in cli("forget", GRACE, "--yes", code=1).stderr
    said = cli("forget", grace.person_id, input="y\n").stdout
    assert f"Not erased: the archive {tmp_path / 'all.zip'}" in said
    assert site.base.people() == [namesake]


def test_a_description_cached_in_the_midst_of_forgetting_goes_too(site, monkeypatch):
    grace, cases_about = site.enrol(GRACE), site.base.cases_about

    def interrupted(person_id):
        monkeypatch.undo()
        site.base.cache_descriptions("another", {grace.case_id: site.looks.of(GRACE)[1]})
        return cases_about(person_id)

    monkeypatch.setattr(site.base, "cases_about", interrupted)
    forget(site.base, site.settings, GRACE)
    assert not files_holding(site.settings.data_folder, *traces(site.looks))


@pytest.mark.parametrize("method", ["lbp", "eyestrip"])
def test_the_other_methods_group_learn_and_forget(base, settings, method):
    settings = replace(settings, method=method)
    site = Site(base, settings, Looks(Examiner(settings)))
    first, _, stranger = site.visit(GRACE), site.visit(GRACE), site.visit(EILEEN)
    Grouper(base, site.looks.method).work()
    assert counts(base).groups == 2
    assert site.review(person=GRACE, event=first.id).new_person
    assert (site.decide(GRACE).person, site.decide(EILEEN).person) == (GRACE, None)
    forget(base, settings, GRACE)
    assert [visit.event for visit in visits.visits(base)] == [stranger]


def test_someone_whose_last_case_was_removed_is_still_found_by_their_face(site):
    before = site.visit(GRACE, "mirrored")
    people.remove_case(site.base, site.enrol(GRACE).case_id)
    after, bystander = site.visit(GRACE), site.visit(EILEEN)
    assert (before.status, after.status) == ("unknown", "unknown")
    assert forget(site.base, site.settings, GRACE).other_visits == 2
    assert [visit.event for visit in visits.visits(site.base)] == [bystander]
    assert counts(site.base).waiting == 1
    assert not files_holding(site.settings.data_folder, *traces(site.looks))


def test_a_face_that_was_removed_from_the_wrong_person_goes_with_its_own(site):
    people.remove_case(site.base, site.enrol(GRACE, name="Ada").case_id)
    site.enrol(GRACE, "mirrored")
    forget(site.base, site.settings, GRACE)
    assert not files_holding(site.settings.data_folder, *traces(site.looks))


def test_visits_stored_without_a_sketch_or_by_another_model_are_found(site):
    for _ in range(2):
        site.visit(GRACE, "mirrored")
    event, look = site.event(GRACE, "masked")
    site.journal.append(event, dataclasses.replace(look, method_key="cells-of-an-earlier-release"))
    bystander = site.visit(EILEEN)
    site.base.client.delete(keys.SKETCH_VERSIONS, *site.base.client.keys(keys.sketches("*")))
    site.base.add_case(NewCase(GRACE, site.looks.of(GRACE)[0]))
    assert forget(site.base, site.settings, GRACE).other_visits == 3
    assert [visit.event for visit in visits.visits(site.base)] == [bystander]
    assert not files_holding(site.settings.data_folder, *traces(site.looks))


def test_a_visit_under_another_name_is_listed_and_erased_only_when_chosen(site, cli):
    site.enrol(GRACE, "mirrored", name="Her Twin")
    twin = site.visit(GRACE, "mirrored")
    site.enrol(GRACE)
    assert twin.person == "Her Twin"
    said = cli("forget", GRACE, "--yes").stdout
    assert "Erased 1 case, 0 named visits, 0 other visits" in said
    assert twin.id in said
    assert counts(site.base).events == 1
    assert "Erased 1 visit" in cli("forget", "--visit", twin.id, "--yes").stdout
    assert (counts(site.base).events, counts(site.base).people) == (0, 1)


def test_a_waiting_review_that_names_their_ref_goes_too(site):
    people.update(site.base, site.enrol(GRACE).person.person_id, ref="007")
    reviews.submit(site.base, Review(person="007", image=site.looks.jpeg(GRACE)))
    forget(site.base, site.settings, GRACE)
    assert not files_holding(site.settings.data_folder, *traces(site.looks))


def test_a_roster_that_would_bring_them_back_is_listed(base, settings):
    ada = base.add_person("Ada")
    base.edit("roster", None, lambda edit: edit.put_person(replace(ada, roster="staff"), ada))
    (copy,) = forget(base, settings, "Ada").not_erased
    assert "take their row out" in copy
