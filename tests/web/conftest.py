import pytest

from facecase.cases.base import open_base
from facecase.settings import Settings
from tests.support.serving import serving


@pytest.fixture(scope="module")
def web(tmp_path_factory, models):
    """The web process alone, shared by tests that keep to their own people and cameras."""
    settings = Settings(data=str(tmp_path_factory.mktemp("web")), models=str(models))
    with serving(settings, "web", command="service") as served:
        yield served


@pytest.fixture(scope="module")
def web_base(web):
    with open_base(web.settings) as base:
        yield base
