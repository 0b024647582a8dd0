"""What each host that shares a Redis says of itself and its cameras. No picture and no address is in it."""

import hashlib
import socket

import msgspec
from msgspec.structs import replace

from facecase.events import timestamp
from facecase.settings import Settings
from facecase.store import keys
from facecase.store.store import Store

REPORT_EVERY = 10.0
_SILENT_AFTER = 3.5 * REPORT_EVERY
_FORGOTTEN_AFTER = 7 * 86400


class CameraHealth(msgspec.Struct, frozen=True):
    camera: str
    up: bool
    reason: str | None


class Host(msgspec.Struct, frozen=True):
    """`heard` is a Unix time by Redis's clock. `problems` is empty while all of its processes work."""

    host_id: str
    name: str
    heard: float
    problems: list[str]
    cameras: list[CameraHealth]


def host_id(settings: Settings) -> str:
    """The same after a restart, and different for two runs on one machine."""
    place = socket.gethostname(), str(settings.data_folder), settings.events
    return hashlib.sha256(repr(place).encode()).hexdigest()[:16]


def report(store: Store, settings: Settings, problems: list[str], cameras: list[CameraHealth]) -> None:
    host = Host(host_id(settings), socket.gethostname(), store.clock(), problems, cameras)
    store.ask("HSET", keys.HOSTS, host.host_id, msgspec.json.encode(host))


def withdraw(store: Store, *host_ids: str) -> None:
    if host_ids:
        store.ask("HDEL", keys.HOSTS, *host_ids)


def hosts(store: Store) -> list[Host]:
    """All hosts, by name. A silent one has its cameras down, until they are taken over or a week passes."""
    now, reported = store.clock(), {host.host_id: host for host in store.scan(keys.HOSTS, Host)}.values()
    heard = [host for host in reported if now - host.heard < _SILENT_AFTER]
    watched = {each.camera for host in heard for each in host.cameras}
    silent = []
    for host in (host for host in reported if now - host.heard >= _SILENT_AFTER):
        lost = [CameraHealth(each.camera, False, "its host is silent") for each in host.cameras]
        lost = [each for each in lost if each.camera not in watched]
        if lost and now - host.heard < _FORGOTTEN_AFTER:
            silent.append(
                replace(host, problems=[f"nothing has been heard since {timestamp(host.heard)}"], cameras=lost)
            )
        else:
            withdraw(store, host.host_id)
    return sorted([*heard, *silent], key=lambda host: (host.name, host.host_id))
