import asyncio
import json
import signal
import subprocess
import sys
import threading
from datetime import UTC, datetime, timedelta

import cv2
import pytest
import zmq

import facecase
from facecase import events
from facecase.enrolling.enrolment import enroll
from facecase.methods.examiner import Examiner
from facecase.privacy.forgetting import forget
from facecase.synthetic.portraits import NAMES, portrait
from tests.support.photos import scene
from tests.support.servers import files_holding
from tests.support.waiting import eventually, free_port

EILEEN, GRACE = NAMES


@pytest.fixture
def client(settings):
    with facecase.Client(settings.data, events=f"tcp://127.0.0.1:{free_port()}") as client:
        yield client


@pytest.fixture
def publisher(client):
    with zmq.Context() as context, context.socket(zmq.XPUB) as socket:
        socket.linger, socket.rcvtimeo = 0, 60_000
        socket.bind(client.settings.events)
        yield socket


def event(seq):
    return events.CameraEvent(id=f"e{seq}", seq=seq, time="2027-01-02T09:30:12.480Z", camera="door", up=True)


def store(client, *numbers):
    for seq in numbers:
        client.base.ask("XADD", "facecase:events", "*", "json", events.encode(event(seq)))


def publish(socket, *numbers):
    for seq in numbers:
        socket.send_multipart([events.topic(event(seq)), events.encode(event(seq))])


def test_it_enrols_identifies_and_sees_changes_made_elsewhere(client, settings):
    jpeg = cv2.imencode(".jpg", portrait(GRACE))[1].tobytes()
    assert [face.status for face in client.identify(jpeg)] == ["unknown"]
    with facecase.Client(settings.data) as other:
        enrolled = other.enroll(GRACE, portrait(GRACE))
    assert [(face.person, face.person_id) for face in client.identify(jpeg)] == [(GRACE, enrolled.person_id)]
    assert [person.name for person in client.people()] == [GRACE]
    with pytest.raises(facecase.Refused, match="not a photo"):
        client.enroll(EILEEN, b"text")
    stranger, refused = client.identify_all([portrait(EILEEN), b""])
    assert stranger[0].status == "unknown" and isinstance(refused, facecase.Refused)


def test_one_person_is_not_two_faces_of_a_photo(client):
    client.enroll(GRACE, portrait(GRACE))
    photo = scene((1000, 400), [(GRACE, 1, 0, 0), (GRACE, 1.2, 300, 0), (EILEEN, 0.9, 700, 0)])
    photo[:, 300:700] = photo[:, 300:700][:, ::-1].copy()
    mirrored, same, other = client.identify(photo)
    assert [(face.status, face.person) for face in (mirrored, same, other)] == [
        ("unclear", None),
        ("known", GRACE),
        ("unknown", None),
    ]
    assert client.identify(photo[:, 300:700])[0].person == mirrored.candidates[0].person == GRACE


@pytest.mark.parametrize("grace", ["enrolled before", "new in this run", "has a namesake"])
def test_an_enrolment_under_way_brings_nobody_back(client, monkeypatch, grace):
    monkeypatch.setattr("facecase.enrolling.enrolment._BATCH", 1)
    if grace != "new in this run":
        client.enroll(GRACE, portrait(GRACE))
    photos = [(name, portrait(name)) for name in [GRACE if grace == "new in this run" else EILEEN]]
    photos += [(GRACE.upper(), portrait(GRACE)[:, ::-1]), (EILEEN, portrait(EILEEN))]
    namesakes = [client.base.add_person(GRACE)] if grace == "has a namesake" else []
    results = enroll(client.base, Examiner(client.settings), photos)
    next(results)
    (person,) = set(client.base.named(GRACE)) - set(namesakes)
    forget(client.base, client.settings, person.person_id)
    refused, stored = results
    assert ("2 people are called" if namesakes else "has been forgotten") in str(refused)
    assert stored.person == EILEEN
    assert client.base.named(GRACE) == namesakes and not any(client.base.case_counts(namesakes))


