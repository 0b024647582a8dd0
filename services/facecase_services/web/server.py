"""Runs the app under Uvicorn, as one of the supervisor's services."""

import asyncio
import contextlib
import logging
import os
import socket
from collections.abc import Generator

import uvicorn

from facecase.cases.base import open_base
from facecase.errors import Unavailable
from facecase_services.context import Context
from facecase_services.web.address import HttpAddress, listen_address
from facecase_services.web.app import make_app
from facecase_services.web.certificate import tls_context
from facecase_services.web.problems import LimitNotice
from facecase_services.web.site import Site
from facecase_services.web.tokens import Tokens

_LAST_REQUESTS = 2

_log = logging.getLogger("uvicorn.error")


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, site: Site) -> None:
        super().__init__(config)
        self._site = site

    @contextlib.contextmanager
    def capture_signals(self) -> Generator[None]:
        yield  # the service's context handles signals

    async def main_loop(self) -> None:
        context = self._site.context
        context.beat()
        async with asyncio.TaskGroup() as tasks:
            following = tasks.create_task(self._site.watch.follow())
            while not context.stopping.is_set():
                await self.on_tick(0)
                await asyncio.sleep(0.25)
                context.beat()
            following.cancel()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Gives requests a moment to finish. Uvicorn's own would also wait for idle TLS clients to say goodbye."""
        _log.disabled = True  # else it logs an error for each request that is cut short
        for server in self.servers:
            server.close()
        if self.server_state.tasks:
            await asyncio.wait(self.server_state.tasks, timeout=_LAST_REQUESTS)


def serve(context: Context) -> None:
    settings = context.settings
    address = listen_address(settings)
    tls = tls_context(settings, address.host) if address.tls else None
    Tokens(settings).holder("")  # makes the owner's token, or says now why it cannot
    _log.setLevel(logging.ERROR)  # a stray client must not fill the log
    with _listen(address) as listener, open_base(settings) as base:
        site = Site(context, base)
        config = uvicorn.Config(
            LimitNotice(make_app(site)),  # FastAPI puts its limit outside any middleware
            ssl_context_factory=(lambda *_: tls) if tls else None,
            ws="none",
            lifespan="off",
            log_config=None,
            access_log=False,
            server_header=False,
        )
        with contextlib.closing(site.photo_worker):
            _Server(config, site).run([listener])


def _listen(address: HttpAddress) -> socket.socket:
    family = socket.AF_INET6 if ":" in address.host else socket.AF_INET
    try:
        listener = socket.create_server(
            (address.host, address.port), family=family, dualstack_ipv6=address.host == "::"
        )
    except (OSError, UnicodeError) as error:
        code = getattr(error, "errno", None) or 0
        cause = os.strerror(code) if code > 0 else "no such host"
        raise Unavailable(
            f"cannot serve the page on {address.host}:{address.port}: {cause}. "
            "Stop the other facecase run, if there is one, or change --http"
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # asyncio leaves it off for a socket made here
    return listener
