"""The far side of `photo_worker`. Its standard input is the connection, whose end ends it."""

import contextlib
import functools
from multiprocessing.connection import Connection

import msgspec

from facecase.cases.base import CaseBase, open_base
from facecase.cases.crops import Crop
from facecase.cases.identification import identify
from facecase.cases.recogniser import Recogniser
from facecase.enrolling.enrolment import enroll
from facecase.errors import FacecaseError, Refused, Unavailable
from facecase.methods.examiner import Examiner
from facecase.privacy.forgetting import forget
from facecase.settings import Settings
from facecase.vision.finding import Ambiguous
from facecase.vision.photos import read_photo
from facecase_services.web.photo_worker import Enrol, Forget, Identify, Job, Reply


class _Jobs:
    def __init__(self, settings: Settings, stack: contextlib.ExitStack) -> None:
        self._settings, self._stack = settings, stack
        self._recogniser: Recogniser | None = None

    @functools.cached_property
    def _base(self) -> CaseBase:
        return self._stack.enter_context(open_base(self._settings))

    @functools.cached_property
    def _examiner(self) -> Examiner:
        return Examiner(self._settings)

    def do(self, job: Job) -> Reply:
        try:
            if isinstance(job, Forget):
                return Reply(msgspec.json.encode(forget(self._base, self._settings, job.person_id, job.by)))
            return self._identify(job) if isinstance(job, Identify) else self._enrol(job)
        except Refused as refusal:
            return Reply(refused=str(refusal))
        except FacecaseError as error:
            return Reply(unavailable=str(error))

    def follow(self) -> None:
        """Keeps up with the base while idle, so that nobody forgotten stays in memory."""
        if self._recogniser is not None:
            with contextlib.suppress(Unavailable):
                self._recogniser.refresh()

    def _identify(self, job: Identify) -> Reply:
        photo = read_photo(job.photo)
        if self._recogniser is None:
            self._recogniser = Recogniser(self._base, self._settings, self._examiner.method)
        self._recogniser.refresh()
        return Reply(msgspec.json.encode(identify(self._recogniser, self._examiner, photo)))

    def _enrol(self, job: Enrol) -> Reply:
        (result,) = enroll(self._base, self._examiner, [(job.person, job.photo)], job.face, by=job.by)
        if not isinstance(result, Refused):
            note = result.note and result.note.replace("--face", "the API's `face`")
            return Reply(msgspec.json.encode(msgspec.structs.replace(result, note=note)))
        if not isinstance(result, Ambiguous):
            raise result
        faces = sorted(self._examiner.faces(read_photo(job.photo)), key=lambda found: found.detection.centre)
        return Reply(refused=str(result), faces=[Crop.of(found.face).jpeg for found in faces])


def _main() -> None:
    with contextlib.suppress(EOFError, ConnectionError, KeyboardInterrupt), contextlib.ExitStack() as stack:
        connection = stack.enter_context(Connection(0))
        jobs = _Jobs(msgspec.json.decode(connection.recv_bytes(), type=Settings), stack)
        while True:
            while not connection.poll(1):
                jobs.follow()
            reply = jobs.do(msgspec.msgpack.decode(connection.recv_bytes(), type=Job))
            connection.send_bytes(msgspec.msgpack.encode(reply))


if __name__ == "__main__":
    _main()
