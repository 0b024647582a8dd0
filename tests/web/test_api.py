import base64
import json
import time

import psutil
import pytest

from facecase.errors import Refused
from facecase.events import timestamp
from facecase.synthetic.portraits import NAMES
from facecase_services.web.photo_worker import Identify, PhotoWorker
from facecase_services.web.tokens import Holder, Tokens
from tests.support.stored import add_person, identity, jpeg, noise_face, store
from tests.support.waiting import eventually

EILEEN, GRACE = NAMES
CANARY = "c4nary-p@ss:/?#"


def messages(lines):
    """Server-sent events, each as a dict of its fields."""
    fields = {}
    for line in lines:
        if line:
            fields.update([line.split(": ", 1)])
        elif fields:
            yield fields
            fields = {}


def test_a_person_from_enrolment_through_export_to_forgetting(web):
    api, name = web.api, "<script>a/b+#</script> 김민준"
    clerk = {"authorization": f"Bearer {Tokens(web.settings).add(Holder('clerk', False))}"}
    enrolled = api.post("/api/people", params={"name": name}, content=jpeg(GRACE), headers=clerk).json()
    path = f"/api/people/{enrolled['person_id']}"
    assert not api.post("/api/people", params={"name": name.upper()}, content=jpeg(GRACE)).json()["new_case"]
    assert [(one["person"], one["cases"]) for one in api.get("/api/people?search=김민").json()] == [(name, 1)]
    assert api.get(f"{path}/cases").json()[0]["by"] == "clerk"
    assert api.get(f"/api/cases/{enrolled['case']}/face").content.startswith(b"\xff\xd8")
    faces = api.post("/api/identify", content=jpeg(EILEEN, GRACE)).json()
    assert [face["person"] for face in sorted(faces, key=lambda face: face["box"])] == [None, name]

    edited = api.patch(path, json={"person": "Grace", "consent": "on file", "expires": "2099-01-15"}).json()
    assert (edited["person"], edited["consent"], edited["expires"][:7]) == ("Grace", "on file", "2099-01")
    assert api.patch(path, json={"expires": None}).json() == edited | {"expires": None, "last_day": None}
    assert api.post("/api/identify", content=jpeg(GRACE)).json()[0]["person"] == "Grace"

    archive = api.get("/api/export", params={"person_id": enrolled["person_id"]}).content
    api.delete(f"/api/cases/{enrolled['case']}").raise_for_status()
    assert api.post("/api/identify", content=jpeg(GRACE)).json()[0]["status"] == "unknown"
    assert api.post("/api/import", content=archive).json()["cases"] == 1

    assert "not_erased" in api.delete(path).json()
    assert api.get(path).status_code == api.get(f"/api/cases/{enrolled['case']}/face").status_code == 404
    assert api.post("/api/identify", content=jpeg(GRACE)).json()[0]["status"] == "unknown"
    log = api.get("/api/audit").json()["changes"]
    who = [change["by"] for change in log if enrolled["person_id"] in change.get("people", ())]
    assert (who[0], who[-1]) == ("owner", "clerk")


def test_a_photo_of_two_asks_which_is_meant(web):
    refusal = web.api.post("/api/people?name=Left", content=jpeg(EILEEN, GRACE))
    assert refusal.status_code == 422
    assert [base64.b64decode(face)[:2] for face in refusal.json()["faces"]] == [b"\xff\xd8"] * 2
    enrolled = web.api.post("/api/people?name=Left&face=1", content=jpeg(EILEEN, GRACE)).json()
    assert web.api.post("/api/identify", content=jpeg(EILEEN)).json()[0]["person"] == "Left"
    web.api.delete(f"/api/people/{enrolled['person_id']}").raise_for_status()


@pytest.mark.parametrize(
    ("method", "path", "body", "status"),
    [
        ("POST", "/api/identify", b"", 422),
        ("POST", "/api/identify", b"not a photo", 422),
        ("POST", "/api/people", b"x", 422),
        ("POST", "/api/people?name=%00", b"x", 422),
        ("POST", "/api/people?name=A&face=-1", b"x", 422),
        ("POST", "/api/people?person_id=nobody", b"x", 404),
        ("POST", "/api/import", b"not an archive", 422),
        ("POST", "/api/reviews", b"{", 422),
        ("POST", "/api/reviews", b"[" * 50_000, 400),
        ("POST", "/api/cameras", b'{"name": "a", "url": "rtsp://127.0.0.1:1", "username": "\\ud800"}', 422),
        ("POST", "/api/reviews", b'{"verdict": "maybe"}', 422),
        ("GET", "/api/visits?limit=0", b"", 422),
        ("GET", "/api/visits?since=soon", b"", 422),
        ("GET", "/api/visits?since=0001-01-01T00:00:00Z&until=9999-12-31T23:59:59Z&cursor=%ff&camera=%00", b"", 200),
        ("GET", "/api/visits/%ff%00", b"", 404),
        ("GET", "/api/people?search=%5B*%5C%00", b"", 200),
        ("GET", "/api/people/%C3%A9", b"", 404),
        ("GET", "/api/events?since=nothing", b"", 422),
        ("GET", "/api/audit?cursor=x", b"", 422),
        ("GET", "/page/%2e%2e/guard.py", b"", 404),
        ("DELETE", "/api/cameras/none", b"", 404),
    ],
    ids=lambda value: str(value)[:30],
)
def test_odd_input_gets_a_plain_answer(web, method, path, body, status):
    answer = web.api.request(method, path, content=body, headers={"content-type": "application/json"})
    assert answer.status_code == status
    assert status == 200 or isinstance(answer.json()["detail"], str)


