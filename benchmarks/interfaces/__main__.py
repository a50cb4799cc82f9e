"""python -m benchmarks.interfaces [overhead] [FEATURE ...]

Prints Markdown tables. The command line's times include starting Python, and printing for people.
"""

import subprocess
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from benchmarks.interfaces import overhead
from benchmarks.interfaces.bench import Bench, seconds
from benchmarks.interfaces.features import FEATURES, Case
from benchmarks.service import Service
from jointwise.cli.exits import Exit
from jointwise.client import Client

# Each adds to FEATURES.
_MODULES = ("training", "predicting", "studies", "upkeep")
_ANSWERED = (Exit.DONE, Exit.NOT_OK, Exit.NOT_DECIDABLE, Exit.NOT_PASSED)


def cells(bench: Bench, case: Case) -> list[str]:
    service = bench.service

    def prepare() -> object:
        # Observations may have started a job, which would take the machine and the worker from what is timed.
        for job in bench.client.jobs(limit=10):
            if not job.ended:
                bench.client.cancel(job.id)
        return case.prepare()

    def run(prepared: object) -> None:
        assert case.command
        # With no key given, as on the service's machine.
        command = [*service.program, *map(str, case.command(prepared))]
        done = subprocess.run(command, env=service.environment | {"JOINTWISE_URL": service.url}, capture_output=True)
        assert done.returncode in _ANSWERED, done.stderr.decode()

    times = [way and seconds(way, prepare) for way in (case.http, case.client, case.command and run)]
    return [case.size, *(f"{1e3 * own:,.{1 if own < 0.01 else 0}f}" if own else "" for own in times)]


def main(asked: list[str]) -> None:
    for module in _MODULES:
        import_module(f"benchmarks.interfaces.{module}")
    if unknown := set(asked) - {"overhead", *FEATURES}:
        sys.exit(f"Unknown: {', '.join(unknown)}. There are: overhead, {', '.join(FEATURES)}.")
    with (
        tempfile.TemporaryDirectory() as scratch,
        Service(Path(scratch)) as service,
        Client(service.url, service.environment["JOINTWISE_ADMIN_KEY"]) as client,
    ):
        small, large = Bench(service, client, large=False), Bench(service, client, large=True)
        # Until it has a model, the service is still starting its other processes.
        assert small.process
        if not asked or "overhead" in asked:
            overhead.client_overhead(small)
            overhead.start_times()
        if names := [name for name in FEATURES if not asked or name in asked]:
            print("| Feature, ms | Small | HTTP | Client | Command | Large | HTTP | Client | Command |")
            print("|---|" + "---|--:|--:|--:|" * 2)
        for name in names:
            row = [name, *(cell for bench in (small, large) for cell in cells(bench, FEATURES[name](bench)))]
            print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
