"""What the later stages are told of the people in view, and from when."""

import cv2

from facecase.pipeline.capture.gate import INTERVAL
from facecase.pipeline.wire import Look, TrackState
from facecase.tracking.people import PersonTrack, head
from facecase.vision.boxes import centre, grown
from facecase.vision.picture import Picture

_WAIT_FOR_FACE, _WAIT_WHILE_NEARING = 2.0, 10.0
"""Seconds before someone is reported as showing no face. The face of someone who is coming nearer may yet be found."""
_NEARING = 1.5
_LEAST_STAY = 0.4
_BETTER = 1.3
_PICTURE_SIDE = 320


class TrackReport:
    """One person's. Someone with a face is listed from its first look, and someone without one after a wait."""

    def __init__(self, person: PersonTrack) -> None:
        self._person = person
        self._state: TrackState | None = None
        self._listed = self._withheld = False
        self._looks = 0
        self._picture: bytes | None = None
        self._picture_worth = 0.0

    def picture_from(self, window: Picture, time: float) -> None:
        """Keeps a picture of a body that was just found in `window`, if it is the best so far and may be needed."""
        track = self._person.body
        if track is None or track.seen < time or self._looks >= 2:
            return
        worth = track.body.confidence**4 * min(track.body.box[3], _PICTURE_SIDE)
        if worth > self._picture_worth * _BETTER:
            part = window.part(grown((*centre(track.body.box), 0, 0), 0.55 * max(track.body.box[2:])))
            image = part.bgr(min(1.0, _PICTURE_SIDE / max(part.y.shape)))
            self._picture, self._picture_worth = cv2.imencode(".jpg", image)[1].tobytes(), worth

    def state(self, look: Look | None, live: bool | None, time: float) -> TrackState | None:
        """None while the person is not listed. What the photo check said stands until it says something else."""
        live = self._state.live if live is None and self._state else live
        if look and look.reason and self._person.face_seen is None and self._has_stayed():
            look, self._withheld = None, True  # a poor look at a doubtful face is mostly the back of a head
        self._looks += look is not None
        state = self._state = self._place(time)
        state.look, state.live, state.doubted = look, live, self._person.doubted
        if self._looks < 2 and self._has_waited(time):
            state.picture, self._picture = self._picture, None
        self._listed |= bool(state.look or state.picture)
        return state if self._listed else None

    def last_state(self) -> TrackState | None:
        """For a person whose track has ended: lists once someone who passed through before the wait was over."""
        state = self._state
        if state and self._picture and self._looks < 2 and (self._withheld or self._has_stayed()):
            state.look, state.picture, state.missing = None, self._picture, True
            return state
        return None

    def _has_stayed(self) -> bool:
        return self._person.faceless_for >= _LEAST_STAY and not self._person.split_off

    def _has_waited(self, time: float) -> bool:
        person = self._person
        nearing = person.body is not None and time - person.body.grew < _NEARING
        return person.faceless_for >= (_WAIT_WHILE_NEARING if nearing else _WAIT_FOR_FACE)

    def _place(self, time: float) -> TrackState:
        """A face or a body counts as seen until its place changes, however long ago it was last detected."""
        person, last = self._person, self._state
        face, body = person.face, person.body.body.box if person.body else None
        if face and person.shows_face:
            found = face.latest.detection
            return TrackState(
                person.id, found.pixel_box, found.landmarks.tolist(), person.began, time, False, body=body
            )
        if body and (person.is_turned_away or last is None):
            return TrackState(person.id, head(body), [], person.began, time, False, body=body)
        assert last
        seen = last.seen if last.missing else max(last.seen, time - INTERVAL)
        return TrackState(person.id, last.box, last.landmarks, person.began, seen, True, body=last.body)
