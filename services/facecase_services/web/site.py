"""What the routes share: the settings, the case base, the cameras' latest views and the photo worker."""

from typing import Annotated

from fastapi import Depends, Request

from facecase.cases.base import CaseBase
from facecase.cases.counts import Counts, counts
from facecase.errors import ConfigError, Unavailable
from facecase.settings.added import added_cameras
from facecase_services.context import Context
from facecase_services.web.metrics import PipelineMetrics
from facecase_services.web.photo_worker import PhotoWorker
from facecase_services.web.tokens import Holder
from facecase_services.web.watch import Watch


class Site:
    def __init__(self, context: Context, base: CaseBase) -> None:
        self.context, self.settings, self.base = context, context.settings, base
        self.metrics = PipelineMetrics()
        self.watch = Watch(context.subscribe_views(), self.metrics.observe)
        self.photo_worker = PhotoWorker(context.settings)

    def cameras(self) -> list[str]:
        """This host's cameras: those in its settings, those added on the page, and any that `match` tells of."""
        try:
            added = added_cameras(self.settings)
        except ConfigError:
            added = {}
        heard = self.watch.latest_views() if self.settings.links.elsewhere or not self.context.processes() else {}
        return list({**self.settings.cameras, **added, **heard})

    def condition(self) -> tuple[Counts | None, list[str]]:
        """The base's counts, or None if Redis does not answer, and a line for each problem of the pipeline."""
        problems = [
            f"the {process.name} process is not running" for process in self.context.processes() if not process.ready
        ]
        failing = {stage for latest in self.watch.latest_views().values() for stage in latest.view.failing}
        problems += [f"the {stage} process fails at its work: see the log" for stage in sorted(failing)]
        if not problems and self.cameras() and self.watch.is_silent():
            problems.append("nothing comes through the pipeline")
        try:
            return counts(self.base), problems
        except Unavailable as error:
            return None, [*problems, str(error)]


async def _site(request: Request) -> Site:
    return request.app.state.site


async def _holder(request: Request) -> Holder:
    return request.state.holder


TheSite = Annotated[Site, Depends(_site)]
You = Annotated[Holder, Depends(_holder)]