def test_it_reviews_while_nothing_runs(client):
    jpeg = cv2.imencode(".jpg", portrait(GRACE))[1].tobytes()
    applied = client.review(facecase.Review(person=GRACE, image=jpeg))
    assert applied.status == "applied" and client.identify(jpeg)[0].person == GRACE
    assert client.review(facecase.Review(person=EILEEN, image=jpeg)).status == "refused"
    assert client.review(facecase.Review(verdict="undo", review=applied.review)).status == "applied"
    assert client.identify(jpeg)[0].person is None
    assert not files_holding(client.settings.data_folder, GRACE.encode())


def test_each_event_comes_once_and_in_order_however_it_travelled(client, publisher):
    store(client, 1)
    stream = client.events(timeout=30)
    store(client, 2)
    assert next(stream).seq == 2
    publisher.recv()
    publish(publisher, 2, 3)
    assert next(stream).seq == 3  # not stored yet
    store(client, 3, 4, 5)
    publisher.send_multipart([b"junk", b"{"])
    publish(publisher, 6)
    assert [next(stream).seq for _ in range(3)] == [4, 5, 6]
    store(client, 6, 7)  # no later event shows that 7 is missing
    assert next(stream).seq == 7
    publish(publisher, 9)  # 8 never comes
    assert next(stream).seq == 9
    stream.close()


def test_live_events_go_on_while_the_stream_cannot_be_read(client, publisher, caplog):
    stream = client.events(timeout=30)
    store(client, 1)
    assert next(stream).seq == 1
    publisher.recv()
    client.base.ask("SET", "facecase:events", "not a stream")
    publish(publisher, 3)
    assert next(stream).seq == 3 and "live events go on" in caplog.text
    client.base.ask("DEL", "facecase:events")
    store(client, 2, 3, 4)
    assert [next(stream).seq for _ in range(2)] == [2, 4]
    stream.close()


def test_a_quiet_stream_ends_at_its_timeout(client):
    store(client, 1, 2)
    assert [each.seq for each in client.events("0", timeout=0.1)] == [1, 2]


def test_the_command_replays_and_follows(cli, client, publisher):
    store(client, *range(1, 1201))
    replayed = cli("events", "--since", "0", "--json").stdout.splitlines()
    assert [json.loads(line)["seq"] for line in replayed] == list(range(1, 1201))
    assert "no stored event" in cli("events", "--since", "nothing", code=1).stderr
    last = client.base.last_entry("facecase:events")
    options = ["--since", last, "--follow", "--data", client.settings.data, "--events", client.settings.events]
    with subprocess.Popen([sys.executable, "-m", "facecase_services", "events", *options], stdout=-1) as child:
        try:
            publisher.recv()
            publish(publisher, 1201)
            assert child.stdout.readline().endswith(b"door  camera up\n")
        finally:
            child.send_signal(signal.SIGTERM)
    assert child.returncode == 0


def test_events_come_to_async_for_and_a_cancelled_wait_loses_none(client):
    async def read():
        stream = client.events(timeout=30)
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(anext(stream), 0.05)
        store(client, 1, 2)
        async for each in stream:
            yield each.seq
            if each.seq == 2:
                client.close()

    async def collect():
        return [seq async for seq in read()]

    assert asyncio.run(collect()) == [1, 2]


def test_closing_the_client_ends_a_waiting_reader(client, caplog):
    stream, heard = client.events(), []
    reader = threading.Thread(target=lambda: heard.extend(stream), daemon=True)
    reader.start()
    store(client, 1)
    eventually(lambda: heard)
    client.close()
    reader.join(60)
    assert (reader.is_alive(), len(heard), caplog.text) == (False, 1, "")


def test_events_can_start_from_a_datetime(client):
    store(client, 1)
    now = datetime.now(UTC)
    for hours, expected in ((-1, [1]), (1, [])):
        assert [each.seq for each in client.events(now + timedelta(hours=hours), follow=False)] == expected
