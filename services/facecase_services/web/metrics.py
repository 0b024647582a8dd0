"""Every Prometheus metric. No label names a person, a track or an address. See docs/metrics.md."""

import contextlib
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import msgspec
import psutil
from prometheus_client import CollectorRegistry, Counter, Histogram, disable_created_metrics, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from facecase.alerts.rulebook import rules_in_force
from facecase.errors import Unavailable
from facecase.pipeline.views import View
from facecase_services.context import Process
from facecase_services.notify.bookmarks import message_bookmarks, mqtt_bookmark, webhook_bookmarks

if TYPE_CHECKING:
    from facecase_services.web.site import Site

_SECONDS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2, 5)
_SHARES = (0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8)
_FRAMES = {
    "read": "Frames read from the camera.",
    "decoded": "Frames decoded. The others were not needed.",
    "analysed": "Frames searched for faces.",
    "dropped": "Frames dropped for being late.",
    "damaged": "Frames that could not be decoded.",
}

disable_created_metrics()  # type: ignore[no-untyped-call]


class PipelineMetrics:
    """What is counted from the views as they pass."""

    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        self._frames = {name: self._counter(f"frames_{name}", text, "camera") for name, text in _FRAMES.items()}
        self._outages = self._counter("camera_outages", "Times that a camera went down.", "camera")
        self._decisions = self._counter("decisions", "Tracks decided, or decided anew.", "camera", "status")
        self._stages = self._histogram("stage_seconds", "A stage's time for one frame.", _SECONDS, "stage")
        self._delay = self._histogram("delay_seconds", "From a frame's arrival to its match.", _SECONDS, "camera")
        self._hidden = self._histogram("occlusion_share", "The hidden share of a decided face.", _SHARES, "camera")

    def _counter(self, name: str, text: str, *labels: str) -> Counter:
        return Counter(name, text, labels, "facecase", registry=self.registry)

    def _histogram(self, name: str, text: str, buckets: tuple[float, ...], label: str) -> Histogram:
        return Histogram(name, text, [label], "facecase", registry=self.registry, buckets=buckets)

    def observe(self, view: View, last: View | None) -> None:
        camera = view.camera
        if last is None:  # a series that first appears at 1 would lose that step in `increase`
            self._outages.labels(camera)
            for status in ("known", "unknown", "unclear"):
                self._decisions.labels(camera, status)
        if not view.up and view.reason and not (last and not last.up and last.reason):
            self._outages.labels(camera).inc()
        before = msgspec.structs.asdict(last.counts) if last and last.counts.read <= view.counts.read else {}
        for name, counter in self._frames.items():
            counter.labels(camera).inc(max(0, getattr(view.counts, name) - before.get(name, 0)))
        for stage, seconds in view.stages.items():
            self._stages.labels(stage).observe(seconds)
        if view.delay is not None:
            self._delay.labels(camera).observe(view.delay)
        counted = {(each.track, each.decision.status) for each in (last.tracks if last else []) if each.decision}
        for track in view.tracks:
            if track.decision and (track.track, track.decision.status) not in counted:
                self._decisions.labels(camera, track.decision.status).inc()
                self._hidden.labels(camera).observe(1 - track.decision.occlusion.visible_share)


class _Readings:
    """What is read at the moment of a scrape."""

    def __init__(self, site: "Site") -> None:
        self._site = site

    def collect(self) -> Iterator[Metric]:
        yield from self._cameras()
        yield from self._base()
        yield from _processes(self._site.context.processes())

    def _cameras(self) -> Iterator[Metric]:
        site = self._site
        views = {name: state.view for name, state in site.watch.latest_views().items()}
        up = {name: name in views and views[name].up for name in site.cameras()}
        yield _family("camera_up", "1 while a camera sends frames.", "camera", up.items())
        faces = ((name, len(view.tracks)) for name, view in views.items())
        yield _family("faces_in_view", "Faces that a camera sees now.", "camera", faces)
        bad = {"web": site.watch.bad_messages, "redis": site.base.skipped.total()}
        for view in sorted(views.values(), key=lambda view: view.time):
            bad |= view.bad_messages
        yield _family("bad_messages_total", "Unreadable messages that were skipped.", "stage", bad.items())

    def _base(self) -> Iterator[Metric]:
        site, settings = self._site, self._site.settings
        held, problems = site.condition()
        yield GaugeMetricFamily("facecase_healthy", "1 while /healthz passes.", not problems)
        yield GaugeMetricFamily("facecase_redis_up", "1 while Redis answers.", held is not None)
        if held is None:
            return
        yield GaugeMetricFamily("facecase_people", "People enrolled.", held.people)
        yield GaugeMetricFamily("facecase_cases", "Faces kept of them.", held.cases)
        yield GaugeMetricFamily("facecase_review_queue_length", "Visits that wait for a verdict.", held.waiting)
        yield GaugeMetricFamily("facecase_reviews_pending", "Reviews pushed and not yet applied.", held.reviews)
        bookmarks = webhook_bookmarks(settings.webhooks) + ([mqtt_bookmark(settings.mqtt)] if settings.mqtt else [])
        with contextlib.suppress(Unavailable):
            for rule in rules_in_force(site.base, settings):
                bookmarks += message_bookmarks(rule).values()
            delays = {bookmark.name: bookmark.delay(site.base) for bookmark in bookmarks}
            yield _family("receiver_delay_seconds", "The oldest undelivered event's age.", "receiver", delays.items())


def _processes(processes: list[Process]) -> Iterator[Metric]:
    usage = {}
    for process in processes:
        with contextlib.suppress(psutil.Error):
            each = psutil.Process(process.pid)
            usage[process.name] = sum(each.cpu_times()[:2]), each.memory_info().rss, each.num_fds()
    up = ((process.name, process.ready) for process in processes)
    yield _family("process_up", "1 while a process is ready.", "process", up)
    restarts = ((process.name, process.restarts) for process in processes)
    yield _family("process_restarts_total", "Times that a process was started again.", "process", restarts)
    texts = {"cpu_seconds_total": "CPU time used.", "resident_memory_bytes": "Memory held.", "open_fds": "Open files."}
    for column, (name, text) in enumerate(texts.items()):
        yield _family(f"process_{name}", text, "process", ((process, row[column]) for process, row in usage.items()))


def _family(name: str, text: str, label: str, values: Iterable[tuple[str, float]]) -> Metric:
    kind = CounterMetricFamily if name.endswith("_total") else GaugeMetricFamily
    family = kind(f"facecase_{name}", text, labels=[label])
    for key, value in values:
        family.add_metric([key], value)
    return family


def exposition(site: "Site") -> bytes:
    return generate_latest(site.metrics.registry) + generate_latest(_Readings(site))
