import pytest

from facecase.cases.base import open_base
from facecase.settings import Settings
from tests.support.serving import serving
from tests.support.site import Site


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


@pytest.fixture(scope="module")
def pipeline(tmp_path_factory, models):
    """A whole `facecase run` without a camera. It applies reviews."""
    with serving(Settings(data=str(tmp_path_factory.mktemp("run")), models=str(models))) as served:
        yield served


@pytest.fixture
def office(pipeline, looks):
    """A `Site` on the base of `pipeline`, which is emptied for each test."""
    with open_base(pipeline.settings) as base:
        base.ask("FLUSHDB")
        yield Site(base, pipeline.settings, looks)
