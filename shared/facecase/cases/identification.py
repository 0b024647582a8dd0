"""Says who is in a photo."""

import msgspec

from facecase.cases.decision import OUTRANKED, outranked, unclear
from facecase.cases.recogniser import Recogniser
from facecase.events import Identification
from facecase.methods.examiner import Examiner
from facecase.vision.finding import Found
from facecase.vision.photos import Photo
from facecase.vision.quality import BARELY_A_FACE, assess, doubt, is_surely_a_face


def identify(recogniser: Recogniser, examiner: Examiner, photo: Photo, strip: bool = False) -> list[Identification]:
    """Every face, largest first. Of several faces that match one person, only the best match keeps the name."""
    faces = [_identify(recogniser, examiner, photo, found) for found in examiner.faces(photo, strip)]
    order = sorted(range(len(faces)), key=lambda at: (faces[at].live is False, -faces[at].score))
    for place in outranked([faces[at] for at in order]):
        faces[order[place]] = unclear(faces[order[place]], OUTRANKED)
    return faces


def _identify(recogniser: Recogniser, examiner: Examiner, photo: Photo, found: Found) -> Identification:
    decision = recogniser.decide(examiner.describe(found.face).retrieve(recogniser.search))
    if decision.status == "unknown":
        if reason := doubt(found.face, assess(found.face, examiner.method.least_width).value):
            decision = unclear(decision, reason)
        elif not is_surely_a_face(found.face, decision.occlusion.hidden):
            decision = unclear(decision, BARELY_A_FACE)
    return Identification(
        box=found.detection.pixel_box,
        landmarks=[(round(x, 1), round(y, 1)) for x, y in found.detection.landmarks.tolist()],
        **msgspec.structs.asdict(msgspec.structs.replace(decision, live=examiner.is_live(photo, found))),
    )
