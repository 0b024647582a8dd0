"""Makes ZeroMQ sockets. Any that reaches beyond loopback is encrypted, and admits only listed keys."""

import itertools
import os
from pathlib import Path
from urllib.parse import urlsplit

import filelock
import zmq

from facecase.errors import ConfigError, Unavailable
from facecase.host.loopback import is_loopback
from facecase.settings import Settings
from facecase.settings.links import LINKS, WORKER_STAGES, Link, process_name
from facecase.store.folder import data_folder, socket_path

Socket = zmq.Socket[bytes]


class Sockets:
    """One process's sockets. `folder` holds the socket files of the links that the settings leave out."""

    def __init__(self, settings: Settings, folder: Path | None = None) -> None:
        self._settings = settings
        self._folder = folder or settings.data_folder / "links"
        self._context: zmq.Context[Socket] = zmq.Context()
        self._held: list[object] = []
        self._guarded = False
        self.share_work(1, 1)

    def share_work(self, worker: int, workers: int) -> None:
        """A worker is a `detect` with its own `extract`. This process is part of one. Cameras go to each in turn."""
        self._worker, self._turns = worker, itertools.cycle(range(1, workers + 1))

    def address(self, link: Link, worker: int | None = None) -> str:
        if link == "events":
            return events_url(self._settings)
        number = (worker or self._worker) if link in WORKER_STAGES else 1
        return getattr(self._settings.links, link) or f"ipc://{self._folder / process_name(link, number)}.sock"

    def listen(self, link: Link, **options: int) -> Socket:
        """Binds a socket. `options` are ZeroMQ's, in lower case."""
        address, socket = self.address(link), self._socket(link, LINKS[link].listening, options)
        if self._needs_keys(link):
            self._guard()
            socket.curve_publickey, socket.curve_secretkey = self._own_keys()
            socket.curve_server = True
        try:
            if address.startswith("ipc://"):
                self._bind_file(socket, Path(address.removeprefix("ipc://")))
            else:
                socket.bind(address.replace("//localhost:", "//127.0.0.1:"))
        except (zmq.ZMQError, OSError) as error:
            cause = os.strerror(error.errno) if error.errno else "Address already in use"
            option = "--events" if link == "events" else f"links.{link}"
            raise Unavailable(
                f"cannot listen on {address}: {cause}. Stop the other facecase run, if there is one, or change {option}"
            ) from None
        return socket

    def connect(self, link: Link, **options: int) -> Socket:
        """Connects a socket, which waits for its listener and reconnects by itself."""
        socket = self._socket(link, LINKS[link].connecting, options)
        if self._needs_keys(link):
            public, secret = self._own_keys()
            listener = self._settings.links.listeners.get(link)
            socket.curve_publickey, socket.curve_secretkey = public, secret
            socket.curve_serverkey = _read_keys(listener)[0] if listener else public
        address = self.address(link, next(self._turns) if link == "detect" else None)
        try:
            socket.connect(address)
        except zmq.ZMQError as error:
            raise ConfigError(f"cannot connect to {address}: {error.strerror}") from None
        return socket

    def _socket(self, link: Link, kind: str, options: dict[str, int]) -> Socket:
        address, socket = self.address(link), self._context.socket(zmq.SocketType[kind])
        socket.linger = 0
        socket.ipv6 = "[" in address
        if self._needs_keys(link):  # either way, a peer that has vanished without closing is noticed
            if kind in ("ROUTER", "DEALER"):
                socket.heartbeat_ivl, socket.heartbeat_timeout = 1000, 5000
            else:  # with heartbeats, libzmq aborts a subscriber that pauses
                socket.tcp_keepalive, socket.tcp_keepalive_idle = 1, 5
                socket.tcp_keepalive_intvl, socket.tcp_keepalive_cnt = 1, 5
        for name, value in options.items():
            setattr(socket, name, value)
        return socket

    def _needs_keys(self, link: Link) -> bool:
        links = self._settings.links
        if is_local(self.address(link)) or (link == "events" and links.open_events):
            return False
        if not links.key:
            or_else = ", or set links.open_events inside a private network" if link == "events" else ""
            raise ConfigError(
                f"{self.address(link)} reaches beyond this machine: make a key with `facecase keys` "
                f"and set links.key and links.allowed{or_else}"
            )
        return True

    def _own_keys(self) -> tuple[bytes, bytes]:
        public, secret = _read_keys(self._settings.links.key or "")
        if not secret:
            raise ConfigError("links.key names a public key: give the .key_secret file")
        return public, secret

    def _guard(self) -> None:
        """CURVE alone would admit any key."""
        from zmq.auth.thread import ThreadAuthenticator

        allowed = self._settings.links.allowed
        if not allowed or not Path(allowed).is_dir():
            raise ConfigError("links.allowed must name a folder of the .key files that may connect")
        if not self._guarded:
            authenticator = ThreadAuthenticator(self._context)
            authenticator.start()
            authenticator.configure_curve(location=allowed)
            self._held.append(authenticator)
            self._guarded = True

    def _bind_file(self, socket: Socket, path: Path) -> None:
        """A second bind would silently take the path over, so a lock stands beside it."""
        if len(bytes(path)) > zmq.IPC_PATH_MAX_LEN:
            raise ConfigError(f"{path} is too long for a socket file: choose a shorter path")
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = filelock.FileLock(f"{path}.lock", timeout=0, mode=0o600, thread_local=False)
        lock.acquire()
        self._held.append(lock)
        socket.bind(f"ipc://{path}")
        path.chmod(0o600)


def events_url(settings: Settings) -> str:
    """Where events are published: by default a socket file in the data folder, which only its owner can open."""
    return settings.events or f"ipc://{socket_path(data_folder(settings), 'events.sock')}"


def is_local(address: str) -> bool:
    """Whether only this machine can reach an endpoint. Raises `ConfigError` for a malformed one."""
    if address.startswith("ipc://") and address[6:7] not in ("", "@", "*"):
        return True
    try:
        parts = urlsplit(address)
        if parts.scheme != "tcp" or not parts.hostname or not parts.port or parts.path or ";" in address:
            raise ValueError
    except ValueError:
        raise ConfigError(f"{address!r} is no endpoint: write tcp://HOST:PORT or ipc://PATH") from None
    return is_loopback(parts.hostname)


def _read_keys(path: str) -> tuple[bytes, bytes | None]:
    from zmq.auth.certs import load_certificate

    try:
        return load_certificate(path)
    except (OSError, ValueError):
        raise ConfigError(f"{path} is no readable key file: make one with `facecase keys`") from None
