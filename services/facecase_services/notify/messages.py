"""Sends the messages of rules through Apprise: ntfy, Telegram, e-mail and the rest."""

import logging
import re
import threading
import time

import msgspec

from facecase.alerts.wording import alert_message
from facecase.cases.records import seconds
from facecase.errors import ConfigError, Refused, Unavailable
from facecase.events import Alert, CameraAlert, Event
from facecase.settings import Settings
from facecase.settings.rules import Rule, listed
from facecase.store.store import Store
from facecase_services.notify.bookmarks import message_bookmarks
from facecase_services.notify.pictures import Pictures, blank_picture
from facecase_services.notify.relay import Deferred, Relay

log = logging.getLogger(__name__)

_TIMEOUT = 20
_TOO_OLD = 86_400
_OWN_HOST_FIRST = 5
"""Seconds that another host leaves a message to the camera's own, since only that one has the scene."""
_MAY_PASS = ("401", "403", "408", "429")
"""Answers in the 400s that a later try may not get."""


class MessageService:
    """One address of a rule. `label` is safe to show, and no error or log line holds more of the address than that."""

    def __init__(self, rule: Rule, address: str) -> None:
        import apprise  # slow to load, and most sites have no address

        logging.getLogger("apprise").propagate = False  # its warnings quote addresses
        # By default a message has the phone fetch an icon from GitHub, and an address may name local files to send.
        asset = apprise.AppriseAsset(
            app_id="facecase",
            app_desc="facecase",
            app_url="",
            image_url_mask="",
            image_url_logo="",
            image_path_mask=False,
            allow_path=[],
            http_redirects=False,
            interpret_emojis=False,
        )
        number = listed(rule.notify).index(address) + 1
        if not (service := apprise.Apprise.instantiate(address.strip(), asset=asset)):
            raise ConfigError(
                f"rule {rule.name}: address {number} is not one that Apprise knows, such as ntfy://HOST/TOPIC"
            )
        self.label = f"address {number} ({service.service_name})"
        self._title, self._apprise = f"facecase: {rule.name}", apprise.Apprise(service, asset=asset)

    def send(self, text: str, jpeg: bytes | None) -> bool:
        """Returns False where the service refused the picture and took the text alone."""
        try:
            self._notify(text, jpeg)
        except Refused:
            if not jpeg:
                raise
            self._notify(text, None)
            return False
        return True

    def _notify(self, text: str, jpeg: bytes | None) -> None:
        from apprise.attachment.memory import AttachMemory

        picture = AttachMemory(jpeg, "scene.jpg", "image/jpeg") if jpeg else None
        text = text.replace("@", "@\u200b")  # or a name such as @everyone would ring a whole chat
        with self._apprise.notify(text, self._title, body_format="text", attach=picture, timeout=_TIMEOUT) as result:
            if result:
                return
            answer = re.search(r"error=(\d{3})", " ".join(entry.message for entry in result.logs()))
        if not answer:
            raise Unavailable("it cannot be reached, or did not take the message")
        raise (Refused if answer[1][0] == "4" and answer[1] not in _MAY_PASS else Unavailable)(
            f"it answered {answer[1]}"
        )


class MessageTest(msgspec.Struct, frozen=True):
    """What became of a test message. `problem` is None where it was taken with its picture."""

    address: str
    sent: bool
    problem: str | None


def message_services(rule: Rule) -> list[MessageService]:
    """Raises `ConfigError` for an address that cannot be right."""
    return [MessageService(rule, address) for address in listed(rule.notify)]


def send_test(rule: Rule) -> list[MessageTest]:
    """Sends a message with a grey picture to each of a rule's addresses. It raises no alert."""
    if not rule.notify:
        raise Refused(f"the rule {rule.name} has no address to send to: give it one under `notify`")

    def trial(service: MessageService) -> MessageTest:
        try:
            whole = service.send("This is a test. Alerts of this rule will arrive here.", blank_picture())
        except (Refused, Unavailable) as error:
            return MessageTest(service.label, False, str(error))
        return MessageTest(service.label, True, None if whole else "it took the text, but refused the picture")

    return [trial(service) for service in message_services(rule)]


class _Recipient:
    """A relay's destination: one address, for the alerts of one rule."""

    timeout = 2.0 * _TIMEOUT

    def __init__(self, rule: Rule, address: str, pictures: Pictures, own_cameras: set[str]) -> None:
        self.rule, self._service = rule, MessageService(rule, address)
        self._pictures, self._own_cameras = pictures, own_cameras
        self._deferred = "", 0.0

    def tend(self) -> None:
        pass

    def wants(self, event: Event) -> bool:
        return isinstance(event, Alert) and event.rule == self.rule.name

    def deliver(self, event: Event) -> None:
        assert isinstance(event, Alert)
        if event.late and not isinstance(event, CameraAlert) and time.time() - seconds(event.time) > _TOO_OLD:
            raise Refused("the visit is more than a day old")
        if event.camera not in self._own_cameras:
            if self._deferred[0] != event.id:
                self._deferred = event.id, time.monotonic() + _OWN_HOST_FIRST
            if time.monotonic() < self._deferred[1]:
                raise Deferred
        self._service.send(alert_message(event, self.rule.local_zone()), self._pictures.scene(event))


class MessageRelays:
    """A relay and a thread for each address of each rule, so that a dead service delays no other."""

    def __init__(self, base: Store, settings: Settings) -> None:
        self.own_cameras: set[str] = set()
        self._base, self._pictures = base, Pictures(base, settings)
        self._running: dict[tuple[str, str], tuple[_Recipient, threading.Thread, threading.Event]] = {}
        self._unusable: set[tuple[str, str]] = set()
        for rule in settings.rules:
            message_services(rule)

    def follow(self, rules: list[Rule]) -> None:
        """Starts and ends relays to match the rules. Call it before raising their alerts."""
        wanted = {(rule.name, address): rule for rule in rules for address in listed(rule.notify)}
        for key in self._running.keys() - wanted.keys():
            self._running.pop(key)[2].set()
        for key, rule in wanted.items():
            if key not in self._running and key not in self._unusable:
                self._start(rule, key[1])
            if key in self._running and not self._running[key][1].is_alive():
                del self._running[key]
            elif key in self._running:
                self._running[key][0].rule = rule

    def close(self, patience: float) -> None:
        deadline, running = time.monotonic() + patience, list(self._running.values())
        for _, _, stopping in running:
            stopping.set()
        for _, thread, _ in running:
            thread.join(max(0, deadline - time.monotonic()))

    def _start(self, rule: Rule, address: str) -> None:
        try:
            recipient = _Recipient(rule, address, self._pictures, self.own_cameras)
        except ConfigError as error:  # the host that saved it may have an Apprise plug-in that this one lacks
            log.error("%s", error)
            self._unusable.add((rule.name, address))
            return
        relay = Relay(self._base, recipient, message_bookmarks(rule)[address])
        stopping = threading.Event()
        thread = threading.Thread(target=relay.run, args=(stopping,), daemon=True)
        thread.start()
        self._running[rule.name, address] = recipient, thread, stopping
