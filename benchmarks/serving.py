"""Single predictions and batches beside MLServer: each server on one core, `wrk` on another, in alternating rounds."""

import sys
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks import served
from benchmarks.load import PINNED_JOINTWISE, Load, load
from benchmarks.mlserver_peer import infer_request, mlserver
from benchmarks.service import Service

_BATCH_ROWS = 1000
_SAMPLED_ROWS = 100
Target = tuple[str, Sequence[object]]


def contest(targets: dict[str, Target], connections: int, rounds: int, seconds: int) -> dict[str, Load]:
    """Each target's median round, after a second's warming."""
    for url, bodies in targets.values():
        load(url, bodies, connections, 1)
    loads = [[load(url, bodies, connections, seconds) for url, bodies in targets.values()] for _ in range(rounds)]
    return {
        name: sorted(own, key=lambda each: each.per_second)[rounds // 2]
        for name, own in zip(targets, zip(*loads, strict=True), strict=True)
    }


def report(title: str, loads: dict[str, Load], rows: int = 1) -> None:
    best = max(own.per_second for name, own in loads.items() if name.startswith("MLServer"))
    print(f"\n| {title} | A second | × MLServer | Median ms | p99 ms |\n|---|--:|--:|--:|--:|")
    for name, own in loads.items():
        figures = f"{own.per_second * rows:,.0f} | {own.per_second / best:.2f} | {own.median_ms:.2f} | {own.p99_ms:.2f}"
        print(f"| {name} | {figures} |", flush=True)


def sampled_rows_a_second(service: Service) -> float:
    served.make_live(service, "neural", "sampled", uncertainty="sampled", passes=2000)
    times = []
    for _ in range(3):
        start = time.perf_counter()
        service.predict_batch("sampled", **served.batch_request(served.settings(_SAMPLED_ROWS)))
        times.append(time.perf_counter() - start)
    return _SAMPLED_ROWS / median(times)


def main(rounds: int = 3, seconds: int = 3) -> None:
    with (
        TemporaryDirectory() as directory,
        Service(Path(directory, "ours"), program=PINNED_JOINTWISE) as service,
        mlserver(Path(directory, "peer"), *served.training_rows()) as peers,
    ):
        ours = {method: served.make_live(service, method) for method in ("neural", "auto", "fuzzy")}
        singles = [infer_request(row[None]) for row in served.settings(5000)]
        targets: dict[str, Target] = {f"MLServer, {name}": (url, singles) for name, url in peers.items()}
        targets |= {f"`{name}`": (f"{ours[name]}/predict", served.single_requests()) for name in ("neural", "auto")}
        targets["`neural`, with reference and request id"] = f"{ours['neural']}/predict", served.single_requests(True)
        report("Requests on 32 connections", contest(targets, 32, rounds, seconds))
        report("Requests on one connection", contest(targets, 1, rounds, seconds))

        batches = np.split(served.settings(20 * _BATCH_ROWS), 20)
        targets = {f"MLServer, {name}": (url, list(map(infer_request, batches))) for name, url in peers.items()}
        for name, url in ours.items():
            targets[f"`{name}`"] = f"{url}/predict-batch", list(map(served.batch_request, batches))
        loads = contest(targets, 1, rounds, seconds)
        report("Rows in batches of 1,000", loads, _BATCH_ROWS)
        sampled = sampled_rows_a_second(service)
        gain = loads["`neural`"].per_second * _BATCH_ROWS / sampled
        print(f"\nWith 2,000 sampled passes: {sampled:.0f} rows a second. The closed form is {gain:.0f} × that.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
