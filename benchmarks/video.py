"""CPU for video files, summed over all our processes and start-up aside, beside the stock OpenCV loop."""

import time
from collections import Counter
from pathlib import Path

import av

from benchmarks.footage import Footage, work_option
from benchmarks.site import Site, gallery_folder
from benchmarks.stock import Stock
from benchmarks.timing import parser, print_table

CLIPS = ["doorway", "room", "doorway, noise", "room, noise", "busy", "flicker", "leaves", "clock", "H.265", "4K"]


def peer_seconds(clip: Path, stock: Stock | None) -> float:
    """Ten frames a second at up to 960 px, every face embedded. Without `stock`, decoding alone."""
    began, due = time.process_time(), 0.0
    with av.open(clip) as file:
        file.streams.video[0].codec_context.thread_count = 1
        for frame in file.decode(video=0):
            if stock and frame.time >= due - 1e-3:
                due += 0.1
                scale = min(1, 960 / frame.width)
                image = frame.to_ndarray(
                    format="bgr24", width=round(frame.width * scale), height=round(frame.height * scale)
                )
                for row in stock.detect(image):
                    stock.embed(image, row)
    return time.process_time() - began


def our_seconds(site: Site, clip: Path) -> tuple[Counter[str], str]:
    """By process, and what became of the visits."""
    before, began = site.cpu(), time.time()
    with site.watching(clip=clip):
        site.wait_for("camera", began, 600, reason="end of file")
        spent = Counter({name: seconds - before[name] for name, seconds in site.cpu().items()})
    statuses = Counter(event["status"] for event in site.seen("left", began))
    return spent, ", ".join(f"{count} {status}" for status, count in sorted(statuses.items()))


def main() -> None:
    options = work_option(parser(__doc__))
    options.add_argument("--clips", nargs="+", choices=CLIPS, default=CLIPS)
    given = options.parse_args()
    footage, stock, rows, shares = Footage(given.data, given.work), Stock(), [], []
    with gallery_folder(given.data) as folder, Site(folder) as site:
        site.ready()
        for name in given.clips:
            clip = footage.clip(name)
            spent, visits = our_seconds(site, clip)
            ours, peer, decoding = spent.total(), peer_seconds(clip, stock), peer_seconds(clip, None)
            beyond = (peer - decoding) / (ours - decoding) if ours > decoding else None
            rows.append((name, decoding, peer, ours, peer / ours, beyond, visits))
            shares.append((name, *spent.values()))
    print_table(["clip", "decoding s", "peer s", "facecase s", "peer / facecase", "beyond decoding", "visits"], rows)
    print_table(["seconds by process", *spent], shares)


if __name__ == "__main__":
    main()
