from fastapi import FastAPI
from fastapi.responses import RedirectResponse


def serve_workbench(app: FastAPI) -> None:
    @app.get("/", include_in_schema=False)
    async def home() -> RedirectResponse:
        return RedirectResponse("docs")
