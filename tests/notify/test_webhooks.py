import base64
import http.server
import json
import re
import threading
from pathlib import Path

import pytest
import standardwebhooks
from msgspec.structs import replace

from facecase.alerts.triggers import Triggers
from facecase.errors import ConfigError, Unavailable
from facecase.settings.loading import load_settings
from facecase.settings.notify import Webhook
from facecase.settings.rules import Rule
from facecase_services.context import Context
from facecase_services.demo.clip import write_clip
from facecase_services.notify import serve
from facecase_services.notify.bookmarks import webhook_bookmarks
from facecase_services.notify.pictures import Pictures
from facecase_services.notify.webhook import Hook
from tests.support.footage import RATE, visit
from tests.support.running import Running
from tests.support.stored import add_person, camera_event, identity, noise_face, store
from tests.support.waiting import eventually

SECRET = "whsec_" + base64.b64encode(b"c4nary" * 4).decode()


class Inbox(http.server.ThreadingHTTPServer):
    """Answers with `status`, or never while that is None. `taken` holds what it accepted, checked by the standard."""

    daemon_threads = True

    def __init__(self, status):
        super().__init__(("127.0.0.1", 0), Handler)
        self.status, self.tries, self.taken = status, 0, []
        self.url = f"http://user:c4nary@127.0.0.1:{self.server_port}/c4nary"
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def ids(self):
        return [event["id"] for event in self.taken]


