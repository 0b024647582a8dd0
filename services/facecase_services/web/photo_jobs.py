"""The far side of `photo_worker`. Its standard input is the connection, whose end ends it."""

import contextlib
from multiprocessing.connection import Connection

import msgspec

from facecase.cases.crops import Crop
from facecase.client import Client
from facecase.errors import FacecaseError, Refused, Unavailable
from facecase.privacy.forgetting import forget
from facecase.settings import Settings
from facecase.vision.finding import Ambiguous
from facecase.vision.photos import read_photo
from facecase_services.web.photo_worker import Enrol, Forget, Identify, Job, Reply


def _do(client: Client, job: Job) -> Reply:
    try:
        if isinstance(job, Forget):
            return Reply(msgspec.json.encode(forget(client.base, client.settings, job.person_id, job.by)))
        if isinstance(job, Identify):
            return Reply(msgspec.json.encode(client.identify(job.photo)))
        return _enrol(client, job)
    except Refused as refusal:
        return Reply(refused=str(refusal))


def _enrol(client: Client, job: Enrol) -> Reply:
    (result,) = client.enroll_each([(job.person, job.photo)], face=job.face, by=job.by)
    if not isinstance(result, Refused):
        note = result.note and result.note.replace("--face", "the API's `face`")
        return Reply(msgspec.json.encode(msgspec.structs.replace(result, note=note)))
    if not isinstance(result, Ambiguous):
        raise result
    faces = sorted(client.examiner.faces(read_photo(job.photo)), key=lambda found: found.detection.centre)
    return Reply(refused=str(result), faces=[Crop.of(found.face).jpeg for found in faces])


def _main() -> None:
    with contextlib.suppress(EOFError, ConnectionError, KeyboardInterrupt), contextlib.ExitStack() as stack:
        connection = stack.enter_context(Connection(0))
        settings, client = msgspec.json.decode(connection.recv_bytes(), type=Settings), None
        while True:
            while not connection.poll(1):
                with contextlib.suppress(Unavailable):  # nobody forgotten stays in memory while it is idle
                    if client:
                        client.refresh()
            job = msgspec.msgpack.decode(connection.recv_bytes(), type=Job)
            try:
                client = client or stack.enter_context(Client.of(settings))
                reply = _do(client, job)
            except FacecaseError as error:
                reply = Reply(unavailable=str(error))
            connection.send_bytes(msgspec.msgpack.encode(reply))


if __name__ == "__main__":
    _main()
