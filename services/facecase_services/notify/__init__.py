"""Passes stored events on to MQTT and webhooks, each in a thread of its own. See docs/integrations.md."""

import threading
import time

from facecase_services.context import Context

_LAST_DELIVERIES = 3
"""Seconds that a stopping service gives its receivers to take what is left."""


def serve(context: Context) -> None:
    from facecase.base.cases import CaseBase
    from facecase.base.connection import connect
    from facecase_services.notify.bookmarks import mqtt_bookmark, webhook_bookmarks
    from facecase_services.notify.mqtt import Broker
    from facecase_services.notify.relay import Relay
    from facecase_services.notify.webhook import Hook

    settings = context.settings
    with connect(settings) as client:
        base = CaseBase(client)
        hooks = zip(settings.webhooks, webhook_bookmarks(settings.webhooks), strict=True)
        relays = [Relay(base, Hook(webhook), bookmark) for webhook, bookmark in hooks]
        if settings.mqtt:
            relays.append(Relay(base, Broker(settings.mqtt, context, base), mqtt_bookmark(settings.mqtt)))
        threads = [threading.Thread(target=relay.run, args=(context.stopping,), daemon=True) for relay in relays]
        for thread in threads:
            thread.start()
        while all(thread.is_alive() for thread in threads):
            context.beat()
            if context.stopping.wait(1):
                break
        deadline = time.monotonic() + _LAST_DELIVERIES
        for thread in threads:
            thread.join(max(0, deadline - time.monotonic()))
