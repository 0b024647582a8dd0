"""The alerts of all hosts, and acknowledging them."""

from typing import Annotated

import msgspec
from fastapi import APIRouter, Query

from facecase.alerts import records
from facecase.alerts.records import Acknowledgement, StoredAlert
from facecase.alerts.wording import alert_summary
from facecase.events import VisitAlert
from facecase_services.web.api.answers import Limit, answers
from facecase_services.web.site import TheSite, You

router = APIRouter(prefix="/api/alerts")


class AlertSummary(msgspec.Struct):
    """`event` caused it, and leads to the visit under /api/visits. `track` is null for a camera that is down."""

    id: str
    rule: str
    event: str
    track: str | None
    time: str
    camera: str
    summary: str
    late: bool
    acknowledged: Acknowledgement | None


class AlertList(msgspec.Struct):
    alerts: list[AlertSummary]
    next: str | None


@router.get("")
@answers
def list_alerts(
    site: TheSite,
    open_only: Annotated[bool, Query(alias="open")] = False,
    cursor: Annotated[str | None, Query(pattern="^[0-9a-f:]{1,64}$")] = None,
    limit: Limit = 50,
) -> AlertList:
    """Newest first; with open=true, only those that nobody has acknowledged. Pass `next` as the `cursor` for more."""
    found = records.alerts(site.base, open_only=open_only, before=cursor, limit=limit)
    return AlertList([_summary(each) for each in found], found[-1].cursor if len(found) == limit else None)


@router.post("/{alert}/acknowledge")
@answers
def acknowledge_alert(site: TheSite, you: You, alert: str) -> AlertSummary:
    """Notes that the token's holder has seen it. The first to do so stays on record."""
    return _summary(records.acknowledge(site.base, alert, you.name))


def _summary(stored: StoredAlert) -> AlertSummary:
    alert = stored.alert
    return AlertSummary(
        id=alert.id,
        rule=alert.rule,
        event=alert.event,
        track=alert.track if isinstance(alert, VisitAlert) else None,
        time=alert.time,
        camera=alert.camera,
        summary=alert_summary(alert),
        late=alert.late,
        acknowledged=stored.acknowledged,
    )
