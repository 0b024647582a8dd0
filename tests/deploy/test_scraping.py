"""A real Prometheus, with the job for Kubernetes, against a web process that is set up as the pod's is."""

import re
import subprocess
from pathlib import Path

import httpx
import yaml

from facecase_services.web.tokens import Holder, Tokens
from tests.support.running import Running
from tests.support.waiting import eventually, free_port, wait_until_listening

DEPLOY = Path(__file__).parents[2] / "deploy"


def discovered(manifest, address):
    """The target that Prometheus would find for a manifest's pod."""
    resources = yaml.safe_load_all((DEPLOY / "kubernetes" / manifest).read_text())
    (pod,) = (each["spec"]["template"] for each in resources if each["kind"] == "StatefulSet")
    labels = {f"label_{re.sub('[./]', '_', name)}": value for name, value in pod["metadata"]["labels"].items()}
    labels |= {"name": manifest, "container_port_name": pod["spec"]["containers"][0]["ports"][0].get("name", "")}
    return {"targets": [address], "labels": {f"__meta_kubernetes_pod_{name}": text for name, text in labels.items()}}


def test_prometheus_scrapes_the_pod_with_its_certificate_and_a_token(settings, program, tmp_path):
    port, own_port = free_port(), free_port()
    with Running(settings.data, "web", command="service", http=f"0.0.0.0:{port}") as pod:
        pod.ready()
        (tmp_path / "token").write_text(Tokens(settings).add(Holder("prometheus", read_only=True)) + "\n")
        pem = (settings.data_folder / "web.pem").read_text()
        (tmp_path / "certificate.pem").write_text(re.search(r"(?s)-+BEGIN CERT.*END CERTIFICATE-+\n", pem)[0])
        text = (DEPLOY / "prometheus/kubernetes.yml").read_text().replace("/etc/prometheus/facecase", str(tmp_path))
        (job,) = yaml.safe_load(text)["scrape_configs"]
        assert job.pop("kubernetes_sd_configs") == [{"role": "pod"}]
        job["static_configs"] = [discovered(name, f"127.0.0.2:{port}") for name in ("facecase.yaml", "redis.yaml")]
        jobs = [job] + [job | {"job_name": f"no {part}", part: {}} for part in ("authorization", "tls_config")]
        jobs = [{key: value for key, value in each.items() if value} for each in jobs]
        (tmp_path / "prometheus.yml").write_text(
            yaml.dump({"global": {"scrape_interval": "1s"}, "scrape_configs": jobs})
        )
        options = [
            "--config.file=prometheus.yml",
            "--storage.tsdb.path=series",
            f"--web.listen-address=127.0.0.1:{own_port}",
        ]

        def results():
            answer = httpx.get(f"http://127.0.0.1:{own_port}/api/v1/targets", trust_env=False)
            targets = answer.json()["data"]["activeTargets"] if answer.is_success else []
            settled = all(each["health"] == "up" or re.search("401|x509", each["lastError"]) for each in targets)
            return settled and sorted((*each["labels"].values(), each["health"]) for each in targets)

        with subprocess.Popen([program("prometheus"), *options], cwd=tmp_path, stderr=subprocess.DEVNULL) as server:
            try:
                wait_until_listening(server, own_port)
                assert eventually(results) == [
                    ("facecase.yaml", "facecase", "up"),
                    ("facecase.yaml", "no authorization", "down"),
                    ("facecase.yaml", "no tls_config", "down"),
                ]
            finally:
                server.kill()
