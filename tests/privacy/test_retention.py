import time

from facecase.archive.transfer import import_archive
from facecase.cases import people
from facecase.cases.counts import counts
from facecase.events import timestamp
from facecase.pipeline.match.maintenance import Maintenance
from facecase.privacy.clock import RetentionClock
from facecase.privacy.forgetting import forget
from facecase.privacy.retention import DAY, expire, retire_descriptions
from facecase.settings.retention import Backup, Retention
from facecase.store import keys
from facecase.visits import records as visits
from tests.support.servers import files_holding
from tests.support.site import EILEEN, GRACE


def tidy_later(maintenance, base, now):
    """As if the time had come by itself, and not by a leap."""
    base.client.delete(keys.CLOCK)
    maintenance.tidy(now)


def test_each_thing_goes_at_its_default_time_and_nothing_is_left_over(site):
    base, start = site.base, time.time()
    site.enrol(GRACE)
    lasting = set(base.client.keys())
    site.review(verdict="stranger", event=site.visit(EILEEN).id)
    waiting = site.visit(EILEEN, "masked")
    site.visit(GRACE, left=True, track=site.visit(GRACE).track)

    def after(days):
        expire(base, site.settings, start + days * DAY)
        now = counts(base)
        return now.crops, now.waiting, now.events, now.vetoes, base.ask("XLEN", keys.RESULTS)

    assert 71 * 3600 < base.ask("TTL", keys.kept_look(waiting.track)) <= 72 * 3600
    assert after(2.9) == (3, 1, 4, 1, 1)
    assert after(3.1) == after(29.9) == (0, 0, 4, 1, 1)
    assert "no longer kept" in site.review(person=EILEEN, event=waiting.id).reason
    assert after(30.1) == (0, 0, 0, 0, 0)
    left = {key.decode() for key in set(base.client.keys()) - lasting if base.client.ttl(key) < 0}
    assert left == {keys.EVENTS, keys.REVIEWS, keys.RESULTS, keys.CAMERAS, keys.INDEXED, keys.SKETCH_VERSIONS}
    after(366)
    assert base.ask("XLEN", keys.CHANGES) == 0
    assert site.decide(GRACE).person == GRACE


def test_descriptions_that_no_pipeline_uses_are_dropped(site):
    base, start, ours = site.base, time.time(), site.looks.method.key
    case = site.enrol(GRACE).case_id
    for key in ("retired", "another host's"):
        base.cache_descriptions(key, {case: site.looks.of(GRACE)[1]})

    def cached_after(days):
        tidy_later(Maintenance(base, site.settings, site.recogniser), base, start + days * DAY)
        assert len(base.client.keys(keys.descriptions("*"))) == base.ask("SCARD", keys.METHODS)
        return set(base.texts("SMEMBERS", keys.METHODS))

    assert cached_after(0) == cached_after(30) == {ours, "retired", "another host's"}
    retire_descriptions(base, "another host's", start + 30 * DAY)
    assert cached_after(31) == {ours, "another host's"}
    assert cached_after(400) == {ours}


def test_counts_are_bounded(site):
    events = [site.visit(GRACE) for _ in range(6)]
    limits = site.with_settings(retention=Retention(max_crops=2, max_events=4)).settings
    expire(site.base, limits, time.time())
    kept = {visit.event.id: visit.has_crop for visit in visits.visits(site.base)}
    assert kept == dict(zip([event.id for event in events[2:]], [False, False, True, True], strict=True))


def test_no_crop_hours_keeps_no_picture(site):
    site.with_settings(retention=Retention(crop_hours=0)).visit(GRACE)
    assert (counts(site.base).events, counts(site.base).waiting) == (1, 0)
    assert not files_holding(site.settings.data_folder, b"JFIF")


def test_expired_people_and_crops_leave_the_disk(site):
    site.visit(EILEEN)
    maintenance = Maintenance(site.base, site.settings, site.recogniser)
    tidy_later(maintenance, site.base, time.time() + 4 * DAY)
    assert not files_holding(site.settings.data_folder, b"JFIF")
    site.enrol(GRACE)
    people.set_expiry(site.base, GRACE, timestamp(time.time() + DAY))
    tidy_later(maintenance, site.base, time.time())
    assert site.base.people()
    tidy_later(maintenance, site.base, time.time() + 2 * DAY)
    assert not files_holding(site.settings.data_folder, b"Hopper", b"JFIF")


