import json
import subprocess
import sys
from pathlib import Path

import kubernetes_validate
import pytest
import yaml

from facecase.settings.loading import load_settings
from facecase.store.address import parse_address
from facecase_services.web.address import listen_address

DEPLOY = Path(__file__).parents[2] / "deploy"


def check(*command):
    done = subprocess.run(command, capture_output=True, text=True, cwd=DEPLOY)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def test_compose_publishes_on_loopback_only_and_mounts_files_that_exist(program):
    services = json.loads(check(program("docker-compose"), "config", "--format", "json").stdout)["services"]
    assert {port["host_ip"] for service in services.values() for port in service.get("ports", [])} == {"127.0.0.1"}
    mounts = [mount for service in services.values() for mount in service["volumes"] if mount["type"] == "bind"]
    assert mounts
    assert all(Path(mount["source"]).exists() for mount in mounts)


def test_composes_settings_suit_prometheus():
    settings = load_settings(DEPLOY / "facecase.toml")
    parse_address(settings.redis)
    (job,) = yaml.safe_load((DEPLOY / "prometheus/prometheus.yml").read_text())["scrape_configs"]
    address = listen_address(settings)
    assert job["static_configs"][0]["targets"] == [f"{settings.web.hosts[0]}:{address.port}"]
    assert not address.tls


def test_the_image_is_built_from_files_that_exist_and_does_not_run_as_root():
    lines = [line.split() for line in (DEPLOY / "Dockerfile").read_text().splitlines() if line]
    copied = {name for verb, *names in lines if verb == "COPY" and "--from" not in names[0] for name in names[:-1]}
    assert all((DEPLOY.parent / name).exists() for name in copied)
    assert {f"!{name}" for name in copied} <= set((DEPLOY / "Dockerfile.dockerignore").read_text().split())
    assert [names for verb, *names in lines if verb == "USER"] == [["10001:10001"]]


def test_prometheus_accepts_the_alerts_and_the_dashboards_queries(program, tmp_path):
    check(program("promtool"), "check", "config", "prometheus/prometheus.yml")
    panels = json.loads((DEPLOY / "grafana/dashboard.json").read_text())["panels"]
    queries = [target["expr"].replace("$__rate_interval", "1m") for panel in panels for target in panel["targets"]]
    rules = [{"record": f"query{number}", "expr": query} for number, query in enumerate(queries)]
    (file := tmp_path / "rules.yml").write_text(yaml.safe_dump({"groups": [{"name": "dashboard", "rules": rules}]}))
    check(program("promtool"), "check", "rules", file)


def test_systemd_accepts_the_unit(program, tmp_path):
    text = (DEPLOY / "facecase.service").read_text().replace("/opt/facecase/bin/facecase", sys.executable)
    (unit := tmp_path / "facecase.service").write_text(text)
    assert "facecase.service" not in check(program("systemd-analyze"), "verify", unit).stderr


@pytest.mark.parametrize("name", ["facecase.yaml", "redis.yaml"])
def test_the_manifests_fit_the_schemas_of_kubernetes(name):
    for resource in yaml.safe_load_all((DEPLOY / "kubernetes" / name).read_text()):
        kubernetes_validate.validate(resource, kubernetes_validate.latest_version(), strict=True)
