import contextlib
import re
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from facecase.archive.transfer import export_archive, import_archive
from facecase.cases.base import open_base
from facecase.errors import ConfigError, Unavailable
from facecase.pipeline.match.maintenance import Maintenance
from facecase.privacy.forgetting import forget
from facecase.store import keys
from facecase.store.address import parse_address
from facecase.visits import replay
from tests.support.drawn import drawn_case
from tests.support.site import EILEEN, GRACE, Site
from tests.support.waiting import eventually, free_port

DURABLE = ("--appendonly", "yes", "--appendfsync", "always")
CANARY = "canary@ss:/?# 7"


def retried(action):
    def attempt():
        with contextlib.suppress(Unavailable):
            return [action()]

    return eventually(attempt)[0]


def stored_ids(base):
    return [event.id for _, event in replay.events_after(base, "0")[1]]


@pytest.mark.parametrize(
    ("url", "shown", "options"),
    [
        (f"redis://u:{CANARY}@h:1/2", "redis://h:1/2", {"username": "u", "password": CANARY, "host": "h", "db": 2}),
        ("redis://:a%23b@[::1]", "redis://[::1]", {"password": "a#b", "host": "::1"}),
        ("redis://canary@h", "redis://h", {"password": "canary"}),
        ("redis://h?password=can@ry&db=1", "redis://h?db=1", {"password": "can@ry", "host": "h"}),
        ("unix:///run/a@b.sock", "unix:///run/a@b.sock", {"path": "/run/a@b.sock"}),
        ("redis+sentinel://:pw@a,b:1/main/3?sentinel_password=x", "redis+sentinel://a,b:1/main/3", {"db": 3}),
    ],
)
def test_addresses(url, shown, options):
    address = parse_address(url)
    assert address.shown == shown
    assert options.items() <= address.options.items()


@pytest.mark.parametrize(
    "url",
    [
        "h:1",
        "http://h",
        "redis://",
        "redis://u:canary",
        "redis://h/x",
        "redis://h?canary=1",
        "redis+sentinel://h",
        "unix://x",
    ],
)
def test_wrong_addresses_are_refused_unquoted(url):
    with pytest.raises(ConfigError) as caught:
        parse_address(url)
    assert "canary" not in str(caught.value)


@given(st.text("@:/?#=&% a", max_size=8), st.text("@:/?#=&% a", max_size=8))
def test_no_password_shows_in_an_address(before, after):
    try:
        assert "canary" not in repr(parse_address(f"redis://user:{before}canary{after}@host:1/0"))
    except ConfigError as error:
        assert "canary" not in str(error)


def test_a_dead_server_or_a_wrong_password_is_one_line_without_the_password(cli, own_server):
    guarded, unguarded = own_server("--requirepass", "right"), own_server()
    for port, words in [(free_port(), "cannot reach"), (guarded.port, "refuses"), (unguarded.port, "refuses")]:
        done = cli("people", "--redis", f"redis://:{CANARY}@127.0.0.1:{port}", code=3)
        assert words in done.stderr
        assert done.stderr.count("\n") == 1
        assert "canary" not in done.stderr
    assert cli("redis-url", "--redis", f"redis://:right@127.0.0.1:{guarded.port}").stdout == f"{guarded.url}\n"


def test_a_server_that_may_evict_cases_is_refused(cli, own_server):
    server = own_server("--maxmemory", "100mb", "--maxmemory-policy", "allkeys-lru")
    assert "noeviction" in cli("people", "--redis", server.url, code=3).stderr


def test_a_full_or_forgetful_server_is_explained(settings, own_server, caplog):
    server = own_server()
    with open_base(replace(settings, redis=server.url)) as base:
        base.add_case(drawn_case("Ada", 1))
        assert "appendonly yes" in caplog.text
        server.ask("CONFIG", "SET", "maxmemory", "1")
        with pytest.raises(Unavailable, match="out of memory") as caught:
            base.add_case(drawn_case("Bob", 2))
        assert "Bob" not in str(caught.value)
        assert base.count_people() == 1


