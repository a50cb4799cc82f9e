"""Which role each route needs. A route that is not named here needs `engineer`."""

import re

from jointwise.contract.keys import Role

DOCS_FILES = "/docs/static"
OPEN_PATHS = frozenset({"/", "/health/live", "/health/ready", "/docs", "/openapi.json"})
_OPEN_FOLDERS = (f"{DOCS_FILES}/", "/web/")
_RANKS: dict[Role, int] = {"line": 0, "engineer": 1, "admin": 2}
_FOR_A_LINE = re.compile(
    r"POST /api/v1/processes/[^/]+/(predict|predict-batch|predict-file|observations)"
    r"|POST /api/v1/decisions/[^/]+/observations"
    r"|GET /api/v1/(me|decisions|decisions/([0-9a-fA-F-]+|\{id\}))"
    r"|GET /metrics"
)
# Matched as a prefix, so that nothing that follows can lower it.
_FOR_AN_ADMIN = re.compile(r"/api/v1/(keys|decision-exports/[^/]+/prune)")


def role_needed(method: str, path: str) -> Role | None:
    """None where anyone may ask. `path` may also be a route's template."""
    if path in OPEN_PATHS or path.startswith(_OPEN_FOLDERS):
        return None
    if _FOR_AN_ADMIN.match(path):
        return "admin"
    return "line" if _FOR_A_LINE.fullmatch(f"{method} {path}") else "engineer"


def suffices(role: Role, needed: Role) -> bool:
    return _RANKS[role] >= _RANKS[needed]
