"""How far each receiver has got in the event stream. It is kept in Redis, where all hosts see it."""

import contextlib
import hashlib
from collections.abc import Iterator
from dataclasses import dataclass

from facecase.settings.notify import Mqtt, Webhook
from facecase.settings.rules import Rule, listed
from facecase.store import keys
from facecase.store.lease import Lease
from facecase.store.store import Store, entry_time
from facecase.visits.replay import position
from facecase_services.notify.home_assistant import Topics


@dataclass(frozen=True)
class Bookmark:
    """`name` is for logs and metrics. Neither it nor `key` shows the receiver's address, which may be a secret."""

    name: str
    key: str

    def read(self, base: Store) -> str:
        """The position of the last event dealt with. A new receiver starts at the present."""
        while (found := base.ask("GET", self.key)) is None:
            base.ask("SETNX", self.key, position(base, None))
        return found.decode()

    def move(self, base: Store, entry: str) -> None:
        base.ask("SET", self.key, entry)

    @contextlib.contextmanager
    def turn(self, base: Store, seconds: float) -> Iterator[bool]:
        """Keeps other hosts from this receiver for `seconds` at most. Gives False where another has the turn."""
        lease = Lease(base, f"{self.key}:turn", seconds)
        try:
            yield lease.take()
        finally:
            lease.release()

    def delay(self, base: Store) -> float:
        """Seconds that the oldest undelivered event has waited."""
        waiting = base.entries(keys.EVENTS, self.read(base), 1)
        return max(0, base.clock() - entry_time(waiting[0][0])) if waiting else 0


def webhook_bookmarks(webhooks: list[Webhook]) -> list[Bookmark]:
    """A webhook is known by its name, or else its URL, so hosts that list the same one share its bookmark."""
    known_as = [webhook.name or webhook.url for webhook in webhooks]
    return [
        Bookmark(webhook.name or f"webhook{index + 1}", _key(known_as[index], known_as[:index].count(known_as[index])))
        for index, webhook in enumerate(webhooks)
    ]


def mqtt_bookmark(mqtt: Mqtt) -> Bookmark:
    return Bookmark("mqtt", _key(mqtt.host, Topics(mqtt).availability))


def message_bookmarks(rule: Rule) -> dict[str, Bookmark]:
    """One for each of the rule's addresses."""
    return {
        address: Bookmark(f"rule {rule.name}, address {number}", _key("message", rule.name, address))
        for number, address in enumerate(listed(rule.notify), 1)
    }


def _key(*parts: object) -> str:
    return f"facecase:notify:{hashlib.sha256(repr(parts).encode()).hexdigest()[:32]}"
