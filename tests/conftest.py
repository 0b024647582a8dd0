import os
import shutil
import subprocess
import sys
import tempfile

import hypothesis
import pytest

from facecase.settings import Settings
from tests.support.models import SHARED_DATA, models_folder

pytest_plugins = ["tests.support.browser", "tests.support.footage", "tests.support.site"]

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
hypothesis.settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI a skip is a failure."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"CI allows no skip: {report.longrepr}"
    return report


@pytest.fixture(scope="session", autouse=True)
def models():
    """The folder of model files. No test sees the developer's own settings or data folder."""
    folder = models_folder()
    with pytest.MonkeyPatch.context() as patch, tempfile.TemporaryDirectory() as home:
        for name in [name for name in os.environ if name.startswith("FACECASE_")]:
            patch.delenv(name)
        patch.setenv("FACECASE_MODELS", str(folder))
        patch.setenv("HF_HUB_OFFLINE", "1")
        patch.setenv("XDG_DATA_HOME", home)
        yield folder


@pytest.fixture(scope="session")
def shared_data():
    """The real photos and videos, which may not be passed on with the project."""
    if not SHARED_DATA.is_dir():
        pytest.skip("no test data: set FACECASE_TEST_DATA")
    return SHARED_DATA


@pytest.fixture(scope="session")
def program():
    """Finds an outside program on the PATH, or skips."""
    return lambda name: shutil.which(name) or pytest.skip(f"{name} is not on the PATH")


@pytest.fixture
def settings(tmp_path, models):
    return Settings(data=str(tmp_path / "data"), models=str(models))


@pytest.fixture
def cli(settings):
    """Runs a command on this test's data folder, checks its exit code, and returns the finished process."""

    def run(*arguments, code=0, env=None, input=""):
        done = subprocess.run(
            [sys.executable, "-m", "facecase_services", *map(str, arguments)],
            env=os.environ | {"FACECASE_DATA": settings.data} | (env or {}),
            input=input,
            capture_output=True,
            text=True,
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == code, done.stderr
        return done

    return run
