"""What is stored of a visit along with an event."""

from facecase.cases.recogniser import Recogniser
from facecase.pipeline.match.visits import Announcement
from facecase.visits.journal import BestLook


def to_keep(announcement: Announcement, recogniser: Recogniser) -> BestLook | bytes | None:
    """The best look and how it agrees with its nearest case, or the picture of someone who showed no face."""
    if not (look := announcement.look):
        return announcement.picture
    case = next((hit.case for hit in look.retrieval.hits), None)
    agreement = recogniser.agreement(look.description, case) if case else None
    return BestLook(look.face, look.description, recogniser.method.key, case, agreement)
