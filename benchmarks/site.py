"""A running facecase with the gallery enrolled, and meters on all its processes."""

import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from facecase import Client
from facecase.settings import Settings
from facecase.settings.added import save_cameras
from facecase.settings.pipeline import Camera
from facecase.vision.labels import labelled_photos
from tests.support.running import Running
from tests.support.waiting import free_port


class Site(Running):
    """Runs with default settings, page included. Cameras are added once it is ready, which sets start-up aside."""

    def __init__(self, data: Path) -> None:
        self.settings = Settings(data=str(data))
        save_cameras(self.settings, {})
        self.http = f"127.0.0.1:{free_port()}"
        super().__init__(data, http=self.http)

    @contextmanager
    def watching(self, **sources: object) -> Iterator[None]:
        save_cameras(self.settings, {name: Camera(str(source)) for name, source in sources.items()})
        yield
        save_cameras(self.settings, {})
        time.sleep(1.5)

    def processes(self) -> dict[str, psutil.Process]:
        found = {}
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                words = process.cmdline()
                if "facecase_services.child" in words and process.ppid() == self.process.pid:
                    found[words[-2]] = process
                elif self.settings.data in " ".join(words) or process.cwd().startswith(self.settings.data):
                    found["supervisor" if process.pid == self.process.pid else f"{process.name()} (Redis)"] = process
        return found

    def cpu(self) -> dict[str, float]:
        """Seconds so far, by process."""
        return {name: sum(each.cpu_times()[:2]) for name, each in self.processes().items()}

    def cpu_rate(self, seconds: float) -> float:
        """Cores in use over the coming seconds."""
        before = sum(self.cpu().values())
        time.sleep(seconds)
        return (sum(self.cpu().values()) - before) / seconds

    def memory(self) -> dict[str, float]:
        """PSS in MB, by process."""
        return {name: each.memory_full_info().pss / 1e6 for name, each in self.processes().items()}


@contextmanager
def gallery_folder(data: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        with Client(folder) as client:
            client.enroll_all(labelled_photos(data / "faces/gallery"), face="central")
        yield Path(folder)