def test_the_timeline_is_filtered_and_paged_and_follows_a_merge(web, web_base):
    ada, twin = add_person(web_base, "Ada"), add_person(web_base, "Ada's double")
    start = time.time() - 100
    cast = [(ada, "yard"), (None, "yard"), (twin, "hall"), (ada, "hall"), (None, "hall")]
    ids = [
        store(web_base, web.settings, identity(person, camera, start + second), noise_face()).id
        for second, (person, camera) in enumerate(cast)
    ]

    def listed(**filters):
        page = web.api.get("/api/visits", params={"until": timestamp(start + 50), "limit": 2} | filters).json()
        later = listed(**filters | {"cursor": page["next"]}) if page["next"] else []
        return [ids.index(visit["id"]) for visit in page["visits"]] + later

    assert listed() == [4, 3, 2, 1, 0]
    assert listed(camera="hall", status="known") == [3, 2]
    assert listed(since=timestamp(start + 0.5), until=timestamp(start + 2.5)) == [2, 1]
    assert listed(person_id=ada.person_id) == [3, 0]
    web.api.patch(f"/api/people/{ada.person_id}", json={"ref": "a1"}).raise_for_status()
    assert (listed(person_id="A1", since="1w"), listed(person_id="a1", until="1w")) == ([3, 0], [])
    assert listed(since=start + 0.5, until=start + 2.5) == [2, 1]
    assert web.api.post(f"/api/people/{twin.person_id}/merge", json={"into": ada.person_id}).json()["person"] == "Ada"
    assert listed(person_id=ada.person_id) == [3, 2, 0]
    visit = web.api.get(f"/api/visits/{ids[2]}").json()["visit"]
    assert (visit["person"], visit["candidates"][0]["person"]) == ("Ada", "Ada")
    waiting = [visit["id"] for group in web.api.get("/api/reviews").json() for visit in group["visits"]]
    assert [ids.index(each) for each in waiting if each in ids] == [4, 1]


def test_the_event_stream_resumes_without_a_gap(web, web_base):
    with web.api.stream("GET", "/api/events") as stream:
        heard = messages(stream.iter_lines())
        opening = next(heard)
        first = store(web_base, web.settings, identity(camera="stream"))
        message = next(heard)
    assert json.loads(message["data"])["id"] == first.id
    missed = [store(web_base, web.settings, identity(camera="stream")).id for _ in range(250)]

    def replay(query="", **headers):
        lines = web.api.get(f"/api/events?follow=false{query}", headers=headers).iter_lines()
        return [json.loads(each["data"])["id"] for each in messages(lines) if "data" in each]

    assert replay("&since=0", **{"last-event-id": message["id"]}) == replay(f"&since={first.id}") == missed
    assert replay(f"&since={opening['id']}") == [first.id, *missed]


def test_no_answer_holds_a_cameras_password(web):
    camera = {"name": "porch", "url": "rtsp://127.0.0.1:1/x", "username": "admin", "password": CANARY}
    wrong = [{"name": "a b"}, {"url": f"gopher://u:{CANARY}@h"}, {"url": "/etc/hostname"}, {"password": [CANARY]}, {}]
    answers = [web.api.post("/api/cameras", json=camera)]
    answers += [web.api.post("/api/cameras", json=camera | change) for change in wrong]
    answers += [web.api.get(path) for path in ("/api/cameras", "/api/status", "/metrics", "/healthz")]
    assert [answer.status_code for answer in answers] == [200, 422, 422, 422, 422, 422, 200, 200, 200, 200]
    assert not any("c4nary" in answer.text for answer in answers)
    web.api.delete("/api/cameras/porch").raise_for_status()
    assert web.api.get("/api/cameras").json() == []


def test_the_description_gives_every_answers_shape(web):
    document = web.api.get("/api/openapi.json").json()
    answer = document["paths"]["/api/people"]["get"]["responses"]["200"]["content"]["application/json"]
    assert answer["schema"]["items"] == {"$ref": "#/components/schemas/Person"}
    assert "person_id" in document["components"]["schemas"]["Person"]["properties"]
    assert all(each["description"] for methods in document["paths"].values() for each in methods.values())


def test_the_web_process_holds_no_model(web, web_base):
    store(web_base, web.settings, identity(camera="light"), noise_face())
    enrolled = web.api.post("/api/people?name=Passing", content=jpeg(GRACE)).json()
    web.api.delete(f"/api/people/{enrolled['person_id']}").raise_for_status()
    mapped = " ".join(part.path for part in psutil.Process(web.running.process.pid).memory_maps())
    assert "pydantic" in mapped
    assert not any(library in mapped for library in ("onnxruntime", "llvmlite", "dlib"))


def test_the_photo_worker_ends_when_idle_and_starts_again(settings):
    others = set(psutil.Process().children())
    photo_worker = PhotoWorker(settings, idle=0.2)
    for _ in range(2):
        with pytest.raises(Refused):
            photo_worker.do(Identify(b"not a photo"))
        eventually(lambda: set(psutil.Process().children()) <= others)
