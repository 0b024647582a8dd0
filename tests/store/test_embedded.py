import os
import random
import shlex
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
import redis
from msgspec.structs import replace

from facecase.cases.base import open_base
from facecase.errors import ConfigError, Unavailable
from facecase.store import keys
from tests.support.drawn import drawn_case
from tests.support.running import alive
from tests.support.servers import server_process
from tests.support.waiting import eventually

ROOT = Path(__file__).parents[2]


def hold(settings):
    command = [sys.executable, "-m", "facecase_services", "redis-url", "--hold", "--data", settings.data]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


def names(settings):
    with open_base(settings) as base:
        return [person.name for person in base.people()]


def test_the_server_goes_with_its_last_user_and_leaves_a_private_folder(settings):
    settings.data_folder.mkdir(0o755)
    with open_base(settings) as first:
        with open_base(settings) as second:
            second.add_case(drawn_case("Ada", 1))
            server = server_process(second)
        assert server_process(first) == server
        assert first.client.config_get("appendfsync") == {"appendfsync": "always"}
        assert [link.family.name for link in server.net_connections("all")] == ["AF_UNIX"] * len(
            server.net_connections("all")
        )
        assert not [
            path for path in (settings.data_folder, *settings.data_folder.rglob("*")) if path.stat().st_mode & 0o077
        ]
    assert not alive([server])
    assert names(settings) == ["Ada"]


def test_commands_that_start_together_share_one_server_which_ends_when_all_are_killed(settings):
    holders = [hold(settings) for _ in range(4)]
    try:
        (url,) = {holder.stdout.readline().strip() for holder in holders}
        assert url == f"unix://{settings.data}/redis.sock"
        with redis.from_url(url) as client:
            server = psutil.Process(client.info()["process_id"])
            family = [server, server.parent()]
            for holder in holders[:-1]:
                holder.kill()
                holder.wait()
            assert client.info()["process_id"] == server.pid
    finally:
        for holder in holders:
            holder.kill()
            holder.communicate()
    eventually(lambda: not alive(family))


@pytest.mark.parametrize("victim", ["server", "warden"])
def test_a_killed_server_is_started_again(base, victim):
    base.add_case(drawn_case("Ada", 1))
    server = server_process(base)
    (server if victim == "server" else server.parent()).kill()
    eventually(lambda: not alive([server]))
    assert [person.name for person in base.people()] == ["Ada"]


def test_an_address_that_nothing_serves_comes_with_a_warning(settings, cli):
    alone = cli("redis-url")
    with open_base(settings):
        shared = cli("redis-url")
    assert alone.stdout == shared.stdout == f"unix://{settings.data}/redis.sock\n"
    assert "--hold" in alone.stderr and not shared.stderr


def test_a_long_and_odd_path_works(settings, tmp_path, cli):
    long = replace(settings, data=str(tmp_path / ("é #?%41 " * 20)))
    with open_base(long) as base:
        base.add_case(drawn_case("Ada", 1))
        with redis.from_url(cli("redis-url", "--data", long.data).stdout.strip()) as client:
            assert client.hlen(keys.PEOPLE) == 1


@pytest.mark.parametrize("writer", ["redis-server", "bundled"])
def test_a_folder_opens_whichever_server_is_at_hand_later(settings, program, monkeypatch, writer):
    paths = [str(Path(program("redis-server")).parent), ""]
    for path, name in zip(paths if writer == "redis-server" else paths[::-1], ["Ada", "Bob"], strict=True):
        monkeypatch.setenv("PATH", path)
        with open_base(settings) as base:
            base.add_case(drawn_case(name, 1))
            kind = base.client.info().get("server_name", "redis")
        assert kind == ("redis" if (writer, name) == ("redis-server", "Ada") else "valkey")
    assert names(settings) == ["Ada", "Bob"]


def test_a_server_too_old_to_see_our_files_is_passed_over(settings, tmp_path, monkeypatch):
    (tmp_path / "redis-server").write_text("#!/bin/sh\necho 'Redis server v=6.0.16'\n")
    (tmp_path / "redis-server").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert names(settings) == []


