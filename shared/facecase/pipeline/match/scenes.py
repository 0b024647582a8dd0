"""Gives each visit of one camera its scene and its clip, and notes who else can be seen in them."""

from collections import deque
from dataclasses import dataclass, field

from facecase.events import LeftEvent, TrackEvent, timestamp
from facecase.pipeline.match.visits import Announcement
from facecase.pipeline.views import TrackView
from facecase.pipeline.wire import Footage, Stamp, TrackedFrame
from facecase.visits.scenes import Caption, Filing

_MARGIN = 1.0
"""Seconds. Someone is in the picture a little before their track begins, and after it ends."""

_REMEMBERED = 90.0
"""Seconds for which a visit that has ended may still get its clip."""

_MOST_SCENES = 4


@dataclass
class _Stay:
    """The media times between which a visit was in view. `best` is the time of the look that its events rest on."""

    first: float
    last: float
    best: float | None = None
    scenes: deque[tuple[Footage, Caption]] = field(default_factory=lambda: deque(maxlen=_MOST_SCENES))
    filed: tuple[float, Caption] | None = None
    has_clip: bool = False


class SceneSorter:
    def __init__(self) -> None:
        self._stays: dict[str, _Stay] = {}
        self._connection = ""
        self._captions: dict[str, Caption] = {}  # by visit: what its scene would say, were it the last frame
        self._last = -1.0

    def update(self, tracked: TrackedFrame, in_view: list[TrackView], news: list[Announcement]) -> list[Filing]:
        """What to write after one frame, given the visits in view and the events that the frame caused."""
        stamp, now = tracked.stamp, tracked.stamp.media_time
        if stamp.connection != self._connection:
            self._connection, self._stays, self._captions = stamp.connection, {}, {}
        if stamp.scene and stamp.scene.start == self._last:
            for track, caption in self._captions.items():
                self._stays[track].scenes.append((stamp.scene, caption))
        states, self._captions, self._last = {state.box: state for state in tracked.tracks}, {}, now
        for view in in_view:
            if state := states.get(view.box):
                self._stays.setdefault(view.track, _Stay(state.began, now)).last = now
                self._captions[view.track] = Caption(timestamp(stamp.time), stamp.scope.size, (), state.box, state.body)
        for each in news:
            if isinstance(each.event, TrackEvent) and (stay := self._stays.get(each.event.track)):
                stay.best = each.look.media_time if each.look else stay.best or each.event.media_time
        filings = [filing for track, stay in self._stays.items() if (filing := self._scene(track, stay, now))]
        filings += self._clip(stamp.clip, stamp) if stamp.clip else []
        self._stays = {track: stay for track, stay in self._stays.items() if now - stay.last < _REMEMBERED}
        for each in news:
            if isinstance(each.event, LeftEvent) and (stay := self._stays.get(each.event.track)):
                stay.scenes.clear()
        return filings

    def _scene(self, track: str, stay: _Stay, now: float) -> Filing | None:
        """The scene nearest to the visit's best look, if it is not the one on file. Or else news of who is in that."""
        if (best := stay.best) is None:
            return None
        nearest = min(stay.scenes, key=lambda each: abs(each[0].start - best), default=None)
        if nearest and (stay.filed is None or abs(nearest[0].start - best) < abs(stay.filed[0] - best)):
            time, caption, data = nearest[0].start, nearest[1], nearest[0].data
        elif stay.filed and now - stay.filed[0] < 3 * _MARGIN:
            (time, caption), data = stay.filed, None
        else:
            return None
        before, stay.filed = stay.filed, (time, caption.showing(self._seen(time, time)))
        return Filing("scene", (track,), stay.filed[1], data) if stay.filed != before else None

    def _clip(self, clip: Footage, stamp: Stamp) -> list[Filing]:
        seen = self._seen(clip.start, clip.end)
        owners = [track for track in seen if (best := self._stays[track].best) is not None and best <= clip.end]
        owners = [track for track in owners if not self._stays[track].has_clip]
        for track in owners:
            self._stays[track].has_clip = True
        caption = Caption(timestamp(stamp.time - (stamp.media_time - clip.start)), stamp.scope.size, seen)
        return [Filing("clip", tuple(owners), caption, clip.data)] if owners else []

    def _seen(self, start: float, end: float) -> tuple[str, ...]:
        stays = self._stays.items()
        return tuple(track for track, stay in stays if stay.first - _MARGIN <= end and start <= stay.last + _MARGIN)
