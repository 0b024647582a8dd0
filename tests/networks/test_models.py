import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from facecase.networks.models import MODELS, SFACE, YUNET
from tests.support.waiting import free_port


@pytest.fixture
def hub(models):
    """Redirects to a store, as the real hub does. `spoil` changes what it serves."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests.append((self.path, self.headers))
            file = self.path.rsplit("/", 1)[1]
            stored = self.path.startswith("/store/")
            body = server.spoil((models / file).read_bytes()) if stored else b""
            self.send_response(server.status if stored else 302)
            self.send_header("Location", f"/store/{file}")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.spoil, server.status = [], bytes, 200
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        yield server
        server.shutdown()


@pytest.fixture
def bare(hub, tmp_path):
    """The environment of a machine without models."""
    return {
        "FACECASE_MODELS": str(tmp_path / "models"),
        "XDG_DATA_HOME": str(tmp_path / "home"),
        "HF_ENDPOINT": f"http://me:hunter2@127.0.0.1:{hub.server_port}",
        "HF_HUB_OFFLINE": "0",
        "NO_PROXY": "127.0.0.1",
    }


def statuses(done):
    return [json.loads(line)["status"] for line in done.stdout.splitlines()]


def test_fetch_asks_for_each_file_once_and_for_nothing_else(cli, hub, bare):
    assert statuses(cli("models", "verify", "--json", env=bare, code=3)) == ["missing", "missing"]
    for _ in range(2):
        assert statuses(cli("models", "fetch", "--json", env=bare | {"HF_TOKEN": "secret"})) == ["ok", "ok"]
    cli("models", "verify", env=bare)
    asked = [path for path, _ in hub.requests if not path.startswith("/store/")]
    assert asked == [f"/{model.repository}/resolve/main/{model.file}" for model in MODELS]
    assert not any("secret" in str(headers) for _, headers in hub.requests)


@pytest.mark.parametrize(
    ("fault", "said"),
    [("offline", "HF_HUB_OFFLINE"), ("down", "refused"), ("403", "403"), ("short", "checksum"), ("long", "checksum")],
)
def test_a_failed_download_names_both_remedies_and_leaves_nothing(cli, hub, bare, tmp_path, fault, said):
    hub.status = 403 if fault == "403" else 200
    hub.spoil = {"short": lambda body: body[:-1], "long": lambda body: body + b"!"}.get(fault, bytes)
    bare |= {"offline": {"HF_HUB_OFFLINE": "1"}, "down": {"HF_ENDPOINT": f"http://127.0.0.1:{free_port()}"}}.get(
        fault, {}
    )
    (line,) = cli("models", "fetch", env=bare, code=3).stderr.splitlines()
    assert said in line and "FACECASE_MODELS" in line and "--method lbp" in line and "hunter2" not in line
    assert not list(tmp_path.glob("models/*"))
    assert bool(hub.requests) == (fault not in ("offline", "down"))


def test_a_damaged_file_is_reported_then_replaced(cli, bare, tmp_path):
    cli("models", "fetch", env=bare)
    (tmp_path / "models" / SFACE.file).write_bytes(bytes(SFACE.size))
    assert statuses(cli("models", "verify", "--json", env=bare, code=3)) == ["ok", "damaged"]
    assert statuses(cli("models", "fetch", "--json", env=bare)) == ["ok", "ok"]


def test_add_knows_a_model_by_its_checksum_and_refuses_the_rest(cli, bare, models, tmp_path):
    (tmp_path / "download (1)").write_bytes((models / YUNET.file).read_bytes())
    (tmp_path / SFACE.file).write_text("version https://git-lfs.github.com/spec/v1")
    done = cli("models", "add", tmp_path / SFACE.file, tmp_path / "download (1)", "--json", env=bare, code=1)
    assert statuses(done) == ["ok", "missing"]
    assert str(tmp_path / SFACE.file) in done.stderr


def test_a_models_folder_that_cannot_be_written_is_passed_over(cli, bare, tmp_path):
    (tmp_path / "models").write_text("in the way")
    cli("models", "fetch", env=bare)
    cli("models", "verify", env=bare)