def test_the_documented_acl_is_enough_and_forget_lists_what_it_denies(settings, own_server, looks, tmp_path):
    server = own_server(*DURABLE)
    manual = (Path(__file__).parents[2] / "docs" / "redis.md").read_text()
    server.ask(*re.search(r"^ACL SETUSER .*", manual, re.MULTILINE)[0].split())
    settings = replace(settings, redis=f"redis://facecase:PASSWORD@127.0.0.1:{server.port}")
    with open_base(settings) as base:
        site = Site(base, settings, looks)
        grace = site.enrol(GRACE).person
        assert site.review(person=EILEEN, event=site.visit(EILEEN).id).status == "applied"
        Maintenance(base, settings, site.recogniser).tidy(2e9)
        assert forget(base, settings, grace.person_id).not_erased == []
        assert server.ask("ACL", "LOG") == []
        export_archive(base, tmp_path / "all.zip")
        assert import_archive(base, tmp_path / "all.zip").refused == []
        (tmp_path / "all.zip").unlink()

        server.ask("ACL", "SETUSER", "facecase", "-bgrewriteaof")
        (left,) = forget(base, settings, EILEEN).not_erased
        assert "BGREWRITEAOF" in left
        server.ask("ACL", "SETUSER", "facecase", "-hset")
        with pytest.raises(Unavailable, match="denies a command"):
            base.add_person("Ada")


def test_tls_checks_the_certificate(settings, own_server, program, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    make = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(
        [program("openssl"), *make.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True
    )
    files = "--tls-cert-file", certificate, "--tls-key-file", key, "--tls-ca-cert-file", certificate
    port = own_server(*files, port_option="--tls-port").port
    options = f"ssl_ca_certs={certificate}&ssl_certfile={certificate}&ssl_keyfile={key}"
    with open_base(replace(settings, redis=f"rediss://127.0.0.1:{port}?{options}")) as base:
        assert base.add_case(drawn_case("Ada", 1)).new_person
    for url in (f"rediss://127.0.0.1:{port}", f"rediss://localhost:{port}?{options}"):
        with pytest.raises(Unavailable, match="certificate verify failed"), open_base(replace(settings, redis=url)):
            pass


def test_recognition_goes_on_while_redis_is_away_and_events_arrive_once(settings, own_server, looks):
    server = own_server(*DURABLE)
    with open_base(replace(settings, redis=server.url)) as base:
        site = Site(base, settings, looks)
        site.enrol(GRACE)
        pending = [site.event(GRACE) for _ in range(3)]
        site.journal.append(*pending[0])
        server.kill()
        with pytest.raises(Unavailable, match="cannot reach"):
            site.journal.append(*pending[1])
        assert site.recogniser.decide(site.recogniser.search(pending[0][1].description)).person == GRACE
        server.start()
        for each in pending:
            retried(lambda each=each: site.journal.append(*each))
        assert stored_ids(base) == [event.id for event, _ in pending]


def test_a_sentinel_failover_is_followed_and_what_it_rolled_back_is_dropped(settings, own_server, looks):
    primary = own_server("--repl-diskless-sync-delay", 0)
    replica = own_server("--replicaof", "127.0.0.1", primary.port)
    eventually(lambda: replica.ask("INFO")["master_link_status"] == "up")
    rules = (
        f"monitor main 127.0.0.1 {primary.port} 1",
        "down-after-milliseconds main 1000",
        "failover-timeout main 3000",
    )
    config = "requirepass watch\n" + "".join(f"sentinel {rule}\n" for rule in rules)
    sentinel = own_server("--sentinel", config=config)
    eventually(lambda: "known-replica" in (sentinel.folder / "server.conf").read_text())
    hosts = f"127.0.0.1:{free_port()},127.0.0.1:{sentinel.port}"
    with open_base(replace(settings, redis=f"redis+sentinel://{hosts}/main?sentinel_password=watch")) as base:
        site = Site(base, settings, looks)
        site.enrol(GRACE)
        before = site.visit(GRACE)
        eventually(lambda: replica.ask("XLEN", keys.EVENTS) == 1)
        primary.ask("ACL", "SETUSER", "default", "-psync", "-sync")
        primary.ask("CLIENT", "KILL", "TYPE", "replica")
        site.enrol(EILEEN)
        after = site.event(EILEEN)
        assert after[0].person == EILEEN
        primary.kill()
        retried(lambda: site.journal.append(*after))
        assert stored_ids(base) == [before.id, after[0].id]
        assert (site.decide(GRACE).person, site.decide(EILEEN).person) == (GRACE, None)
        site.enrol(EILEEN)
        assert site.decide(EILEEN).person == EILEEN
