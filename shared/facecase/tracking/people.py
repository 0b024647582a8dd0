"""Joins face tracks and body tracks into people. The face leads, and the body takes over when it turns away."""

import math
from dataclasses import dataclass, field

from facecase.events import Box, new_id
from facecase.tracking.bodies import BodyTrack
from facecase.tracking.tracker import Track
from facecase.vision.boxes import centre, common, grown, overlap

_SURELY_A_FACE = 0.8
"""It takes this confidence for a face to take a body from someone else. A fold of a shirt can pass for a face."""
_WAIT = 0.2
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
    def shows_face(self) -> bool:
        return self.face is not None and self.face.missed is None

    @property
    def is_turned_away(self) -> bool:
        """The body has been found since the face was lost, and there is no fresh doubt whose it is."""
        if self.shows_face or self.body is None or self.body.missed is not None or self.lost is not None:
            return False
        return self.face is None or self.body.seen > self.face.seen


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

    def _place_face(self, face: Track, time: float, searched: bool) -> None:
        """A new face goes to the one person without a face whose head is there, and else is someone new."""
        box = face.spot.detection.pixel_box
        free = [(each, each.body) for each in self.people if each.body and not each.shows_face and each.lost is None]
        fitting = [each for each, body in free if _misfit(face, body.expected(time)) < (2 if searched else 1)]
        if len(fitting) == 1:
            fitting[0].face, fitting[0].had_face = face, True
            return
        known = [body.body.box for each, body in free if each.had_face or each.faceless_for]
        if not searched and time - face.began < _WAIT and any(common(box, grown(each, each[2] / 2)) for each in known):
            self.waiting.append(face)
        else:
            self.people.append(PersonTrack(face.began, face, had_face=True))

    def _time_faceless(self, person: PersonTrack, time: float) -> None:
        """A face that has no body of its own, and lies on this one, is probably this person's after all."""
        if (body := person.body) is None or body.seen < time:
            return
        faces = [
            each.face for each in self.people if each.face and each.shows_face and (each is person or not each.body)
        ]
        if any(overlap(face.spot.detection.pixel_box, body.body.box) > 0.5 for face in faces):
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
        given: dict[BodyTrack, PersonTrack] = {}
        for _, person, body in pairs:
            is_sure = person.face is not None and person.face.spot.detection.confidence >= _SURELY_A_FACE
            may_take = is_sure or person.body is body or not any(each.body is body for each in self.people)
            if may_take and body not in given and person not in given.values():
                given[body] = person
        for person in self.people:
            if person.body in given or (person.body in bodies and person.shows_face):
                person.body, person.faceless_for = None, 0.0
        for body, person in given.items():
            person.body, person.sure, person.lost = body, time, None
        owned = {person.body for person in self.people}
        self.people += [PersonTrack(time, body=body) for body in bodies if body not in owned]


def head(body: Box) -> Box:
    """Where a body's head should be."""
    width = max(1, round(min(body[2] / 2.5, body[3] / 3)))
    return round(centre(body)[0] - width / 2), body[1], width, round(width * 1.25)


def _weigh_doubt(person: PersonTrack, time: float) -> None:
    if not person.had_face or person.shows_face or person.body is None:
        return
    if person.lost is None and person.body.doubted > person.sure:
        person.lost = time
    if person.lost is not None and (person.body.seen - person.lost >= _DOUBT_AFTER or person.doubted):
        person.doubted = person.sure = time
        person.lost = None


def _misfit(face: Track, body: Box) -> float:
    """Under 1 where the face sits where this body's head is."""
    left, top, width, height = face.spot.detection.box
    if not 0.12 < width / body[2] < 1.3:
        return math.inf
    aside = abs(left + width / 2 - centre(body)[0]) / (0.42 * body[2])
    below = abs(top - 0.25 * height - body[1]) / max(0.8 * height, 0.08 * body[3])
    return math.hypot(aside, below)
