import pytest

from facecase.base.cases import open_base
from facecase.settings import Settings
from tests.web.serving import serving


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


@pytest.fixture
def base(settings):
    with open_base(settings) as base:
        yield base
