"""The result of enrolling a photo. It stands alone so that the web process can name it without loading OpenCV."""

import msgspec


class Enrolled(msgspec.Struct, frozen=True):
    """A stored photo. `new_case` is false where the person had it already, and `note` says what deserves a look.

    Several `faces` may be kept of a video, and `case` is then the best.
    """

    person: str
    person_id: str
    case: str
    new_person: bool
    new_case: bool
    note: str | None
    faces: int = 1
