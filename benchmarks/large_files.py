"""Uploading a synthetic CSV file of 30 columns with 100,000 rows, then ten times as many, while a line predicts."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import orjson

from benchmarks.service import Service
from benchmarks.watch import Seen, serve_a_model, watching

_NAMES = [f"x{index}" for index in range(30)]
_SPEC = {"inputs": [{"name": name} for name in _NAMES[:25]], "outputs": [{"name": name} for name in _NAMES[25:]]}
_MB = 1024**2


def write_table(path: Path, rows: int, seed: int) -> None:
    random = np.random.default_rng(seed)
    with path.open("wb") as file:
        file.write(",".join(_NAMES).encode() + b"\n")
        for _ in range(rows // 100):
            values = orjson.dumps(random.uniform(1, 100, (100, 30)).round(4), option=orjson.OPT_SERIALIZE_NUMPY)
            file.write(values[2:-2].replace(b"],[", b"\n") + b"\n")


def measure(rows: int) -> tuple[Seen, float]:
    """On a service of its own, so that memory kept from an earlier upload does not flatter it."""
    with TemporaryDirectory() as folder, Service(Path(folder)) as service:
        serve_a_model(service)
        service.call("PUT", "/processes/large", _SPEC)
        write_table(path := Path(folder) / "table.csv", rows, rows)
        with path.open("rb") as file, watching(service) as seen:
            assert service.call("POST", "/processes/large/datasets", expect=201, files={"file": file})["rows"] == rows
        added, waits = (max(seen.memory) - seen.memory[0]) / _MB, 1000 * np.array(seen.waits)
        print(
            f"{rows:9,} rows, {path.stat().st_size / _MB:3.0f} MB: {seen.seconds:5.2f} s, {added:4.0f} MB more memory. "
            f"{len(waits)} predictions, {seen.unanswered} unanswered: median {np.median(waits):.0f} ms, "
            f"99% {np.percentile(waits, 99):.0f} ms, slowest {waits.max():.0f} ms"
        )
    return seen, added


def main() -> None:
    (small, small_memory), (large, large_memory) = measure(100_000), measure(1_000_000)
    print(f"Ten times the rows: {large.seconds / small.seconds:.1f} times the time, ", end="")
    print(f"{large_memory / small_memory:.1f} times the memory")


if __name__ == "__main__":
    main()