def test_backups_follow_their_schedule(site, tmp_path):
    folder, start = tmp_path / "backups", time.time()
    maintenance = Maintenance(
        site.base, site.with_settings(backup=Backup(str(folder), keep=2)).settings, site.recogniser
    )
    maintenance.tidy(start)
    (folder / "facecase-mine.zip").touch()
    site.enrol(GRACE)
    sizes = []
    for hours in (0, 23, 25, 50):
        maintenance.tidy(start + hours * 3600)
        sizes.append(len(list(folder.iterdir())))
    assert sizes == [2, 2, 3, 3]
    assert site.base.ask("HLEN", keys.EXPORTS) == 2
    assert import_archive(site.base, min(folder.iterdir())).refused == []


def test_a_failing_backup_is_told_once(site, tmp_path, caplog):
    (tmp_path / "file").touch()
    maintenance = Maintenance(
        site.base, site.with_settings(backup=Backup(str(tmp_path / "file"))).settings, site.recogniser
    )
    maintenance.tidy(time.time())
    maintenance.tidy(time.time())
    assert caplog.text.count("cannot keep backups") == 1


def test_a_not_veto_lasts_as_long_as_its_person(site):
    site.enrol(GRACE)
    site.review(verdict="not", event=site.visit(GRACE, "mirrored").id)
    expire(site.base, site.settings, time.time() + 3000 * DAY)
    assert site.decide(GRACE, "mirrored").person is None
    forget(site.base, site.settings, GRACE)
    assert counts(site.base).vetoes == 0


def test_a_last_face_goes_once_its_person_has_a_case_again(site):
    people.remove_case(site.base, site.enrol(GRACE).case_id)
    expire(site.base, site.settings, time.time())
    assert site.base.ask("HLEN", keys.LAST_FACES) == 1
    site.enrol(GRACE, "mirrored")
    expire(site.base, site.settings, time.time())
    assert site.base.ask("HLEN", keys.LAST_FACES) == 0


def test_a_clock_that_leaps_and_returns_erases_nothing_and_retention_goes_on(site, caplog):
    base, start = site.base, time.time()
    site.enrol(GRACE)
    people.set_expiry(base, GRACE, timestamp(start + 150 * DAY))
    site.review(verdict="stranger", event=site.visit(EILEEN).id)
    maintenance = Maintenance(base, site.settings, site.recogniser)
    maintenance.tidy(start)
    held = counts(base), base.ask("XLEN", keys.CHANGES)
    for seconds in (0, 10, 20):
        maintenance.tidy(start + 400 * DAY + seconds)
    assert (counts(base), base.ask("XLEN", keys.CHANGES)) == held
    assert caplog.text.count("in case the clock is wrong") == 1

    for stream in (keys.EVENTS, keys.RESULTS, keys.CHANGES):  # Redis wrote during the leap, and its ids never go back
        base.ask("XSETID", stream, round((start + 400 * DAY) * 1000))
    late = site.visit(EILEEN, "masked")
    site.review(verdict="stranger", event=late.id)
    base.ask("ZADD", keys.KEPT, start + 400 * DAY, late.track)
    maintenance.tidy(start + 30)
    tidy_later(maintenance, base, start + 4 * DAY)
    assert (counts(base).events, counts(base).crops) == (2, 0)
    tidy_later(maintenance, base, start + 31 * DAY)
    assert (counts(base).events, counts(base).people, base.ask("XLEN", keys.RESULTS)) == (0, 1, 0)


def test_a_new_time_is_believed_once_it_has_lasted(base):
    clock, start = RetentionClock(base), 1.8e9
    assert [clock.read(start + seconds) - start for seconds in (0, 10, 3000)] == [0, 10, 3000]
    back = start + 3 * DAY  # after a long weekend
    assert [clock.read(back + seconds) == back + seconds for seconds in range(0, 3001, 600)] == [False] * 5 + [True]
    later = back + 3000
    assert [clock.read(later + days * DAY) == later + days * DAY for days in (1, 2, 3, 4)] == [False] * 3 + [True]


def test_a_host_with_a_wrong_clock_is_never_believed_beside_a_right_one(base):
    right, wrong, start = RetentionClock(base), RetentionClock(base), 1.8e9
    for seconds in range(0, 3 * DAY, 3000):
        assert right.read(start + seconds) == start + seconds
        assert wrong.read(start + seconds + 400 * DAY) <= start + seconds


def test_a_second_leap_does_not_end_a_hold_and_1970_is_never_believed(base):
    clock, start = RetentionClock(base), 1.8e9
    clock.read(start)
    for days in range(5):
        clock.read(days * DAY)
        assert clock.is_held
    assert clock.read(start + 60) == start + 60
    clock.read(start + 3 * DAY)
    assert clock.read(start + 400 * DAY) < start + DAY
