import contextlib
from dataclasses import dataclass

import httpx
import pytest

from facecase.base.cases import CaseBase
from facecase.base.connection import connect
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


@pytest.fixture(scope="package")
def web(tmp_path_factory, models):
    """The web process alone, shared by tests that keep to their own people and cameras."""
    settings = Settings(data=str(tmp_path_factory.mktemp("web")), models=str(models))
    with serving(settings, "web", command="service") as served:
        yield served


@pytest.fixture(scope="package")
def web_base(web):
    with connect(web.settings) as client:
        yield CaseBase(client)


@pytest.fixture
def base(settings):
    with connect(settings) as client:
        yield CaseBase(client)
