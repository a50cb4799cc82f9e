"""The web workbench's files. They are open to anyone: all that the pages show comes from the API, with a key."""

import mimetypes
from importlib.metadata import distribution
from pathlib import Path

from fastapi import FastAPI, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.types import Scope

PAGES = Path(__file__).parent.parent / "web"
_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "connect-src 'self'",
    # plotly.js writes style elements, and draws heat maps and saves pictures through these addresses.
    "style-src 'self' 'unsafe-inline'",
    "img-src 'self' data: blob:",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
)
_HEADERS = {
    "Content-Security-Policy": "; ".join(_POLICY),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    # Always checked against the server, so that an upgrade cannot leave old and new modules mixed.
    "Cache-Control": "no-cache",
}


class _Files(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers.update(_HEADERS)
        return response


def serve_workbench(app: FastAPI) -> None:
    # The Windows registry may call these text/plain, which no browser runs as a module.
    for kind, suffix in (("text/javascript", ".js"), ("text/css", ".css"), ("image/svg+xml", ".svg")):
        mimetypes.add_type(kind, suffix)
    plotly = str(distribution("plotly").locate_file("plotly/package_data/plotly.min.js"))

    @app.get("/", include_in_schema=False)
    async def home() -> FileResponse:
        return FileResponse(PAGES / "index.html", headers=_HEADERS)

    @app.get("/web/plotly.min.js", include_in_schema=False)
    async def charting_library() -> FileResponse:
        return FileResponse(plotly, headers=_HEADERS | {"Cache-Control": "public, max-age=604800"})

    app.mount("/web", _Files(directory=PAGES))
