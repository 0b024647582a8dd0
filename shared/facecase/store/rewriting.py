"""Has Redis rewrite its files, where deleted values stay until then."""

import time
from collections.abc import Callable
from typing import Any

from redis import exceptions

from facecase.errors import Unavailable
from facecase.store.connection import server_info
from facecase.store.store import Store

_BUSY = ("aof_rewrite_in_progress", "aof_rewrite_scheduled", "rdb_bgsave_in_progress")


def rewrite_files(store: Store) -> list[str]:
    """Waits until the files hold only what Redis holds now. Returns the copies that it could not reach."""
    with store.redis() as client:
        if not (info := server_info(client)):
            return ["Redis's files and any replicas, as it denies INFO: have its operator run BGREWRITEAOF and BGSAVE"]
        left = []
        if info.get("aof_enabled") and not _rewrite(client, client.bgrewriteaof, "aof_last_bgrewrite_status"):
            if embedded := getattr(client, "embedded", None):
                raise Unavailable(embedded.full_disk() or "the embedded Redis could not rewrite its file: try again")
            left.append("Redis's append-only file, as the server denied or failed the rewrite: run BGREWRITEAOF there")
        if _keeps_snapshot(client, info) and not _rewrite(
            client, lambda: client.bgsave(False), "rdb_last_bgsave_status"
        ):
            left.append("Redis's snapshot, if it keeps one, as the server denied or failed the save: run BGSAVE there")
        if replicas := info.get("connected_slaves"):
            left.append(f"the files of Redis's replicas ({replicas} connected): run BGREWRITEAOF and BGSAVE on each")
        return left


def _keeps_snapshot(client: Any, info: dict[str, Any]) -> bool:
    if embedded := getattr(client, "embedded", None):
        return embedded.has_snapshot()
    try:
        return bool(info.get("rdb_saves") or client.config_get("save").get("save"))
    except exceptions.ResponseError:
        return True


def _rewrite(client: Any, start: Callable[[], object], status: str) -> bool:
    """A rewrite that is under way began too early to count, and one that a restart cut short did not happen."""
    while True:
        run = _idle(client).get("run_id")
        try:
            start()
        except exceptions.ResponseError as error:
            if "in progress" in str(error) or "child process is active" in str(error):
                continue
            return False
        if (info := _idle(client)).get("run_id") == run:
            return info.get(status) == "ok"


def _idle(client: Any) -> dict[str, Any]:
    while any(map((info := server_info(client)).get, _BUSY)):
        time.sleep(0.02)
    return info
