"""Passes stored events on to MQTT and webhooks, each in a thread of its own. See docs/integrations.md."""

import threading
import time

from facecase.cases.base import open_base
from facecase.errors import Unavailable
from facecase_services.context import Context
from facecase_services.notify.bookmarks import mqtt_bookmark, webhook_bookmarks

_LAST_DELIVERIES = 3
"""Seconds that a stopping service gives its receivers to take what is left."""


def serve(context: Context) -> None:
    from facecase_services.notify.mqtt import Broker  # `web` reads the bookmarks too, and needs none of these
    from facecase_services.notify.pictures import Pictures
    from facecase_services.notify.relay import Relay
    from facecase_services.notify.webhook import Hook

    settings = context.settings
    with open_base(settings) as base:
        hooks = zip(settings.webhooks, webhook_bookmarks(settings.webhooks), strict=True)
        relays = [Relay(base, Hook(webhook, Pictures(base, settings)), bookmark) for webhook, bookmark in hooks]
        if settings.mqtt:
            relays.append(Relay(base, Broker(settings.mqtt, context, base), mqtt_bookmark(settings.mqtt)))
        threads = [threading.Thread(target=relay.run, args=(context.stopping,), daemon=True) for relay in relays]
        for thread in threads:
            thread.start()
        while all(thread.is_alive() for thread in threads) and not context.stopping.is_set():
            context.beat()
            context.stopping.wait(1)
        if not context.stopping.is_set():  # to return would tell the supervisor that the whole run is done
            raise Unavailable("delivery to a receiver failed unexpectedly")
        deadline = time.monotonic() + _LAST_DELIVERIES
        for thread in threads:
            thread.join(max(0, deadline - time.monotonic()))
