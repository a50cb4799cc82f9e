"""What each request leaves behind: an id, a duration in the metrics and a line in the log."""

import logging
import re
import secrets
from http import HTTPMethod
from itertools import count

from starlette.types import Scope

from jointwise.api.meters import duration_of

_USABLE_ID = re.compile(rb"[\w.:/+=-]{1,100}")
_OWN_IDS = map(f"{secrets.token_hex(6)}-{{}}".format, count(1))
_METHODS = frozenset(method.value for method in HTTPMethod)
# Their successes are in the decisions table already.
_RECORDED = ("/predict", "/predict-batch")
_log = logging.getLogger("jointwise.requests")


def request_id(offered: bytes | None) -> str:
    return offered.decode() if offered and _USABLE_ID.fullmatch(offered) else next(_OWN_IDS)


def leave(scope: Scope, route: str, status: int, seconds: float) -> None:
    """No header, query or body is logged, so no key is."""
    method = scope["method"]
    duration_of(method if method in _METHODS else "other", route, status).observe(seconds)
    routine = status < 400 and (method == "GET" or route.endswith(_RECORDED))
    level = logging.DEBUG if routine else logging.ERROR if status >= 500 else logging.INFO
    if _log.isEnabledFor(level):
        caller, fault = scope.get("caller"), scope.get("fault")
        fields = {
            "method": method,
            "path": scope["path"][:500],
            "status": status,
            "ms": round(seconds * 1000, 1),
            "key": caller and caller.name,
            "client": scope["client"] and scope["client"][0],
            "fault": fault and _described(fault, status),
        }
        _log.log(level, "request", extra={"fields": fields}, exc_info=fault if status == 500 else None)


def _described(fault: Exception, status: int) -> str:
    """A caller's mistake is only named, since its words quote what was sent."""
    return str(fault.__cause__ or fault)[:500] if status >= 500 else type(fault).__name__