def test_folders_that_cannot_serve_are_explained(settings, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(Unavailable, match="cannot make the data folder"):
        names(replace(settings, data=str(tmp_path / "file")))
    (tmp_path / "common").mkdir()
    (tmp_path / "common").chmod(0o1777)
    with pytest.raises(ConfigError, match="shared by all users"):
        names(replace(settings, data=str(tmp_path / "common")))


def test_a_damaged_file_is_explained_and_left_alone(settings):
    with open_base(settings) as base:
        base.add_case(drawn_case("Ada", 1))
    (file,) = settings.data_folder.rglob("*.incr.aof")
    file.write_bytes(damaged := b"damage" + file.read_bytes())
    with pytest.raises(Unavailable, match=r"does not start: .*redis\.log"):
        names(settings)
    assert file.read_bytes() == damaged


def test_a_later_format_is_refused(base, cli):
    base.client.set(keys.FORMAT, 2)
    assert "format 2" in cli("people", code=3).stderr


def write_until_killed(settings, first, report):
    with open_base(settings) as base:
        for number in range(first, first + 100_000):
            try:
                added = base.add_case(drawn_case(f"person {number % 7}", number))
                os.write(report, f"{added.case_id} {server_process(base).pid}\n".encode())
            except (Unavailable, redis.RedisError, psutil.Error):
                continue


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_no_acknowledged_case_is_lost_over_fifty_kills(settings):
    rng, acknowledged = random.Random(1), set()
    for kill in range(50):
        reading, writing = os.pipe()
        if not (writer := os.fork()):
            try:
                write_until_killed(settings, kill * 100_000, writing)
            finally:
                os._exit(1)
        os.close(writing)
        with os.fdopen(reading) as reports:
            lines = [reports.readline() for _ in range(rng.randint(1, 6))]
            try:
                if kill % 2:
                    os.kill(server := int(lines[-1].split()[1]), 9)
                    while kill % 4 == 1 and int(lines[-1].split()[1]) == server:  # the writer goes on, with a new one
                        lines.append(reports.readline())
            finally:
                os.kill(writer, 9)
                os.waitpid(writer, 0)
            acknowledged |= {line.split()[0] for line in (*lines, *reports)}
    with open_base(settings) as base:
        stored = {case.case_id for person in base.people() for case in base.cases(person.person_id)}
        assert len(acknowledged) > 100
        assert acknowledged <= stored
        assert stored == set(base.texts("HKEYS", keys.CASES)) == set(base.texts("HKEYS", keys.CROPS))
        assert base.count_people() == 7


FILL_THE_DISK = """
import sys
from pathlib import Path
from facecase.cases.base import open_base
from facecase.errors import Unavailable
from facecase.settings import Settings
from tests.support.drawn import drawn_case

settings, ballast = Settings(data=f"{sys.argv[1]}/data"), Path(sys.argv[1], "ballast")
ballast.write_bytes(bytes(1_000_000))
stored = 0
with open_base(settings) as base:
    try:
        while True:
            base.add_case(drawn_case(f"person {stored}", stored))
            stored += 1
    except Unavailable as error:
        print(error)
    assert base.count_people() == stored > 0
    ballast.unlink()
    base.add_case(drawn_case("one more", 0))
with open_base(settings) as base:
    assert base.count_people() == stored + 1
"""


def test_a_full_disk_is_explained_and_loses_nothing(tmp_path, program):
    private = [program("unshare"), "--map-root-user", "--mount", "sh", "-c"]
    mount = shlex.join(["mount", "-t", "tmpfs", "-o", "size=1500k", "small", str(tmp_path)])
    if subprocess.run([*private, mount], capture_output=True).returncode:
        pytest.skip("this machine allows no private mounts")
    fill = shlex.join([sys.executable, "-c", FILL_THE_DISK, str(tmp_path)])
    done = subprocess.run([*private, f"{mount} && {fill}"], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert f"the disk that holds {tmp_path}/data is full" in done.stdout
