import re
import socket
import ssl

import httpx
import pytest

from facecase_services.web.certificate import tls_context
from facecase_services.web.tokens import Holder, Tokens
from tests.support.serving import serving


@pytest.fixture(scope="module")
def operations(web):
    paths = web.api.get("/api/openapi.json").json()["paths"]
    return [(method.upper(), re.sub(r"\{\w+\}", "x", path)) for path, methods in paths.items() for method in methods]


def bearer(token):
    return {"authorization": f"Bearer {token}"}


def test_all_but_health_metrics_and_the_sign_in_need_the_token(web, operations):
    pages = [("GET", path) for path in ("/", "/api/docs", "/api/openapi.json", "/page/main.js", "/sign-in")]
    for headers in ({}, bearer("wrong"), {"authorization": "Bearer"}, {"authorization": b"Bearer \xff"}):
        answers = {path: web.anyone.request(method, path, headers=headers) for method, path in operations + pages}
        opened = {path for path, answer in answers.items() if answer.status_code != 401}
        assert opened == {"/healthz", "/metrics", "/sign-in"}
    assert web.anyone.get("/", headers={"accept": "text/html"}).headers["location"] == "/sign-in"


def test_a_read_only_token_changes_and_exports_nothing(web, operations):
    headers = bearer(Tokens(web.settings).add(Holder("visitor", read_only=True)))
    writes = [(method, path) for method, path in operations if method != "GET"]
    with httpx.Client(base_url=web.url, headers=headers, timeout=120, trust_env=False) as visitor:
        allowed = {(method, path) for method, path in writes if visitor.request(method, path).status_code != 403}
        assert allowed == {("POST", "/api/session"), ("DELETE", "/api/session"), ("POST", "/api/identify")}
        assert visitor.get("/api/export").status_code == 403
        assert visitor.get("/api/people").status_code == 200


def test_revoking_ends_a_cookie_and_an_open_stream(web):
    tokens = Tokens(web.settings)
    with httpx.Client(base_url=web.url, timeout=60, trust_env=False) as browser:
        cookie = browser.post("/api/session", headers=bearer(tokens.add(Holder("leaver", False)))).headers["set-cookie"]
        assert "HttpOnly" in cookie
        with browser.stream("GET", "/api/events") as stream:
            assert stream.status_code == 200
            tokens.revoke("leaver")
            stream.read()
        assert browser.get("/api/people").status_code == 401


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "rebound.example"},
        {"host": "127.0.0.1.rebound.example"},
        {"host": "["},
        {"origin": "http://other.example"},
        {"origin": "http://127.0.0.1:1"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site"},
        {"sec-fetch-site": "same-site"},
    ],
)
def test_other_sites_are_refused_even_with_the_token(web, headers):
    for method, path in (("GET", "/api/people"), ("POST", "/api/session"), ("GET", "/metrics")):
        assert web.api.request(method, path, headers=headers).status_code == 403


def test_a_link_from_elsewhere_opens_the_page_which_cannot_be_framed_or_cached(web):
    page = web.api.get("/", headers={"sec-fetch-site": "cross-site"})
    assert page.status_code == 200
    assert "frame-ancestors 'none'" in page.headers["content-security-policy"]
    assert page.headers["cache-control"] == "no-store"


def test_uploads_are_limited(web):
    megabyte = bytes(1 << 20)
    assert web.api.post("/api/identify", content=megabyte * 33).status_code == 413
    assert web.api.post("/api/identify", content=(megabyte for _ in range(33))).status_code == 413
    assert web.api.post("/api/reviews", json={"person": "a" * 100_000}).status_code == 413


def test_tls_with_a_certificate_and_a_listed_host(settings, tmp_path):
    tls_context(settings, "127.0.0.1")
    certificate = settings.data_folder / "web.pem"
    (config := tmp_path / "site.toml").write_text(f'[web]\ncertificate = "{certificate}"\nhosts = ["Faces.example"]')
    trust = ssl.create_default_context(cafile=certificate)
    with serving(settings, "web", "--config", config, command="service", scheme="https", verify=trust) as served:
        assert "Secure" in served.api.post("/api/session").headers["set-cookie"]
        assert served.api.get("/api/people", headers={"host": "faces.example:8570"}).json() == []


def test_what_keeps_the_server_from_starting_is_named(cli, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        address = f"127.0.0.1:{taken.getsockname()[1]}"
        assert "already in use" in cli("service", "web", "--http", address, code=3).stderr
        (config := tmp_path / "site.toml").write_text('[web]\ncertificate = "site.toml"')
        assert "PEM" in cli("service", "web", "--http", address, "--config", config, code=2).stderr
