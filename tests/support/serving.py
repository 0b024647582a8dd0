"""A running facecase, and clients for its API."""

import contextlib
from dataclasses import dataclass

import httpx

from facecase.settings import Settings
from facecase_services.web.tokens import Tokens
from tests.support.running import Running
from tests.support.waiting import free_port


@dataclass
class Served:
    """A running facecase with its page. `api` shows the owner's token, and `anyone` none."""

    running: Running
    settings: Settings
    url: str
    token: str
    api: httpx.Client
    anyone: httpx.Client

    def metrics(self):
        lines = self.anyone.get("/metrics").text.splitlines()
        return {name: float(value) for name, value in (line.rsplit(" ", 1) for line in lines if line[0] != "#")}


@contextlib.contextmanager
def serving(settings, *arguments, command="run", scheme="http", verify=True):
    address = f"127.0.0.1:{free_port()}"
    url = f"{scheme}://{address}"
    with Running(settings.data, *arguments, command=command, http=address) as running:
        running.ready()
        token = Tokens(settings).owner
        options = {"base_url": url, "timeout": 120, "trust_env": False, "verify": verify}
        with (
            httpx.Client(headers={"authorization": f"Bearer {token}"}, **options) as api,
            httpx.Client(**options) as anyone,
        ):
            yield Served(running, settings, url, token, api, anyone)
    assert token not in running.log
