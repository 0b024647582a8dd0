"""Joins face tracks and body tracks into people. The face leads, and the body takes over when it turns away."""

import math
from dataclasses import dataclass, field

from facecase.events import Box, new_id
from facecase.tracking.bodies import BodyTrack
from facecase.tracking.tracker import Track
from facecase.vision.boxes import centre, common, grown, overlap

_SURELY_A_FACE = 0.8
"""It takes this confidence for a face to take a body from someone else. A fold of a shirt can pass for a face."""
_LOOSELY = 1.8
"""The misfit that is allowed where it is only in question whether a face and a body are one person's."""
_LEAST_CARRY = 1.0
"""Seconds for which a body must have been followed beyond doubt, for its visit to go on without a name later."""
_DOUBT_AFTER = 1.5
"""Seconds for which a doubt is kept quiet. Most people who are lost in a crowd are leaving, and keep their name."""


@dataclass(eq=False)
class PersonTrack:
    """It has a face, a body or both."""

    began: float
    face: Track | None = None
    body: BodyTrack | None = None
    id: str = field(default_factory=new_id)
    had_face: bool = False
    face_seen: float | None = None
    """When a sure face last showed."""
    split_off: bool = False
    """The body first showed on or against someone else's, and so may be a part of it."""
    sure: float = -math.inf
    """When the body was last known to be this person's."""
    lost: float | None = None
    """When a doubt arose that is still kept quiet."""
    doubted: float | None = None
    """When a doubt last arose that lasted."""
    faceless_since: float | None = None
    faceless_for: float = 0.0
    """For how long the body has been found with no face on it. It stays 0 until the body is surely a person's."""

    @property
    def is_known(self) -> bool:
        """Whether the later stages may have heard of this person."""
        return self.had_face or self.faceless_for > 0

    @property
    def shows_face(self) -> bool:
        return self.face is not None and self.face.missed is None

    @property
    def has_sure_face(self) -> bool:
        return self.face is not None and self.shows_face and self.face.latest.detection.confidence >= _SURELY_A_FACE

    @property
    def is_turned_away(self) -> bool:
        """The body has been found since the face was lost, and there is no fresh doubt whose it is."""
        if self.shows_face or self.body is None or self.body.missed is not None or self.lost is not None:
            return False
        return self.face is None or self.body.seen > self.face.seen

    def is_led_by_face(self, time: float) -> bool:
        """The back of a head can pass for a doubtful face, so that does not lead for long after a sure one."""
        recent = self.face_seen is None or time - self.face_seen < _LEAST_CARRY
        return self.has_sure_face or (self.shows_face and recent)

    def lose(self, time: float) -> None:
        self.lost = time if self.lost is None else self.lost


