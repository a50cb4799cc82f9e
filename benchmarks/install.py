"""Installs the product in an empty environment outside the checkout, times the demo and does the main job.

Name `wheel`, `git` or both. The git route installs what is committed.
"""

import os
import subprocess
import sys
import tempfile
import time
import venv
from pathlib import Path

from benchmarks import public_data
from benchmarks.service import Service

ROOT = Path(__file__).resolve().parents[1]


def install(route: str, scratch: Path) -> Path:
    venv.create(scratch / "environment", with_pip=True)
    programs = scratch / "environment" / ("Scripts" if sys.platform == "win32" else "bin")
    pip, target = [str(programs / "python"), "-m", "pip", "-q"], f"git+{ROOT.as_uri()}"
    if route == "wheel":
        subprocess.run([*pip, "wheel", "--no-deps", "-w", scratch, ROOT], check=True)
        target = str(next(scratch.glob("*.whl")))
    subprocess.run([*pip, "install", "-c", ROOT / "requirements.lock", target], check=True)
    return programs / "jointwise"


def main_job(service: Service) -> str:
    service.call("PUT", "/processes/clinching", public_data.clinching_process())
    dataset = service.upload("clinching", public_data.public_path(public_data.CLINCHING_FILE).read_bytes())
    started = time.perf_counter()
    service.train("clinching")
    seconds = time.perf_counter() - started
    reply = service.predict(
        "clinching", public_data.request_inputs(public_data.clinching().points, 19), reference="VIN"
    )
    (recorded,) = service.call("GET", "/decisions?reference=VIN")["items"]
    assert recorded.items() >= reply.items()
    return f"{dataset['rows']} clinching rows trained in {seconds:.0f} s; verdict {reply['verdict']}, recorded"


def main() -> None:
    for route in sys.argv[1:] or ["wheel", "git"]:
        with tempfile.TemporaryDirectory() as scratch:
            program = install(route, Path(scratch))
            started = time.perf_counter()
            with Service(Path(scratch, "data"), ["demo"], [str(program)], PYTHONPATH="") as service:
                service.printed("curl")
                print(f"{route}: the examples are live after {time.perf_counter() - started:.1f} s", flush=True)
                assert service.api.get(service.url).is_success, "The workbench was not packed."
                if "JOINTWISE_PUBLIC_DATA" in os.environ:
                    print(f"{route}: {main_job(service)}", flush=True)


if __name__ == "__main__":
    main()
