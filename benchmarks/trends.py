"""How long the Line page's chart takes with 5 million decisions stored, spread over the last 30 hours."""

import sqlite3
import tempfile
import time
from contextlib import closing
from pathlib import Path
from statistics import median

from benchmarks.service import Service
from jointwise.examples.clinching import CLINCHING
from jointwise.store.database import DATABASE_FILE
from jointwise.store.tables import DECISION_COUNTS

DECISIONS = 5_000_000
HOURS = 30
ONE_BAD_IN = 50


def fill(file: Path) -> None:
    """With empty requests and replies, which the chart never reads."""
    given = {"id": "?", "not_ok": "?", "ok": "?", "key_name": "'line'", "created_at": "'2000-01-01'"}
    ones = dict.fromkeys(("process_id", "revision", "version", "format", "joints"), "1")
    columns = dict.fromkeys((*DECISION_COUNTS, "batch"), "0") | ones | {"request": "x''", "reply": "x''"}
    columns = given | {name: value for name, value in columns.items() if name not in given}
    start, step = time.time() * 1000 - HOURS * 3_600_000, HOURS * 3_600_000 / DECISIONS
    rows = (
        ((int(start + n * step) << 80 | n).to_bytes(16), n % ONE_BAD_IN == 0, n % ONE_BAD_IN > 0)
        for n in range(DECISIONS)
    )
    with closing(sqlite3.connect(file)) as connection, connection:
        connection.executemany(
            f"INSERT INTO decisions ({','.join(columns)}) VALUES ({','.join(columns.values())})", rows
        )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Service(Path(folder), ("serve", "--no-worker")) as service:
        service.call("PUT", "/processes/line", CLINCHING.spec.model_dump(mode="json"))
        fill(Path(folder, DATABASE_FILE))
        print("| Period | Seconds | Joints | Share not ok |\n|---|---|---|---|")
        for hours in (1, 24, 7 * 24, 364 * 24):
            seconds = []
            for _ in range(3):
                began = time.perf_counter()
                periods = service.call("GET", "/processes/line/verdict-trend", params={"hours": hours})["periods"]
                seconds.append(time.perf_counter() - began)
            joints, bad = (sum(period["counts"][name] for period in periods) for name in ("joints", "not_ok"))
            print(f"| {hours} h | {median(seconds):.2f} | {joints:,} | {bad / joints:.2%} |")


if __name__ == "__main__":
    main()
