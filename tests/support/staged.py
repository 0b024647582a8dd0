"""Frames made from the test data's real people, and the events that a tracker gives for frames."""

import av
import cv2
import numpy as np

from facecase.events import LeftEvent, TrackEvent


def decoded(path, start=0.0, end=np.inf):
    """Each frame's time and BGR picture."""
    with av.open(path) as file:
        file.seek(round(start * av.time_base))
        for frame in file.decode(video=0):
            if frame.time >= end:
                return
            if frame.time >= start:
                yield frame.time, frame.to_ndarray(format="bgr24")


def tracked(client, frames, camera="camera"):
    with client.tracker(camera) as tracker:
        events = [event for time, frame in frames for event in tracker.feed(frame, time)] + tracker.close()
    return [event for event in events if isinstance(event, TrackEvent)]


def ended(events):
    return [event for event in events if isinstance(event, LeftEvent)]


class Room:
    """The empty room of room.mp4, and two of its visitors cut out: one in grey and one in black, both from behind."""

    def __init__(self, data):
        self.empty, grey, black = (next(decoded(data / "video/room.mp4", time))[1] for time in (2, 106, 82))
        self.grey, self.black = self._cut_out(grey), self._cut_out(black)

    def frames(self, seconds, figures):
        """`figures` gives, for a time, each BGRA figure with the x of its middle. Later ones stand in front."""
        for time in np.arange(0, seconds, 0.1).tolist():
            frame = self.empty.copy()
            for figure, x in figures(time):
                move = np.float32([[1, 0, x - figure.shape[1] / 2], [0, 1, 410 - figure.shape[0]]])
                placed = cv2.warpAffine(figure, move, frame.shape[1::-1], flags=cv2.INTER_NEAREST)
                cv2.copyTo(placed[..., :3].copy(), placed[..., 3].copy(), frame)
            yield time, frame

    def _cut_out(self, frame):
        differs = (cv2.absdiff(frame, self.empty).max(2) > 55).astype(np.uint8)
        closed = cv2.morphologyEx(differs, cv2.MORPH_CLOSE, np.ones((9, 9), np.uint8))
        outline = max(cv2.findContours(closed, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0], key=cv2.contourArea)
        x, y, width, height = cv2.boundingRect(outline)
        mask = cv2.drawContours(np.zeros_like(differs), [outline], 0, 255, cv2.FILLED)
        return np.dstack([frame, mask])[y : y + height, x : x + width]


def facing(figure, face):
    """The figure with a BGR picture of a face on its head."""
    head = np.flatnonzero(figure[30, :, 3])
    left, figure = round(head.mean()) - 30, figure.copy()
    oval = cv2.ellipse(np.zeros((74, 60), np.uint8), (30, 37), (29, 36), 0, 0, 360, 255, cv2.FILLED) > 0
    picture = cv2.resize(face, (60, 74), interpolation=cv2.INTER_AREA)
    figure[6:80, left : left + 60][oval] = cv2.cvtColor(picture, cv2.COLOR_BGR2BGRA)[oval]
    return figure