class Handler(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        status = self.server.status
        self.server.tries += 1
        self.server.last_request = body, dict(self.headers)
        if status is None:
            self.rfile.read()
            return
        if status == 200:
            self.server.taken.append(standardwebhooks.Webhook(SECRET).verify(body, dict(self.headers)))
            assert self.headers["webhook-id"] == json.loads(body)["id"]
        self.send_response(status)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def inbox():
    made = []
    yield lambda status=200: made.append(Inbox(status)) or made[-1]
    for each in made:
        each.shutdown()
        each.server_close()


@pytest.fixture
def notify(settings, tmp_path):
    def start(*hooks):
        tables = (f'[[webhooks]]\nurl = "{box.url}"\nsecret = "{SECRET}"\n{extra}\n' for box, extra in hooks)
        (config := tmp_path / "site.toml").write_text("".join(tables))
        return Running(settings.data, "notify", "--config", config, command="service")

    return start


def test_events_are_signed_and_carry_only_what_was_asked(base, settings, inbox, notify):
    store(base, settings, identity())
    plain, full = inbox(), inbox()
    with notify((plain, ""), (full, 'candidates = true\npictures = true\ntypes = ["identity"]')) as running:
        running.ready()
        down = store(base, settings, camera_event(False))
        seen = store(base, settings, identity(near=add_person(base, "Ada")), noise_face())
        eventually(lambda: len(plain.taken) == 2 and full.taken)
    assert (plain.ids(), full.ids()) == ([down.id, seen.id], [seen.id])
    assert "Ada" not in str(plain.taken)
    assert "picture" not in plain.taken[1]
    assert full.taken[0]["candidates"][0]["person"] == "Ada"
    assert base64.b64decode(full.taken[0]["picture"]).startswith(b"\xff\xd8")


def test_a_dead_or_silent_receiver_delays_no_other_and_catches_up(base, settings, inbox, notify):
    good, failing, silent = inbox(), inbox(503), inbox(None)
    hooks = (silent, "timeout = 2"), (failing, ""), (good, "")
    with notify(*hooks) as running:
        running.ready()
        ids = [store(base, settings, identity()).id for _ in range(30)]
        eventually(lambda: good.ids() == ids and failing.tries > 1 and "did not answer" in running.log)
        bookmarks = webhook_bookmarks([Webhook(url=box.url, secret=SECRET) for box, _ in hooks])
        eventually(lambda: [bookmark.delay(base) > 0 for bookmark in bookmarks] == [True, True, False])
        failing.status = 200
        eventually(lambda: failing.ids() == ids)
    assert running.log.count("answered 503") == 1
    assert "c4nary" not in running.log
    ids.append(store(base, settings, identity()).id)
    silent.status = 200
    with notify(*hooks):
        eventually(lambda: silent.ids() == failing.ids() == good.ids() == ids)


def test_an_event_that_the_receiver_rejects_holds_up_no_other(base, settings, inbox, notify):
    box = inbox(413)
    with notify((box, "")) as running:
        running.ready()
        store(base, settings, identity())
        eventually(lambda: "is skipped" in running.log)
        box.status = 200
        later = store(base, settings, identity())
        eventually(lambda: box.ids() == [later.id])


def test_two_hosts_deliver_each_event_once_and_one_takes_over(base, settings, inbox, notify):
    box = inbox()
    with notify((box, "")) as staying:
        staying.ready()
        with notify((box, "")) as leaving:
            leaving.ready()
            ids = [store(base, settings, identity()).id for _ in range(150)]
        ids += [store(base, settings, identity()).id for _ in range(10)]
        eventually(lambda: ids[-1] in box.ids())
    assert box.ids() == ids


def test_a_run_on_a_file_in_real_time_delivers_all_its_events_before_it_ends(settings, inbox, tmp_path):
    box = inbox()
    (config := tmp_path / "site.toml").write_text(f'[[webhooks]]\nurl = "{box.url}"\nsecret = "{SECRET}"')
    clip = write_clip(tmp_path / "visit.mkv", visit(), RATE)
    with Running(settings.data, clip, "--realtime", "--config", config) as running:
        assert running.finish() == 0
    assert running.seen("left")
    assert box.ids() == [event["id"] for event in running.events]


def test_a_recording_beside_a_live_pipeline_reaches_no_receiver(base, settings, inbox, notify, tmp_path):
    box = inbox()
    with notify((box, "")) as live:
        live.ready()
        clip = write_clip(tmp_path / "visit.mkv", visit(), RATE)
        with Running(settings.data, clip, "--config", tmp_path / "site.toml") as recording:
            assert recording.finish() == 0
        now = store(base, settings, identity())
        eventually(lambda: now.id in box.ids())
    assert recording.seen("left")
    assert box.ids() == [now.id]


def test_receivers_get_alerts_only_on_request_and_can_be_limited(base, settings, inbox, notify):
    plain, all_types, one_rule, one_camera = boxes = [inbox() for _ in range(4)]
    extras = (
        "",
        'types = ["identity", "alert"]',
        'rules = ["b"]\npictures = true',
        'cameras = ["yard"]\nheaders = {X-Key = "k"}',
    )
    with notify(*zip(boxes, extras, strict=True)) as running:
        running.ready()
        seen = store(base, settings, identity(add_person(base, "Ada")), noise_face())
        a, b = (store(base, settings, each) for _, each in Triggers().see(seen, [Rule(name="a"), Rule(name="b")], 0))
        yard = store(base, settings, identity(camera="yard"))
        wanted = [[seen.id, yard.id], [seen.id, a.id, b.id, yard.id], [b.id], [yard.id]]
        eventually(lambda: [box.ids() for box in boxes] == wanted)
    assert base64.b64decode(one_rule.taken[0]["scene"]).startswith(b"\xff\xd8")
    assert "scene" not in all_types.taken[1]
    assert (one_camera.last_request[1]["x-key"], plain.last_request[1].get("x-key")) == ("k", None)


@pytest.mark.parametrize("secret", [SECRET, "correct horse battery", "sixteen-characters", "Paßwort für die Tür"])
def test_every_kind_of_secret_passes_the_documented_check(base, settings, inbox, secret):
    box, event = inbox(204), identity()
    Hook(Webhook(url=box.url, secret=secret), Pictures(base, settings)).deliver(event)
    page = (Path(__file__).parents[2] / "docs/integrations.md").read_text()
    (check,) = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    names = dict(zip(("request_body", "request_headers"), box.last_request, strict=True))
    exec(check, given := names | {"secret": secret})
    assert given["event"]["id"] == event.id
    with pytest.raises(standardwebhooks.WebhookVerificationError):
        exec(check, names | {"secret": "another secret altogether"})


@pytest.mark.filterwarnings("ignore::pytest.PytestUnhandledThreadExceptionWarning")
def test_a_crash_in_delivery_is_a_failure_and_not_the_end_of_the_work(settings, inbox, monkeypatch):
    monkeypatch.setattr(Hook, "tend", lambda _: 1 / 0)
    with pytest.raises(Unavailable, match="failed unexpectedly"):
        serve(Context(replace(settings, webhooks=[Webhook(url=inbox().url, secret=SECRET)])))


@pytest.mark.parametrize(
    "table",
    [
        f'url = "ftp://u:c4nary@h"\nsecret = "{SECRET}"',
        f'url = "http://u:c4nary/x@h"\nsecret = "{SECRET}"',
        'url = "http://h"\nsecret = "c4nary"',
        'url = "http://h"\nsecret = "whsec_c4nary is no base64"',
        f'url = "http://h"\nsecret = "{SECRET}"\nheaders = {{Key = "c4nary\\r\\nHost: other"}}',
        f'url = "http://h"\nsecret = "{SECRET}"\nheaders = {{Webhook-Signature = "c4nary"}}',
    ],
)
def test_a_wrong_setting_is_refused_without_its_secret(tmp_path, table):
    (config := tmp_path / "site.toml").write_text(f"[[webhooks]]\n{table}")
    with pytest.raises(ConfigError, match=r"url|secret|header") as refusal:
        load_settings(config)
    assert "c4nary" not in str(refusal.value)
