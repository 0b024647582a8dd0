"""The page, the HTTP API, the metrics and the health check. See docs/web.md."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from facecase_services.context import Context


def serve(context: "Context") -> None:
    from facecase_services.web.server import serve  # `run` and `token` use this package too, and need no FastAPI

    serve(context)
