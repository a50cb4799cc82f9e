"""Speed with millions of decisions stored, their size, and memory over a million requests.

python -m benchmarks.scale [DECISIONS] [REQUESTS] [postgresql]
"""

import sys
import time
from contextlib import ExitStack, closing
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from uuid import uuid4

import numpy as np
import orjson
import psutil
import sqlalchemy as sa

from benchmarks import served
from benchmarks.load import PINNED_JOINTWISE, load
from benchmarks.postgres import Postgres
from benchmarks.service import Service
from benchmarks.serving import contest
from jointwise.settings import Settings
from jointwise.store import recording
from jointwise.store.database import Database
from jointwise.store.decisions import EVERY_ROW
from jointwise.store.tables import DECISION_COUNTS

_JOINTS_A_PART = 20
_GROUP = 20_000


def reference(part: int) -> str:
    """Scattered, as the serial numbers of a mixed line are."""
    return f"VIN{part * 2654435761 % 10**14:014}"


def fill(service: Service, database: Database, count: int) -> None:
    """Copies of 1,000 real answers through the service's own writer, each with its own part, joint and request id."""
    samples = []
    for request in served.single_requests()[:1000]:
        reply = service.predict("neural", request["inputs"])
        words = {"joints", reply["verdict"], reply["action"], reply["domain"]["status"]}
        samples.append((request, reply, [int(word in words) for word in DECISION_COUNTS]))
    for start in range(0, count, _GROUP):
        group = []
        for index in range(start, min(start + _GROUP, count)):
            (request, reply, counts), decision_id = samples[index % len(samples)], recording.new_id()
            part, joint, request_id = (
                reference(index // _JOINTS_A_PART),
                f"joint {index % _JOINTS_A_PART}",
                str(uuid4()),
            )
            asked = orjson.dumps(request | {"reference": part, "joint": joint, "request_id": request_id})
            answered = orjson.dumps(reply | {"decision_id": decision_id})
            names = [(EVERY_ROW, part, joint)]
            group.append(
                recording.NewDecision(decision_id, 1, 1, 1, "admin", request_id, False, counts, asked, answered, names)
            )
        recording.commit(database, group)


def stored_bytes(database: Database) -> int:
    sqlite = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
    with database.reading() as connection:
        return connection.scalar(
            sa.text(sqlite if database.is_sqlite else "SELECT pg_database_size(current_database())")
        )


def time_look_ups(service: Service, parts: int) -> None:
    line = service.call("POST", "/keys", {"name": "line", "role": "line"}, 201)["key"]
    serials = [reference(part) for part in np.random.default_rng(0).integers(parts, size=100).tolist()]
    cases = {
        "by reference": ([f"reference={own}" for own in serials[:50]], {}),
        "by process, reference and joint": (
            [f"process=neural&reference={own}&joint=joint 3" for own in serials[50:]],
            {},
        ),
        "first page": ([""] * 20, {}),
        "first page of a process": (["process=neural"] * 20, {}),
        "first page for a key with no decisions": (["process=neural"] * 20, {"X-API-Key": line}),
        "the same, of any process": ([""] * 20, {"X-API-Key": line}),
    }
    for name, (queries, headers) in cases.items():
        times = []
        for query in queries:
            start = time.perf_counter()
            found = service.call("GET", f"/decisions?{query}", headers=headers)["items"]
            times.append((time.perf_counter() - start) * 1000)
            assert bool(found) != bool(headers)
        print(f"Look-up {name}: median {median(times):.1f} ms, worst {max(times):.1f} ms")


def watch_memory(service: Service, url: str, requests: int) -> None:
    process, sent, sizes = psutil.Process(service.process.pid), 0, []
    while sent < requests:
        sent += load(url, served.single_requests(True), 32, 15).requests
        sizes.append(f"{process.memory_info().rss / 1e6:.0f}")
    print(f"The API process over {sent:,} requests, every 15 s: {', '.join(sizes)} MB")


def main(decisions: int = 5_000_000, requests: int = 1_000_000, on_postgres: bool = False) -> None:
    with ExitStack() as stack:
        directory = Path(stack.enter_context(TemporaryDirectory()))
        postgres = stack.enter_context(Postgres()) if on_postgres else None
        addresses = [postgres.new_database() if postgres else "" for _ in range(2)]
        empty, full = (
            stack.enter_context(Service(directory / name, program=PINNED_JOINTWISE, JOINTWISE_DATABASE_URL=address))
            for name, address in zip(("empty", "full"), addresses, strict=True)
        )
        urls = {"empty": served.make_live(empty, "neural"), "full": served.make_live(full, "neural")}
        settings = Settings(data_dir=full.directory, database_url=addresses[1] or None)
        database = stack.enter_context(closing(Database(settings)))
        before = stored_bytes(database)
        fill(full, database, decisions)
        print(f"{decisions:,} single decisions: {(stored_bytes(database) - before) / decisions:.0f} bytes a joint")
        time_look_ups(full, decisions // _JOINTS_A_PART)
        for named in (False, True):
            targets = {name: (f"{url}/predict", served.single_requests(named)) for name, url in urls.items()}
            for connections in (32, 1):
                new, old = (own.per_second for own in contest(targets, connections, 3, 2).values())
                case = f"{connections} connections, {'with' if named else 'no'} reference and request id"
                print(f"{case}: {new:.0f} a second empty, {old:.0f} full ({old / new:.2f})", flush=True)
        before, joints = stored_bytes(database), [f"joint {index}" for index in range(3000)]
        for part in range(20):
            batch = served.batch_request(served.settings(3000))
            full.predict_batch("neural", **batch, reference=reference(-part), joint=joints)
        print(f"In batches of 3,000: {(stored_bytes(database) - before) / 60_000:.0f} bytes a joint")
        watch_memory(full, f"{urls['full']}/predict", requests)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:3]), on_postgres="postgresql" in sys.argv)
