"""Every Redis key of format 1. Bases written today must open in all later releases: see docs/case-base.md."""

FORMAT_VERSION = b"1"
FORMAT = "facecase:format"

PEOPLE = "facecase:people"
NAMES = "facecase:names"
REFS = "facecase:refs"
EXPIRING = "facecase:expiring"
GONE = "facecase:gone"
WITHDRAWN = "facecase:withdrawn"
CASES = "facecase:cases"
CROPS = "facecase:crops"
PHOTOS = "facecase:photos"
VETOES = "facecase:vetoes"
LAST_FACES = "facecase:last-faces"
METHODS = "facecase:methods"
METHODS_USED = "facecase:methods-used"
CHANGES = "facecase:changes"
HEAD = "facecase:head"

EVENTS = "facecase:events"
AMENDED = "facecase:amended"
AMENDED_LATELY = "facecase:amended-lately"
INDEXED = "facecase:indexed"
TRACK_EVENTS = "facecase:track-events"
CAMERAS = "facecase:cameras"
HOSTS = "facecase:hosts"
KEPT = "facecase:kept"
SKETCH_VERSIONS = "facecase:sketch-versions"
QUEUE = "facecase:queue"
WAITING = "facecase:waiting"
UNGROUPED = "facecase:ungrouped"

RULES = "facecase:rules"
ALERTS = "facecase:alerts"
OPEN_ALERTS = "facecase:open-alerts"
ACKNOWLEDGED = "facecase:acknowledged"

REVIEWS = "facecase:reviews"
RESULTS = "facecase:review-results"

ERASURES = "facecase:erasures"
ERASED_TRACKS = "facecase:erased-tracks"
ERASING = "facecase:erasing"
CLOCK = "facecase:clock"
SCRUBBER = "facecase:scrubber"
DRAFT = "facecase:draft"
REWRITTEN = "facecase:rewritten"
EXPORTS = "facecase:exports"


def owned(person_id: str) -> str:
    return f"facecase:owned:{person_id}"


def descriptions(method_key: str) -> str:
    return f"facecase:descriptions:{method_key}"


def event(event_id: str) -> str:
    return f"facecase:event:{event_id}"


def mentions(person_id: str) -> str:
    return f"facecase:mentions:{person_id}"


def milestones(stream: str) -> str:
    return f"{stream}:milestones"


def sketches(shard: str) -> str:
    return f"facecase:sketches:{shard}"


def visit(track: str) -> str:
    return f"facecase:visit:{track}"


def kept_look(track: str) -> str:
    return f"facecase:sighting:{track}"


def timeline(subject: str, camera: str | None = None) -> str:
    """`subject` is a status or a person's id."""
    return f"facecase:timeline:{subject}:{camera}" if camera else f"facecase:timeline:{subject}"


def group(group_id: str) -> str:
    return f"facecase:group:{group_id}"


def cooldown(digest: str) -> str:
    return f"facecase:cooldown:{digest}"


def outcome(review_id: str) -> str:
    return f"facecase:outcome:{review_id}"


def review_key(key: str) -> str:
    return f"facecase:review-key:{key}"


def review_turn(review_id: str) -> str:
    return f"facecase:review-turn:{review_id}"


def review_tries(review_id: str) -> str:
    return f"facecase:review-tries:{review_id}"
