"""What bodies and the photo check cost on each clip, and how often the photo check is right on the held-up photos."""

import itertools
import time
from collections import Counter
from pathlib import Path

import av
import cv2
import numpy as np
from msgspec.structs import replace

from benchmarks.site import gallery_folder
from benchmarks.timing import parser, print_table
from facecase import Client
from facecase.events import LeftEvent
from facecase.methods.examiner import Examiner
from facecase.settings import Settings
from facecase.settings.loading import load_settings
from facecase.settings.pipeline import Camera
from facecase.vision.face import Detection, shrink
from facecase.vision.liveness import setting
from facecase.vision.photos import Photo

CLIPS = ["door/crowd.mp4", "video/room.mp4", "video/doorway.mp4", "video/cars.mp4", "still"]
CAMERAS = {
    "neither": Camera("-", bodies=False, photo_check=False),
    "bodies": Camera("-", photo_check=False),
    "photos": Camera("-", bodies=False),
    "both": Camera("-"),
}
_STILL_SECONDS = 120


def costs(client: Client, data: Path, clip: str) -> list[object]:
    """CPU seconds after decoding, and visits. Each frame goes to all trackers in turn, so load hits them alike."""
    trackers = {name: client.tracker(name) for name in CAMERAS}
    seconds, events = Counter[str](), {name: [] for name in CAMERAS}
    with av.open(data / ("video/room.mp4" if clip == "still" else clip)) as video:
        frames = ((frame.time, frame.to_ndarray(format="bgr24")) for frame in video.decode(video=0))
        if clip == "still":
            frames = zip(np.arange(0, _STILL_SECONDS, 0.1), itertools.repeat(next(frames)[1]))
        for (at, image), (name, tracker) in ((frame, each) for frame in frames for each in trackers.items()):
            began = time.thread_time()
            events[name] += tracker.feed(image, at)
            seconds[name] += time.thread_time() - began
    visits = {
        name: sum(isinstance(each, LeftEvent) for each in events[name] + trackers[name].close()) for name in events
    }
    ratios = [seconds[name] / seconds["neither"] for name in ("bodies", "photos", "both")]
    return [clip, seconds["neither"], *ratios, visits["neither"], visits["both"]]


def variants(image: np.ndarray, face: Detection) -> dict[str, np.ndarray]:
    def cropped(reach: float) -> np.ndarray:
        left, top, side, _ = setting(face, image.shape[1::-1], reach)
        return image[top : top + side, left : left + side]

    return {
        "as taken": image,
        **{f"face {width} px wide": shrink(image, width / face.box[2]) for width in (40, 32, 24)},
        **{f"cropped to {reach} faces": cropped(reach) for reach in (1.7, 1.3)},
        "grey": cv2.cvtColor(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR),
    }


def verdicts(data: Path, settings: Settings) -> list[list[object]]:
    """Percentages flagged and not judged, of the prints and of the live people."""
    examiner, said = Examiner(settings), {}
    for kind in ("print", "live"):
        for path in sorted((data / "held-up" / kind).glob("*/*.jpg")):
            image = cv2.imread(str(path))
            for name, variant in variants(image, examiner.faces(Photo(image))[0].detection).items():
                faces = examiner.faces(photo := Photo(variant))
                said.setdefault(name, {}).setdefault(kind, []).append(
                    examiner.is_live(photo, faces[0]) if faces else None
                )
    return [
        [name, *(100 * each.count(verdict) / len(each) for each in kinds.values() for verdict in (False, None))]
        for name, kinds in said.items()
    ]


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--clips", nargs="*", choices=CLIPS, default=CLIPS)
    given = options.parse_args()
    headers = ["picture", "prints flagged %", "not judged %", "people flagged %", "not judged %"]
    print_table(headers, verdicts(given.data, load_settings()))
    with (
        gallery_folder(given.data) as folder,
        Client.of(replace(load_settings(data=str(folder)), cameras=CAMERAS)) as client,
    ):
        rows = [costs(client, given.data, clip) for clip in given.clips]
    print_table(
        [
            "clip",
            "s with neither",
            "× with bodies",
            "× with photo check",
            "× with both",
            "visits with neither",
            "with both",
        ],
        rows,
    )


if __name__ == "__main__":
    main()
