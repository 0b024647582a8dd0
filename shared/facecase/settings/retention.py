"""The `[retention]` and `[backup]` tables."""

from typing import Annotated

from msgspec import Meta

from facecase.settings.section import Section

Days = Annotated[float, Meta(gt=0, le=36_500)]
Count = Annotated[int, Meta(ge=1)]


class Retention(Section, frozen=True):
    """How long things are kept, and how many at most. With `crop_hours = 0` no visit keeps a picture."""

    crop_hours: Annotated[float, Meta(ge=0, le=876_000)] = 72
    event_days: Days = 30
    stranger_days: Days = 30
    audit_days: Days = 365
    max_crops: Count = 20_000
    scene_mb: Annotated[int, Meta(ge=0, le=10**9)] = 2000
    max_events: Count = 1_000_000
    max_audit: Count = 1_000_000

    @property
    def keeps_scenes(self) -> bool:
        return bool(self.crop_hours and self.scene_mb)


class Backup(Section, frozen=True):
    """Has `run` export the case base to `folder` on a schedule, keeping the newest `keep` archives."""

    folder: Annotated[str, Meta(min_length=1)]
    every_hours: Annotated[float, Meta(gt=0, le=876_000)] = 24
    keep: Count = 7
