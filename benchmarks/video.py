"""CPU for video files, summed over all our processes and start-up aside, beside a Frigate-shaped OpenCV loop."""

import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from benchmarks import peers
from benchmarks.footage import Footage, work_option
from benchmarks.site import Site, gallery_folder
from benchmarks.stock import Stock
from benchmarks.timing import parser, print_table

HEADLINE = ["crowd, five times", "room", "doorway, noise, 45 s"]
OTHERS = ["doorway", "doorway, noise", "room, noise", "busy", "flicker", "leaves", "clock", "H.265", "4K"]


def peer_seconds(loop: Callable[..., None], *arguments: object) -> float:
    began = time.process_time()
    loop(*arguments)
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
    options.add_argument("--clips", nargs="+", choices=HEADLINE + OTHERS, default=HEADLINE + OTHERS)
    options.add_argument("--every-face", action="store_true", help="compare with a loop that embeds every face instead")
    given = options.parse_args()
    loop = peers.every_face if given.every_face else peers.frigate_shaped
    footage, stock, rows, shares = Footage(given.data, given.work), Stock(), [], []
    with gallery_folder(given.data) as folder, Site(folder) as site:
        site.ready()
        for name in given.clips:
            clip = footage.clip(name)
            spent, visits = our_seconds(site, clip)
            ours, peer, decoding = spent.total(), peer_seconds(loop, clip, stock), peer_seconds(peers.decode_only, clip)
            beyond = (peer - decoding) / (ours - decoding) if ours > decoding else None
            rows.append((name, decoding, peer, ours, peer / ours, beyond, visits))
            shares.append((name, *spent.values()))
    print_table(["clip", "decoding s", "peer s", "facecase s", "peer / facecase", "beyond decoding", "visits"], rows)
    print_table(["seconds by process", *spent], shares)


if __name__ == "__main__":
    main()
