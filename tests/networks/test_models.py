import json
import re
import socket
import socketserver
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from facecase.networks.models import FASTEST_DET, MODELS, NEEDED, OPTIONAL, SFACE, YUNET
from facecase_services.demo import KNOWN
from facecase_services.demo.clip import write_clip
from tests.support.footage import RATE, visit
from tests.support.waiting import free_port

PINNED = re.compile(r"/github/[\w-]+/[\w-]+/raw/[0-9a-f]{40}/.+/(.+)")


@pytest.fixture
def hub(models):
    """Redirects to a store, as the real hub does. `spoil` changes what it serves, and `closed` paths are refused."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests.append((self.path, self.headers))
            if self.path.startswith(server.closed):
                return self.send_error(403)
            file = self.path.rsplit("/", 1)[1]
            stored = self.path.startswith("/store/")
            body = server.spoil((models / file).read_bytes()) if stored else b""
            self.send_response(server.status if stored else 302)
            self.send_header("Location", f"/store/{file}")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            return self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.spoil, server.status, server.closed = [], bytes, 200, ()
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
        "FACECASE_GITHUB": f"http://me:hunter2@127.0.0.1:{hub.server_port}/github",
        "HF_HUB_OFFLINE": "0",
        "NO_PROXY": "127.0.0.1",
    }


def statuses(done):
    return [json.loads(line)["status"] for line in done.stdout.splitlines()]


def test_fetch_asks_for_each_file_once_and_for_nothing_else(cli, hub, bare):
    assert statuses(cli("models", "verify", "--json", env=bare, code=3)) == ["missing"] * 5
    for _ in range(2):
        assert statuses(cli("models", "fetch", "--json", env=bare | {"HF_TOKEN": "secret"})) == ["ok"] * 5
    cli("models", "verify", env=bare)
    asked = [path for path, _ in hub.requests if not path.startswith("/store/")]
    assert asked[:2] == [f"/{model.repository}/resolve/main/{model.file}" for model in NEEDED]
    assert [PINNED.fullmatch(path)[1] for path in asked[2:]] == [model.file for model in OPTIONAL]
    assert not any("secret" in str(headers) for _, headers in hub.requests)


@pytest.mark.parametrize(
    ("fault", "said"),
    [("offline", "HF_HUB_OFFLINE"), ("down", "refused"), ("403", "403"), ("short", "checksum"), ("long", "checksum")],
)
def test_a_failed_download_names_both_remedies_and_leaves_nothing(cli, hub, bare, tmp_path, fault, said):
    hub.status = 403 if fault == "403" else 200
    hub.spoil = {"short": lambda body: body[:-1], "long": lambda body: body + b"!"}.get(fault, bytes)
    down = dict.fromkeys(("HF_ENDPOINT", "FACECASE_GITHUB"), f"http://127.0.0.1:{free_port()}")
    bare |= {"offline": {"HF_HUB_OFFLINE": "1"}, "down": down}.get(fault, {})
    (line,) = cli("models", "fetch", env=bare, code=3).stderr.splitlines()
    assert said in line and "FACECASE_MODELS" in line and "--method lbp" in line and "hunter2" not in line
    assert not list(tmp_path.glob("models/*"))
    assert bool(hub.requests) == (fault not in ("offline", "down"))


def test_a_damaged_file_is_reported_then_replaced(cli, bare, tmp_path):
    cli("models", "fetch", env=bare)
    (tmp_path / "models" / SFACE.file).write_bytes(bytes(SFACE.size))
    assert statuses(cli("models", "verify", "--json", env=bare, code=3)) == ["ok", "damaged", "ok", "ok", "ok"]
    assert statuses(cli("models", "fetch", "--json", env=bare)) == ["ok"] * 5


def test_add_knows_a_model_by_its_checksum_and_refuses_the_rest(cli, bare, models, tmp_path):
    (tmp_path / "download (1)").write_bytes((models / YUNET.file).read_bytes())
    (tmp_path / SFACE.file).write_text("version https://git-lfs.github.com/spec/v1")
    done = cli("models", "add", tmp_path / SFACE.file, tmp_path / "download (1)", "--json", env=bare, code=1)
    assert statuses(done) == ["ok"] + ["missing"] * 4
    assert str(tmp_path / SFACE.file) in done.stderr


def test_a_models_folder_that_cannot_be_written_is_passed_over(cli, bare, tmp_path):
    (tmp_path / "models").write_text("in the way")
    cli("models", "fetch", env=bare)
    cli("models", "verify", env=bare)


def test_github_serves_the_face_models_where_the_hub_refuses(cli, hub, bare):
    hub.closed = "/opencv/"
    assert statuses(cli("models", "fetch", "--json", env=bare)) == ["ok"] * 5
    assert [found[1] for path, _ in hub.requests if (found := PINNED.fullmatch(path))] == [each.file for each in MODELS]


def test_the_two_face_models_alone_verify_and_fetch_says_what_is_lacking(cli, hub, bare, tmp_path):
    hub.closed = "/github/"
    (line,) = cli("models", "fetch", env=bare).stderr.splitlines()
    assert "without finding people who show no face and the photo check" in line and "403" in line
    assert sum(path.startswith("/github/") for path, _ in hub.requests) == 1
    assert statuses(cli("models", "verify", "--json", env=bare)) == ["ok"] * 2 + ["missing"] * 3
    (tmp_path / "models" / FASTEST_DET.file).write_text("cut short")
    assert FASTEST_DET.file in cli("models", "verify", env=bare, code=3).stderr


@pytest.fixture
def socks_proxy(hub):
    """Leads every connection to the hub. `greeting` is its answer to the client's first words."""

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            self.request.recv(512)
            self.request.sendall(server.greeting)
            if self.request.recv(512):
                self.request.sendall(b"\5\0\0\1" + bytes(6))
                server.connections += 1
                with socket.create_connection(hub.server_address) as upstream:
                    upstream.sendall(self.request.recv(65536))
                    while chunk := upstream.recv(65536):
                        self.request.sendall(chunk)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.greeting, server.connections = b"\5\0", 0
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        yield server
        server.shutdown()


