"""Says who is in a photo."""

import msgspec

from facecase.cases.recogniser import Recogniser
from facecase.events import Identification
from facecase.methods.examiner import Examiner
from facecase.vision.photos import Photo


def identify(recogniser: Recogniser, examiner: Examiner, photo: Photo, strip: bool = False) -> list[Identification]:
    """Every face, largest first. One person is not two faces of a photo, so only their best match keeps the name."""
    faces = [
        msgspec.structs.replace(
            Identification(
                box=found.detection.pixel_box,
                landmarks=[(round(x, 1), round(y, 1)) for x, y in found.detection.landmarks.tolist()],
                **msgspec.structs.asdict(recogniser.decide(examiner.describe(found.face).retrieve(recogniser.search))),
            ),
            live=examiner.is_live(photo, found),
        )
        for found in examiner.faces(photo, strip)
    ]
    best = {face.person_id: face for face in sorted(faces, key=lambda face: (face.score, face.box[2]))}
    return [face.unnamed() if face.person_id and face is not best[face.person_id] else face for face in faces]
