"""How long each route takes over loopback HTTP, on small and large synthetic inputs. Needs `wrk` for throughput."""

import itertools
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import orjson

from benchmarks.service import KEY, Service
from jointwise.examples import riveting
from jointwise.examples.example import Row

PROCESS = "riveting"
OUTPUTS = ["interlock", "min_thickness", "force"]
SPEC = {
    "inputs": [{"name": name} for name in riveting.RANGES],
    "outputs": [{"name": name, "limits": {"min": 0.1}} for name in OUTPUTS],
}


def timed(label: str, action: Callable[[], object], repeats: int = 1) -> None:
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        action()
        times.append(time.perf_counter() - started)
    print(f"{label:48} {statistics.median(times) * 1e3:10.1f} ms", flush=True)


def as_csv(rows: list[Row]) -> bytes:
    return "\n".join([",".join(rows[0]), *(",".join(map(str, row.values())) for row in rows)]).encode()


def predictions(service: Service, method: str, asked: list[Row]) -> None:
    path = f"/processes/{PROCESS}/predict"
    bodies = [orjson.dumps({"inputs": {name: row[name] for name in riveting.RANGES}}) for row in asked[:500]]
    singles = iter(bodies)
    timed(f"{method}: predict", lambda: service.api.post(path, content=next(singles)).raise_for_status(), 500)
    for count in (100, 3000, 50_000):
        inputs = {name: [row[name] for row in asked[:count]] for name in riveting.RANGES}
        body = orjson.dumps({"inputs": inputs, "reference": "body", "joint": list(range(count))})
        timed(
            f"{method}: batch of {count:,} named joints",
            lambda body=body: service.api.post(f"{path}-batch", content=body).raise_for_status(),
            3,
        )
    if shutil.which("wrk"):
        script = service.directory / "load.lua"
        listed = ",".join(f"[[{body.decode()}]]" for body in bodies)
        script.write_text(
            f"bodies = {{{listed}}}\n"
            f"wrk.headers['X-API-Key'] = '{KEY}'\n"
            "request = function() return wrk.format('POST', nil, nil, bodies[math.random(#bodies)]) end"
        )
        command = ["wrk", "-t1", "-c32", "-d5s", "-s", script, f"{service.url}/api/v1{path}"]
        report = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        assert "Non-2xx" not in report, report
        print(
            f"{method + ': predict on 32 connections':48} {float(report.split('Requests/sec:')[1].split()[0]):10.0f} /s"
        )


def under_load(service: Service) -> None:
    joint = riveting.RIVETING.good_joint
    job = service.start_training("large")
    with ThreadPoolExecutor(1) as threads:
        study, times = threads.submit(service.study, PROCESS, "sensitivity", samples=16_384), []
        while not study.done():
            started = time.perf_counter()
            service.predict(PROCESS, joint)
            times.append(time.perf_counter() - started)
    service.call("POST", f"/jobs/{job}/cancel")
    print(f"{'predict beside a training and a study, p99':48} {statistics.quantiles(times, n=100)[98] * 1e3:10.1f} ms")


def adapting(service: Service, decision: dict[str, object]) -> None:
    values = itertools.count()
    timed(
        "an observation", lambda: service.observe(decision, {"force": 50 + next(values) / 10}, source="production"), 20
    )
    for count in (20, 2000):
        timed(
            f"a plan of {count:,} runs",
            lambda count=count: service.call("POST", f"/processes/{PROCESS}/plans", {"count": count}),
        )
    timed("the backlog, at its limit", lambda: service.call("GET", f"/processes/{PROCESS}/backlog"))
    timed(
        "adapt 3 outputs to 40 experiments", lambda: service.adapt(PROCESS, riveting.experiment(40, 13), "experiment")
    )


def main() -> None:
    small, large = riveting.simulate(170, 11), riveting.simulate(100_000, 12)
    small_file, large_file = as_csv(small), as_csv(large)
    with tempfile.TemporaryDirectory() as scratch, Service(Path(scratch)) as service:
        for name in (PROCESS, "large"):
            timed("define a process", lambda name=name: service.call("PUT", f"/processes/{name}", SPEC))
        timed("first upload, 170 rows", lambda: service.upload(PROCESS, small_file))
        timed("upload, 170 rows", lambda: service.upload(PROCESS, small_file), 5)
        timed("upload, 100,000 rows × 16", lambda: service.upload("large", large_file))
        timed("a page of those rows", lambda: service.call("GET", "/datasets/2/rows?page=50"), 3)
        for method in ("linear", "fuzzy", "neural", "gp", "auto"):
            timed(
                f"{method}: train 3 outputs on 170 rows",
                lambda method=method: service.train(PROCESS, method=method, promote=True),
            )
            predictions(service, method, large)
        under_load(service)
        reply = service.predict(PROCESS, riveting.RIVETING.good_joint, reference="part")
        adapting(service, reply)
        decision = reply["decision_id"]
        timed("a decision by id", lambda: service.call("GET", f"/decisions/{decision}"), 20)
        timed("decisions by reference", lambda: service.call("GET", "/decisions?reference=part"), 20)
        timed("a page of 100 decisions", lambda: service.call("GET", "/decisions"), 20)
        timed("a model card", lambda: service.call("GET", f"/processes/{PROCESS}/models/2"), 20)


if __name__ == "__main__":
    main()
