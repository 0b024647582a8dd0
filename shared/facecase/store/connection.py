"""Connects to the embedded Redis or the user's own, and puts its failures into words."""

import contextlib
import socket
import time
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

import redis
from redis import exceptions
from redis.backoff import NoBackoff
from redis.retry import Retry
from redis.sentinel import MasterNotFoundError, Sentinel

from facecase.errors import Unavailable
from facecase.names import printable
from facecase.settings import Settings
from facecase.store import keys
from facecase.store.address import RedisAddress, parse_address
from facecase.store.embedded import EmbeddedServer
from facecase.store.folder import data_folder

LONGEST_BLOCK = 2.0
"""The most seconds that a blocking read waits. It must stay well under the socket's timeout."""

_DEFAULTS = {
    "protocol": 2,
    "driver_info": None,  # announcing it takes a command newer than Redis 7.0
    "socket_timeout": 5,
    "socket_connect_timeout": 3,
    "retry": Retry(NoBackoff(), 0),  # a blind resend could push a review twice
    "max_connections": 1000,
}


class Server(redis.Redis):
    """A client that knows where its server is. `url` holds no password, and `embedded` is None for the user's own."""

    url = "Redis"
    embedded: EmbeddedServer | None = None


class _RevivingConnection(redis.UnixDomainSocketConnection):
    def __init__(self, server: EmbeddedServer, **options: Any) -> None:
        super().__init__(**options)  # type: ignore[no-untyped-call]
        self._server = server

    def _connect(self) -> socket.socket:
        self._server.ensure_running()
        return super()._connect()  # type: ignore[no-untyped-call]


@contextlib.contextmanager
def connect(settings: Settings) -> Iterator[Server]:
    """A client for a server that is fit to hold the case base. It works again whenever a lost server is back."""
    with contextlib.ExitStack() as stack:
        if settings.redis:
            client = _outside(parse_address(settings.redis), stack)
        else:
            client = _embedded(EmbeddedServer(data_folder(settings)), stack)
        stack.callback(client.connection_pool.disconnect, inuse_connections=False)
        with explained(client):
            _await_loading(client)
            check_server(client)
        yield client


def _embedded(server: EmbeddedServer, stack: contextlib.ExitStack) -> Server:
    stack.enter_context(server.used())
    path = server.socket_path()
    options: dict[str, Any] = _DEFAULTS | {"socket_timeout": 30}  # it answers a write only once the disk has
    client = Server(connection_pool=redis.ConnectionPool(_RevivingConnection, server=server, path=str(path), **options))
    client.url, client.embedded = f"unix://{quote(bytes(path))}", server
    return client


def _outside(address: RedisAddress, stack: contextlib.ExitStack) -> Server:
    options: dict[str, Any] = _DEFAULTS | address.options
    if options.get("connection_class") is redis.SSLConnection:
        # Until a first reply is read, redis-py takes TLS 1.3's session tickets for stray data and drops the connection.
        options.setdefault("client_name", "facecase")
    watchers = {name: options.pop(f"sentinel_{name}", None) for name in ("username", "password")}
    if address.sentinels:
        options["ssl"] = options.pop("connection_class", None) is redis.SSLConnection
        watchers = options | watchers | {"db": 0, "socket_timeout": 1, "socket_connect_timeout": 1}
        sentinel: Any = Sentinel(address.sentinels, sentinel_kwargs=watchers)
        for watcher in sentinel.sentinels:
            stack.callback(watcher.close)
        client: Server = sentinel.master_for(address.service, redis_class=Server, **options)
    else:
        client = Server(connection_pool=redis.ConnectionPool(**options))
    client.url = address.shown
    return client


def _await_loading(client: redis.Redis) -> None:
    while True:
        try:
            client.exists(keys.FORMAT)
            return
        except exceptions.BusyLoadingError:
            time.sleep(0.02)


def server_info(client: redis.Redis) -> dict[str, Any]:
    """What INFO says, or nothing where the server does not let us ask."""
    try:
        return dict(client.info())
    except exceptions.ResponseError:
        return {}


def check_server(client: redis.Redis) -> None:
    """Raises `Unavailable` for a server that could lose cases, or that holds a base of another format."""
    info = server_info(client)
    if int(str(info.get("redis_version", 7)).partition(".")[0]) < 7:
        raise Unavailable(f"Redis {info['redis_version']} is too old: facecase needs version 7 or later")
    if info.get("cluster_enabled"):
        raise Unavailable("this Redis is a cluster: facecase needs a single server, with or without Sentinel")
    if (policy := info.get("maxmemory_policy", "")).startswith("allkeys"):
        raise Unavailable(f"Redis may evict cases, as its maxmemory-policy is {policy}: set that to noeviction")
    found: Any = client.get(keys.FORMAT)
    if found not in (None, keys.FORMAT_VERSION):
        version = printable(found.decode(errors="replace"), 20)
        raise Unavailable(f"the case base has format {version}, which this release cannot read: upgrade facecase")


@contextlib.contextmanager
def explained(client: redis.Redis) -> Iterator[None]:
    """Turns redis-py's errors into `Unavailable`."""
    try:
        yield
    except exceptions.RedisError as error:
        raise Unavailable(_explanation(client, error)) from None


def _explanation(client: redis.Redis, error: exceptions.RedisError) -> str:
    embedded = getattr(client, "embedded", None)
    who = "the embedded Redis" if embedded else f"Redis at {getattr(client, 'url', 'its address')}"
    # A failed pipeline's message quotes the command, and an unknown command's its arguments: names, or a password.
    cause = printable(str(error).rpartition("caused error: ")[2].partition(", with args")[0], 200).rstrip(".")
    if embedded and (full := embedded.full_disk()):
        return full
    match error:
        case exceptions.AuthenticationError():
            return f"{who} refuses the user or password: give them as redis://USER:PASSWORD@HOST"
        case exceptions.NoPermissionError():
            return f"{who} denies a command ({cause}): docs/redis.md gives the ACL that facecase needs"
        case exceptions.OutOfMemoryError():
            return f"{who} is out of memory: raise its maxmemory, or keep less with [retention]"
        case exceptions.ReadOnlyError():
            return f"{who} is a read-only replica: name the primary, or use a redis+sentinel:// URL"
        case exceptions.BusyLoadingError():
            return f"{who} is still loading its data"
        case MasterNotFoundError():
            return f"no Sentinel of {who} names a primary: check the addresses, service name and sentinel_password"
        case exceptions.ConnectionError() | exceptions.TimeoutError():
            return f"cannot reach {who} ({cause})" + ("" if embedded else ": check that it runs, and the URL")
    if "MISCONF" in cause:
        return f"{who} cannot write to its disk, which may be full: free some space there"
    return f"{who} answered with an error: {cause}"
