"""The log: one JSON object a line on standard error, so that nothing a caller sends can forge a line."""

import json
import logging
from contextvars import ContextVar
from datetime import UTC, datetime

from jointwise.settings import Settings

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)


class _AsJson(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage().strip(),
            "request_id": request_id.get(),
            **getattr(record, "fields", {}),
            "exception": self.formatException(record.exc_info) if record.exc_info else None,
        }
        return json.dumps({name: value for name, value in line.items() if value is not None})


def set_up_logging(settings: Settings) -> None:
    """Libraries stay at warnings: below that, some would log statements with their values."""
    handler = logging.StreamHandler()
    handler.setFormatter(_AsJson())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.getLogger("jointwise").setLevel(settings.log_level.upper())
    # It repeats each failed commit, which the request's own line reports.
    logging.getLogger("psycopg").setLevel(logging.ERROR)
    logging.captureWarnings(True)
