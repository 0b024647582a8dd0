"""Lets routes answer with the library's msgspec values, and puts their shapes into the OpenAPI description."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any, TypeVar

import msgspec
from fastapi import APIRouter, HTTPException, Query, Response
from fastapi.routing import APIRoute
from pydantic import BaseModel

T = TypeVar("T")

Limit = Annotated[int, Query(ge=1, le=500)]
Offset = Annotated[int, Query(ge=0, le=10**9)]


class Body(BaseModel, extra="forbid", str_max_length=4000):
    pass


class Jpeg(Response):
    media_type = "image/jpeg"


def json_response(value: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, media_type="application/json")


def answers(route: Callable[..., Any]) -> Callable[..., Any]:
    """Encodes what a route returns. Its return annotation is the answer's documented shape."""

    @functools.wraps(route)
    def encoded(**arguments: object) -> Response:
        return json_response(route(**arguments))

    @functools.wraps(route)
    async def awaited(**arguments: object) -> Response:
        return json_response(await route(**arguments))

    wrapper = awaited if inspect.iscoroutinefunction(route) else encoded
    wrapper.__signature__ = inspect.signature(route).replace(return_annotation=Response)  # type: ignore[union-attr]
    return wrapper


def found(value: T | None, what: str) -> T:
    if value is None:
        raise HTTPException(404, f"there is no such {what}, or not any more")
    return value


def describe(openapi: Callable[[], dict[str, Any]], routers: list[APIRouter]) -> dict[str, Any]:
    """FastAPI's description, with the shapes of the answers and the token."""
    document = openapi()
    routes = [route for router in routers for route in router.routes if isinstance(route, APIRoute)]
    routes = [route for route in routes if hasattr(route.endpoint, "__wrapped__")]
    shapes = [route.endpoint.__annotations__["return"] for route in routes]
    schemas, components = msgspec.json.schema_components(shapes, ref_template="#/components/schemas/{name}")
    for route, schema in zip(routes, schemas, strict=True):
        for method in route.methods or ():
            answer = document["paths"][route.path][method.lower()]["responses"]["200"]
            answer["content"] = {"application/json": {"schema": schema}}
    problem = {"type": "object", "properties": {"detail": {"type": "string"}}, "required": ["detail"]}
    document["components"]["schemas"] |= components | {"HTTPValidationError": problem}
    document["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    return document | {"security": [{"token": []}]}


def raw_body(media_type: str, *, required: bool = True) -> dict[str, object]:
    """Describes a body that a route reads by itself."""
    return {"requestBody": {"required": required, "content": {media_type: {}}}}
