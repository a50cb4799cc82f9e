"""HTTP load from `wrk` on the last core, for a server on the first. Linux only."""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import orjson

from benchmarks.service import KEY

_CORES = sorted(os.sched_getaffinity(0))
ON_THE_SERVERS_CORE = ("taskset", "-c", str(_CORES[0]))
PINNED_JOINTWISE = (*ON_THE_SERVERS_CORE, sys.executable, "-m", "jointwise")
# Wherever a body holds this, each request gets a number of its own.
SERIAL = "#serial#"
_SCRIPT = """
local bodies, ready, sent = {}, {}, 0
local headers = {["Content-Type"] = "application/json", ["X-API-Key"] = "%s"}
function init(args)
  run = args[2]
  for line in io.lines(args[1]) do
    bodies[#bodies + 1] = line
    ready[#bodies] = not line:find("%s", 1, true) and wrk.format("POST", nil, headers, line)
  end
end
function request()
  sent = sent + 1
  local index = sent %% #bodies + 1
  return ready[index] or wrk.format("POST", nil, headers, (bodies[index]:gsub("%s", run .. (1e9 + sent))))
end
function done(summary, latency)
  local errors = summary.errors
  print(summary.requests, summary.duration, latency:percentile(50), latency:percentile(99),
        errors.connect + errors.read + errors.write + errors.status + errors.timeout)
end
"""


class Load(NamedTuple):
    requests: int
    per_second: float
    median_ms: float
    p99_ms: float


def load(url: str, bodies: Sequence[object], connections: int, seconds: int) -> Load:
    """Posts the bodies in turn. Any reply but a 2xx ends the benchmark."""
    with TemporaryDirectory() as directory:
        script, lines = Path(directory, "load.lua"), Path(directory, "bodies")
        script.write_text(_SCRIPT % (KEY, SERIAL, SERIAL))
        lines.write_bytes(b"\n".join(map(orjson.dumps, bodies)))
        options = ["-t1", f"-c{connections}", f"-d{seconds}s", "--timeout=30s", "-s", str(script)]
        command = ["taskset", "-c", str(_CORES[-1]), "wrk", *options, url, "--", str(lines), os.urandom(3).hex()]
        output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    requests, microseconds, median, p99, errors = map(float, output.splitlines()[-1].split())
    if errors:
        raise SystemExit(f"{errors:.0f} requests to {url} failed:\n{output}")
    return Load(int(requests), requests / microseconds * 1e6, median / 1000, p99 / 1000)
