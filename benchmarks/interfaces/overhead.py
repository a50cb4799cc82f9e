"""What starting costs, and what the client adds to a prediction."""

import http.client
import json
import random
import statistics
import subprocess
import sys
import time
from contextlib import closing

from benchmarks.interfaces.bench import Bench
from benchmarks.service import KEY

_STARTS = {
    "`python`, doing nothing": ["-c", "pass"],
    "`import jointwise`": ["-c", "import jointwise"],
    "`from jointwise import Client`": ["-c", "from jointwise import Client"],
    "`jointwise --help`": ["-m", "jointwise", "--help"],
}


def start_times() -> None:
    print("| A new process | Median of 9, s |\n|---|---|")
    for label, arguments in _STARTS.items():
        times = []
        for _ in range(9):
            started = time.perf_counter()
            subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL)
            times.append(time.perf_counter() - started)
        print(f"| {label} | {statistics.median(times):.2f} |", flush=True)
    print()


def client_overhead(bench: Bench) -> None:
    """The three take turns in random order, so that noise falls on all alike. The bare calls send no request id."""
    name, api = bench.process, bench.service.api
    path, body = f"/processes/{name}/predict", {"inputs": bench.joint}
    with closing(http.client.HTTPConnection("127.0.0.1", bench.service.port)) as bare:

        def with_the_standard_library() -> object:
            bare.request("POST", f"/api/v1{path}", json.dumps(body).encode(), {"X-API-Key": KEY})
            return json.loads(bare.getresponse().read())["verdict"]

        ways = {
            "`http.client`, kept alive, and `json`": with_the_standard_library,
            "`httpx.Client`": lambda: api.post(path, json=body).json()["verdict"],
            "`jointwise.Client`": lambda: bench.client.predict(name, bench.joint).verdict,
        }
        times: dict[str, list[float]] = {label: [] for label in ways}
        for _ in range(1000):
            for label, way in random.sample(list(ways.items()), len(ways)):
                started = time.perf_counter()
                way()
                times[label].append(time.perf_counter() - started)
    medians = {label: 1e3 * statistics.median(own) for label, own in times.items()}
    print("| One prediction | Median of 1,000, ms | The client adds, ms |\n|---|---|---|")
    for label, median in medians.items():
        print(f"| {label} | {median:.2f} | {medians['`jointwise.Client`'] - median:.2f} |")
    print(flush=True)
