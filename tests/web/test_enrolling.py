import io
import zipfile

import cv2

from facecase.synthetic.portraits import portrait
from tests.support.site import EILEEN, GRACE
from tests.support.stored import jpeg


def zipped(**files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def test_the_api_refuses_doubtful_faces_until_it_is_forced(web, web_base):
    api, mirrored = web.api, cv2.imencode(".jpg", portrait(GRACE)[:, ::-1])[1].tobytes()
    assorted = api.post("/api/people/photos?name=unknown", content=zipped(a=jpeg(GRACE), b=jpeg(EILEEN), c=b"")).json()
    assert [(each["enrolled"], each["forcible"]) for each in assorted] == [(None, True), (None, True), (None, False)]
    hers = api.post("/api/people/photos?name=Grace", content=zipped(a=jpeg(GRACE), b=mirrored)).json()
    assert [each["enrolled"]["person"] for each in hers] == ["Grace"] * 2

    refused = api.post("/api/people?name=Grace", content=jpeg(EILEEN))
    assert (refused.status_code, refused.json()["forcible"]) == (422, True)
    assert api.post("/api/people?name=Grace&force=true", content=jpeg(EILEEN)).json()["new_case"]
    assert web_base.case_counts(web_base.people("grace")) == [3]


def test_a_refused_edit_changes_nothing(web, web_base):
    path = f"/api/people/{web_base.add_person('Ada').person_id}"
    before = web.api.patch(path, json={"ref": "007", "groups": ["staff"]}).json()
    assert web.api.patch(path, json={"person": "Eve", "consent": "yes", "expires": "2001-01-01"}).status_code == 422
    assert web.api.get("/api/people/007").json() == before
    assert web.api.get("/api/people?group=STAFF").json() == [before]
