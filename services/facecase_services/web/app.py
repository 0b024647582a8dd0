"""Puts the routes, the page and the guard together."""

import functools
import mimetypes
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.requests import ClientDisconnect

from facecase.errors import FacecaseError
from facecase_services.web.api import (
    alerts,
    archive,
    camera_setup,
    cameras,
    grounds,
    people,
    photos,
    reviews,
    roster,
    rules,
    scenes,
    searches,
    status,
    streams,
    visits,
)
from facecase_services.web.api.answers import describe
from facecase_services.web.guard import Guard
from facecase_services.web.problems import explain
from facecase_services.web.site import Site

_PAGE = Path(__file__).parent / "page"
_DOCUMENTS = {"/": "index.html", "/sign-in": "sign-in.html", "/api/docs": "docs.html"}
_FEATURES = {"features.js": ("*/index.js", 'import "./{}";'), "features.css": ("*/style.css", '@import "./{}";')}
"""Each folder of the page is a feature. These two files are made here, and bring in their scripts and styles."""


def make_app(site: Site) -> FastAPI:
    app = FastAPI(
        title="facecase",
        version=version("facecase"),
        openapi_url="/api/openapi.json",
        docs_url=None,  # FastAPI's own load their scripts from other sites
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        max_body_size=1 << 16,
        exception_handlers=dict.fromkeys((FacecaseError, RequestValidationError, ClientDisconnect), explain),
    )
    app.state.site = site
    routers = [
        module.router for module in (status, cameras, streams, visits, scenes, reviews, grounds, people, alerts, rules)
    ]
    routers += [camera_setup.router, photos.router(site.settings.web), archive.router(site.settings.web)]
    routers.append(photos.zip_router(site.settings.web))
    routers.append(searches.router(site.settings.web))
    routers.append(roster.router(site.settings.web))
    for router in routers:
        app.include_router(router)
    for path, name in _DOCUMENTS.items():
        app.add_route(path, functools.partial(_document, name), include_in_schema=False)
    for name, (pattern, line) in _FEATURES.items():
        app.add_route(f"/page/{name}", functools.partial(_features, name, pattern, line), include_in_schema=False)
    app.mount("/page", StaticFiles(directory=_PAGE))
    app.add_middleware(Guard, settings=site.settings)
    app.openapi = functools.cache(functools.partial(describe, app.openapi, routers))  # type: ignore[method-assign]
    return app


async def _document(name: str, _request: Request) -> Response:
    return FileResponse(_PAGE / name)


async def _features(name: str, pattern: str, line: str, _request: Request) -> Response:
    lines = [line.format(path.relative_to(_PAGE).as_posix()) for path in sorted(_PAGE.glob(pattern))]
    return Response("\n".join(lines), media_type=mimetypes.guess_type(name)[0])
