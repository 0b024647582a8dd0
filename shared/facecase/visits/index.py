"""Finds the kept visits that show a face. Grouping, search and forgetting all go through this one index.

Redis holds a short sketch of each kept look, in shards. A process mirrors the sketches, ranks visits by them, and
then fetches and compares only the nearest looks in full.
"""

import functools
import itertools
import logging
import math
import threading
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from facecase.cases.crops import Crop
from facecase.methods import Comparer, Comparison, Describer, Description, Method
from facecase.store import keys
from facecase.store.store import Store, batches
from facecase.visits.records import KeptLook, kept_looks

_PAGE = 100
_MOST_WITNESSES = 8
_Shard = tuple[list[str], np.ndarray]
"""Tracks, and their sketches as rows of length 1."""

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class VisitMatch:
    """A kept visit, and how alike its face is to the one that was asked about. See `methods.Comparison`."""

    track: str
    strength: float
    resemblance: float


class VisitIndex:
    """Safe for several threads. A model is loaded only for a picture that this method has not described."""

    def __init__(self, base: Store, method: Method) -> None:
        self.method = method
        self._base = base
        self._versions: dict[bytes, bytes] = {}
        self._shards: dict[bytes, _Shard] = {}
        self._blank: dict[bytes, list[str]] = {}  # by shard: tracks whose picture shows no face
        self._unsketched: dict[str, np.ndarray | None] = {}  # of looks stored by another method or an earlier release
        self._lock = threading.RLock()

    def __len__(self) -> int:
        return self._base.ask("ZCARD", keys.KEPT)

    def refresh(self) -> None:
        """Loads the shards that have changed, which also drops erased faces from memory."""
        if not self.method.sketch:
            return
        with self._lock:
            versions = self._base.ask("HGETALL", keys.SKETCH_VERSIONS)
            changed = {shard for shard, _ in versions.items() ^ self._versions.items()}
            stored = self._base.ask_all(("HGETALL", keys.sketches(shard.decode())) for shard in changed)
            start = f"{self.method.key}\0".encode()
            for shard, fields in zip(changed, stored, strict=True):
                own = {track.decode(): raw[len(start) :] for track, raw in fields.items() if raw.startswith(start)}
                self._blank[shard] = [track for track, sketch in own.items() if not sketch]
                self._shards[shard] = _shard({track: sketch for track, sketch in own.items() if sketch})
            if changed and self._unsketched:
                kept = set(self._base.texts("ZRANGE", keys.KEPT, 0, -1))
                self._unsketched = {track: sketch for track, sketch in self._unsketched.items() if track in kept}
            self._versions = versions

    def matches(self, faces: Sequence[Description], least: float) -> list[VisitMatch]:
        """Every kept visit whose resemblance to one of these faces of one person reaches `least`, best first."""
        if not faces:
            return []
        self.refresh()
        self._sketch_the_rest()
        found: list[VisitMatch] = []
        for tracks in batches(self._ranked(faces), _PAGE):
            page = [match for match in self.compare(faces, tracks) if match.resemblance >= least]
            found += page
            if self.method.sketch and len(page) < _PAGE // 20:  # those further down are less alike still
                break
        return sorted(found, key=lambda match: (-match.strength, match.track))

    def nearest(self, face: Description, most: int) -> list[str]:
        """The tracks most worth comparing with a face. Where the method has no sketches, these are the newest."""
        self.refresh()
        return list(itertools.islice(self._ranked([face]), most))

    def compare(self, faces: Sequence[Description], tracks: Iterable[str]) -> list[VisitMatch]:
        """One match for each of these tracks whose face is still kept."""
        return [
            VisitMatch(track, alike.strength, alike.resemblance)
            for track, description in self.descriptions(tracks).items()
            if (alike := self.likeness(faces, description))
        ]

    def likeness(self, faces: Sequence[Description], other: Description) -> Comparison | None:
        """The best of `other`'s comparisons with `faces`, lowered because each face gives a stranger another try."""
        found = []
        for face in faces:
            try:
                found.append(self._comparer.compare(face, other))
            except ValueError:
                self._base.skip("description")
        if not found:
            return None
        strength, resemblance = max(each.strength for each in found), max(each.resemblance for each in found)
        return Comparison(strength - math.log10(len(found)), resemblance - math.log10(len(found)))

    def descriptions(self, tracks: Iterable[str]) -> dict[str, Description]:
        """The faces of those of these tracks that still keep one."""
        looks = kept_looks(self._base, tracks)
        return {track: description for track, look in looks.items() if (description := self._description(look))}

    def witnesses(self, tracks: Iterable[str]) -> list[Description]:
        """The faces of the first few of these tracks, which surely show someone.

        They can vouch for further visits, since a site's own pictures match each other better than a photo does.
        """
        return list(self.descriptions(itertools.islice(tracks, _MOST_WITNESSES)).values())

    def describe(self, crop: Crop) -> Description | None:
        """None for a damaged picture, and for an eye strip under a method that needs whole faces."""
        if crop.strip and self.method.name != "eyestrip":
            return None
        try:
            face = crop.face()
        except ValueError:
            self._base.skip("crop")
            return None
        return self._describer.describe(face)

    def _description(self, look: KeptLook) -> Description | None:
        if not look.description:
            return None
        return Description(look.description) if look.method_key == self.method.key else self.describe(look.crop)

    def _ranked(self, faces: Sequence[Description]) -> Iterator[str]:
        if not self.method.sketch:
            return iter(self._base.texts("ZREVRANGE", keys.KEPT, 0, -1))
        with self._lock:
            others = {track: sketch.tobytes() for track, sketch in self._unsketched.items() if sketch is not None}
            shards = [shard for shard in (*self._shards.values(), _shard(others)) if shard[0]]
        probes = [sketch for face in faces if (sketch := self._sketch(face)) is not None]
        if not shards or not probes:
            return iter(())
        tracks = list(itertools.chain.from_iterable(tracks for tracks, _ in shards))
        columns = np.array(probes, np.float32).T
        nearness = np.concatenate([(rows @ columns).max(1) for _, rows in shards])
        return (tracks[place] for place in np.argsort(-nearness))

    def _sketch_the_rest(self) -> None:
        """Covers the looks that have no sketch of this method in Redis, so that a search misses none."""
        with self._lock:
            sketched = [*(tracks for tracks, _ in self._shards.values()), *self._blank.values()]
            if not self.method.sketch or sum(map(len, sketched)) >= len(self):
                return
            missing = set(self._base.texts("ZRANGE", keys.KEPT, 0, -1)).difference(self._unsketched, *sketched)
            if len(missing) > 1000:
                log.info("reading %d visits that an earlier release or another method stored", len(missing))
            for tracks in batches(missing, _PAGE):
                found = self.descriptions(tracks)
                self._unsketched |= {track: self._sketch(found[track]) if track in found else None for track in tracks}

    def _sketch(self, face: Description) -> np.ndarray | None:
        try:
            return self.method.sketch(face) if self.method.sketch else None
        except ValueError:
            self._base.skip("description")
            return None

    @functools.cached_property
    def _comparer(self) -> Comparer:
        return self.method.comparer()

    @functools.cached_property
    def _describer(self) -> Describer:
        return self.method.describer()


def _shard(sketches: dict[str, bytes]) -> _Shard:
    rows = np.frombuffer(b"".join(sketches.values()), np.int8).reshape(len(sketches), -1 if sketches else 0)
    vectors = rows.astype(np.float32)
    return list(sketches), vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9)
