"""How many alerts a rule for unknown people raises on the door walks of staff, and on those of strangers."""

import tempfile
from pathlib import Path

from benchmarks.timing import parser
from benchmarks.walks import door, enrolled, walks
from facecase.alerts.triggers import Triggers
from facecase.events import TrackEvent
from facecase.settings.rules import Rule

RULE = Rule(name="unknown", status="unknown", cooldown=0)


def alerts(events: list[TrackEvent]) -> list[TrackEvent]:
    """Plays the events in their clip's time."""
    triggers, fired = Triggers(), []
    for event in events:
        fired += triggers.due([RULE], event.media_time) + triggers.see(event, [RULE], event.media_time)
    return [alert for _, alert in fired]


def main(data: Path) -> None:
    with tempfile.TemporaryDirectory() as folder, door(data, Path(folder)) as site:
        found = []
        for clip in ("entering", "leaving"):
            found += walks(data, clip, [(each.media_time, each.status, None) for each in alerts(site.play(clip))])
    people = enrolled(data)
    for name, is_staff in (("staff", True), ("strangers", False)):
        counts = [len(walk.said) for walk in found if (walk.person in people) == is_staff]
        print(f"{name}: {sum(counts)} alerts on {sum(map(bool, counts))} of {len(counts)} walks")


if __name__ == "__main__":
    main(parser(__doc__).parse_args().data)
