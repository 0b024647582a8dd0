"""The far side of `photo_worker`. It ends when its connection does."""

import contextlib
import io
import os
from multiprocessing.connection import Connection
from multiprocessing.reduction import recv_handle
from typing import IO

import msgspec

from facecase.cases.crops import Crop
from facecase.client import Client
from facecase.enrolling.enrolled import Enrolled
from facecase.enrolling.packed import packed_files
from facecase.enrolling.roster.files import uploaded
from facecase.errors import ConfigError, Doubtful, FacecaseError, Refused, Unavailable
from facecase.vision.finding import Ambiguous, from_the_left
from facecase.vision.photos import read_photo
from facecase_services.context import Context
from facecase_services.web.photo_worker import (
    ApplyRoster,
    Disclose,
    Enrol,
    Erase,
    Forget,
    Identify,
    Job,
    PhotoResult,
    Reconsider,
    Reply,
    Search,
)


def _do(client: Client, job: Job, file: IO[bytes] | None) -> Reply:
    try:
        if isinstance(job, Forget):
            return Reply(msgspec.json.encode(client.forget(job.person_id, by=job.by)))
        if isinstance(job, Erase):
            return Reply(msgspec.json.encode(client.erase(job.selection, by=job.by)))
        if isinstance(job, Disclose):
            client.disclose(job.selection, written := io.BytesIO(), by=job.by)
            return Reply(written.getvalue())
        if isinstance(job, Search):
            return _search(client, job)
        if isinstance(job, ApplyRoster):
            assert file
            return Reply(msgspec.json.encode(client.roster(uploaded(file, job.name), job.options, by=job.by)))
        if isinstance(job, Reconsider):
            return Reply(msgspec.json.encode(client.hindsight(job.track)))
        if isinstance(job, Identify):
            return Reply(msgspec.json.encode(client.identify(job.photo)))
        return _enrol_all(client, job, file) if file else _enrol(client, job, job.photo or b"")
    except Refused as refusal:
        return Reply(refused=str(refusal), forcible=isinstance(refusal, Doubtful))


def _enrol(client: Client, job: Enrol, photo: bytes) -> Reply:
    (result,) = client.enroll_each([(job.person, photo)], face=job.face, force=job.force, new=job.new, by=job.by)
    if not isinstance(result, Refused):
        return Reply(msgspec.json.encode(result))
    if not isinstance(result, Ambiguous):
        raise result
    return _several_faces(client, photo, result)


def _search(client: Client, job: Search) -> Reply:
    search = client.subject if job.whole_subject else client.search
    try:
        found = search(job.photo, event=job.event, person=job.person_id, face=job.face, by=job.by)
    except Ambiguous as refusal:
        return _several_faces(client, job.photo or b"", refusal)
    except ConfigError as error:
        raise Refused(str(error)) from None
    return Reply(msgspec.json.encode(found))


def _several_faces(client: Client, photo: bytes, refusal: Ambiguous) -> Reply:
    picture = read_photo(photo)
    faces = from_the_left(client.examiner.faces(picture), picture)
    return Reply(refused=str(refusal), faces=[Crop.of(found.face).jpeg for found in faces])


def _enrol_all(client: Client, job: Enrol, file: IO[bytes]) -> Reply:
    files = packed_files(file)
    photos = ((job.person, read) for read in files.values())
    results = client.enroll_each(photos, face=job.face, force=job.force, new=job.new, by=job.by)
    return Reply(msgspec.json.encode(list(map(_result, files, results))))


def _result(file: str, result: Enrolled | Refused) -> PhotoResult:
    if isinstance(result, Ambiguous):
        return PhotoResult(file, detail="it shows several faces: send it alone to choose one")
    if isinstance(result, Refused):
        return PhotoResult(file, detail=str(result), forcible=isinstance(result, Doubtful))
    return PhotoResult(file, result)


def serve(context: Context) -> None:
    assert context.connection is not None
    context.beat()
    with contextlib.suppress(EOFError, ConnectionError), contextlib.ExitStack() as stack:
        connection = stack.enter_context(Connection(context.connection))
        settings, client = context.settings, None
        while True:
            while not connection.poll(1):
                if context.stopping.is_set():
                    return
                with contextlib.suppress(Unavailable):  # nobody forgotten stays in memory while it is idle
                    if client:
                        client.refresh()
            job = msgspec.msgpack.decode(connection.recv_bytes(), type=Job)
            has_file = isinstance(job, ApplyRoster) or (isinstance(job, Enrol) and job.photo is None)
            with os.fdopen(recv_handle(connection), "rb") if has_file else contextlib.nullcontext() as file:
                try:
                    client = client or stack.enter_context(Client.of(settings))
                    reply = _do(client, job, file)
                except FacecaseError as error:
                    reply = Reply(unavailable=str(error))
            connection.send_bytes(msgspec.msgpack.encode(reply))