class PersonTracker:
    def __init__(self) -> None:
        self.people: list[PersonTrack] = []
        self.waiting: list[Track] = []
        """New faces beside someone who has none. The next search for bodies tells whether they are theirs."""

    def update(self, time: float, faces: list[Track], bodies: list[BodyTrack], searched: bool) -> None:
        """Takes all tracks that have not ended, after each sample. `searched` says that bodies were sought in it."""
        for person in self.people:
            person.face = person.face if person.face in faces else None
            person.body = person.body if person.body in bodies else None
            _weigh_doubt(person, time)
        owned, self.waiting = {person.face for person in self.people}, []
        for face in (face for face in faces if face not in owned and face.missed is None):
            self._place_face(face, time, searched)
        if searched:
            self._give_bodies([body for body in bodies if body.seen == time], time)
            for person in self.people:
                self._time_faceless(person, time)
        self.people = [person for person in self.people if person.face or person.body]
        for person in self.people:
            person.had_face |= person.shows_face
            person.face_seen = time if person.has_sure_face else person.face_seen

    def _place_face(self, face: Track, time: float, searched: bool) -> None:
        """A new face goes to the one person without a face whose head is there, and else is someone new.

        A doubtful face by someone who stands alone gets no person of its own: it is their hair, or a fold of a shirt.
        """
        found, most = face.latest.detection, _LOOSELY if searched else 1
        free = {each: each.body for each in self.people if each.body and _may_get_face(each, face)}
        fitting = [each for each, body in free.items() if _misfit(face, body.expected(time)) < most]
        if len(fitting) == 1:
            fitting[0].face = face
            return
        known = [each.body for each in self.people if each.body and not each.has_sure_face and each.is_known]
        near = [body for body in known if common(found.pixel_box, grown(body.body.box, body.body.box[2] / 2))]
        if found.confidence < _SURELY_A_FACE and not all(body.in_company for body in near):
            return
        if near and not searched:
            self.waiting.append(face)
        else:
            self.people.append(PersonTrack(face.began, face))

    def _time_faceless(self, person: PersonTrack, time: float) -> None:
        """A face that has no body of its own, and lies on this one, is probably this person's after all. On
        someone who stands alone, a face that has always been doubtful does not count."""
        if (body := person.body) is None or body.seen < time:
            return
        showing = [each for each in self.people if each.shows_face and (each.face_seen is not None or body.in_company)]
        faces = [each.face for each in showing if each.face and (each is person or not each.body)]
        if any(overlap(face.latest.detection.pixel_box, body.body.box) > 0.5 for face in faces):
            person.faceless_since = None
        elif person.faceless_since is None:
            person.faceless_since = time
        since = time if person.faceless_since is None or not body.is_person else person.faceless_since
        person.faceless_for = time - since

    def _give_bodies(self, bodies: list[BodyTrack], time: float) -> None:
        """A body that was just found belongs to the face on its shoulders, else to whoever had it."""
        pairs = sorted(
            (
                (misfit, person, body)
                for person in self.people
                for body in bodies
                if person.face and person.shows_face
                if (misfit := _misfit(person.face, body.body.box) * (0.6 if person.body is body else 1)) < 1
            ),
            key=lambda pair: pair[0],
        )
        owners = {person.body: person for person in self.people if person.body}
        given: dict[BodyTrack, PersonTrack] = {}
        for _, person, body in pairs:
            if body in given or person in given.values():
                continue
            if person.has_sure_face or owners.get(body, person) is person:
                given[body] = person
            elif owners[body].had_face and not owners[body].shows_face:
                owners[body].lose(time)
        for body, person in owners.items():
            if body in given or (body in bodies and person.has_sure_face):
                person.body, person.faceless_for = None, 0.0
            elif body in bodies and person.shows_face and not person.is_led_by_face(time):
                person.face = None
        for body, person in given.items():
            if person.is_led_by_face(time):
                person.sure, person.lost = time, None
            elif owners.get(body) is not person:
                person.lose(time)
            person.body = body
        for body in bodies:
            if not any(person.body is body for person in self.people):
                split_off = body.began < time or any(overlap(body.body.box, other.body.box) > 0.3 for other in owners)
                self.people.append(PersonTrack(time, body=body, split_off=split_off))


def head(body: Box) -> Box:
    """Where a body's head should be."""
    width = max(1, round(min(body[2] / 2.5, body[3] / 3)))
    return round(centre(body)[0] - width / 2), body[1], width, round(width * 1.25)


def _may_get_face(person: PersonTrack, face: Track) -> bool:
    """In company, nobody gives up a face that is still tracked. Alone, they give up a doubtful one for a sure one."""
    if person.face and person.body and person.body.in_company:
        return False
    if person.shows_face:
        return not person.has_sure_face and face.latest.detection.confidence >= _SURELY_A_FACE
    return person.is_turned_away


def _weigh_doubt(person: PersonTrack, time: float) -> None:
    """When a face is lost, the body must be found where it was, and from then on be followed beyond doubt."""
    if not person.had_face or person.is_led_by_face(time) or (body := person.body) is None:
        return
    if person.face and body.seen == time > person.face.seen >= person.sure:
        if _misfit(person.face, body.body.box) >= _LOOSELY:
            person.lose(time)
        elif body.doubted <= person.sure:
            person.sure = time
    if body.doubted > person.sure:
        person.lose(time)
    if person.lost is None or (body.seen - person.lost < _DOUBT_AFTER and not person.doubted):
        return
    if person.face_seen is not None and person.lost - person.face_seen < _LEAST_CARRY:
        person.body = None  # it never followed them for sure, so the visit ends with its face
    else:
        person.doubted, person.sure, person.lost = time, time, None


def _misfit(face: Track, body: Box) -> float:
    """Under 1 where the face sits where this body's head is."""
    left, top, width, height = face.latest.detection.box
    if width > 1.3 * body[2] or (width < 0.12 * body[2] and height < 0.09 * body[3]):
        return math.inf
    aside = abs(left + width / 2 - centre(body)[0]) / (0.42 * body[2])
    below = abs(top - 0.25 * height - body[1]) / max(0.8 * height, 0.08 * body[3])
    return math.hypot(aside, below)