def through(proxy):
    return {
        name: value
        for key, value in {"all": proxy, "http": "", "https": "", "no": ""}.items()
        for name in (f"{key}_proxy", f"{key.upper()}_PROXY")
    }


def test_a_socks_proxy_is_used(cli, hub, bare, socks_proxy):
    env = bare | through(f"socks5://127.0.0.1:{socks_proxy.server_address[1]}")
    assert statuses(cli("models", "fetch", "--json", env=env)) == ["ok"] * 5
    assert socks_proxy.connections == len(hub.requests)


@pytest.mark.parametrize(
    ("proxy", "said"),
    [
        ("socks5://127.0.0.1:{}", "SOCKS"),
        ("socks4://me:hunter2@127.0.0.1:{}", "ALL_PROXY"),
        ("http://127.0.0.1:{}x", "ALL_PROXY"),
    ],
)
def test_a_proxy_that_cannot_work_is_named(cli, bare, socks_proxy, proxy, said):
    socks_proxy.greeting = b"HTTP/1.1 400 Bad Request\r\n\r\n"
    (line,) = cli(
        "models", "fetch", env=bare | through(proxy.format(socks_proxy.server_address[1])), code=3
    ).stderr.splitlines()
    assert said in line and "hunter2" not in line


def test_run_and_doctor_say_in_one_line_what_the_two_face_models_lack(cli, bare, models, enrolled, tmp_path):
    env = bare | {"HF_HUB_OFFLINE": "1"}
    cli("models", "add", *(models / model.file for model in NEEDED), env=env)
    clip = write_clip(tmp_path / "visit.mkv", visit(), RATE)
    (config := tmp_path / "site.toml").write_text("workers = 2")
    again = write_clip(tmp_path / "again.mkv", visit(), RATE)
    assert cli("scan", clip, again, env=env).stderr.count("facecase models fetch") == 1
    for env_now, lines in ((env, 1), (bare, 0)):  # the second run downloads them
        done = cli("run", clip, "--config", config, "--json", "--http", "off", env=env_now)
        (left,) = (event for event in map(json.loads, done.stdout.splitlines()) if event["type"] == "left")
        assert left["person"] == KNOWN and (left["body"] is None, left["live"] is None) == (bool(lines),) * 2
        assert done.stderr.count("facecase models fetch") == lines
        assert cli("doctor", env=env).stdout.count("facecase models fetch") == lines
