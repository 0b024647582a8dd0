"""The processes, the ZeroMQ links between them, and the `[links]` table that places those."""

from typing import Literal, NamedTuple, get_args

from facecase.settings.section import Section

Stage = Literal["capture", "detect", "extract", "match"]
"""In the order in which a frame passes them."""

PROCESSES: tuple[str, ...] = (*get_args(Stage), "notify", "web")

WORKER_STAGES = ("detect", "extract")
"""These run the networks. One run may have several of each, and a pair of them is a worker."""

Link = Literal["detect", "extract", "match", "views", "events"]


class Ends(NamedTuple):
    """The ZeroMQ socket types of a link. Each stage listens on the link of its name, and `match` on the rest."""

    listening: str
    connecting: str


LINKS: dict[Link, Ends] = {
    "detect": Ends("ROUTER", "DEALER"),
    "extract": Ends("ROUTER", "DEALER"),
    "match": Ends("ROUTER", "DEALER"),
    "views": Ends("XPUB", "SUB"),
    "events": Ends("PUB", "SUB"),
}


def process_name(stage: str, worker: int) -> str:
    return stage if worker == 1 else f"{stage}-{worker}"


class Links(Section, frozen=True):
    """Where each stage listens, and the keys that guard it. A link that is left out is a socket file."""

    detect: str | None = None
    extract: str | None = None
    match: str | None = None
    views: str | None = None
    elsewhere: list[Stage] = []
    key: str | None = None
    allowed: str | None = None
    listeners: dict[Link, str] = {}
    open_events: bool = False
