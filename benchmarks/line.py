"""What a line meets on the public clinching table's `auto` model: a car body, and single joints while others work."""

import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from threading import Event

import numpy as np
import orjson

from benchmarks import public_data
from benchmarks.load import SERIAL, Load, load
from benchmarks.service import Service
from jointwise.core.points import Points

_NAME = "clinching"
_JOINTS = 3000


def varied_joints(count: int) -> Points:
    """The table's own, with each number moved by about 1%."""
    random = np.random.default_rng(count)
    known = public_data.clinching().points
    joints = known.take(random.integers(len(known), size=count))
    joints.numbers[:] = (joints.numbers * random.normal(1, 0.01, joints.numbers.shape)).round(4)
    return joints


def car_body_seconds(service: Service) -> list[float]:
    joints, random = varied_joints(_JOINTS), np.random.default_rng(0)
    names = joints.category_names + joints.number_names
    body = {
        "inputs": dict(zip(names, joints.categories.T.tolist() + joints.numbers.T.tolist(), strict=True)),
        "limits": {
            "Interlock": {"min": random.uniform(0.08, 0.15, _JOINTS).tolist()},
            "Neck_thickness": {"min": random.uniform(0.15, 0.25, _JOINTS).tolist()},
        },
        "joint": [f"joint {index}" for index in range(_JOINTS)],
    }
    seconds = []
    for serial in range(7):
        content = orjson.dumps(body | {"reference": f"BODY-{serial}", "request_id": serial})
        start = time.perf_counter()
        service.api.post(f"/processes/{_NAME}/predict-batch", content=content).raise_for_status()
        seconds.append(time.perf_counter() - start)
    return seconds


def while_others_work(service: Service, url: str, bodies: list[object], joint: dict[str, object]) -> tuple[Load, int]:
    """With how many studies ended meanwhile."""
    jobs, done = [service.start_training(_NAME, seed=seed) for seed in range(1, 4)], Event()

    def study_again_and_again() -> int:
        count = 0
        while not done.is_set():
            service.study(_NAME, "tolerance", inputs=joint, scatter={"Die_depth": {"sd": 0.02}}, seed=count)
            service.study(_NAME, "sensitivity", seed=count)
            count += 2
        return count

    while service.call("GET", f"/jobs/{jobs[0]}")["status"] == "queued":
        time.sleep(0.05)
    with ThreadPoolExecutor(1) as thread:
        studies = thread.submit(study_again_and_again)
        try:
            measured = load(url, bodies, 1, 20)
        finally:
            done.set()
    assert service.call("GET", f"/jobs/{jobs[-1]}")["status"] in ("queued", "running"), "Training ended too soon."
    return measured, studies.result()


def main() -> None:
    with TemporaryDirectory() as directory, Service(Path(directory)) as service:
        service.call("PUT", f"/processes/{_NAME}", public_data.clinching_process())
        service.upload(_NAME, public_data.public_path(public_data.CLINCHING_FILE).read_bytes())
        service.train(_NAME)
        first, *later = car_body_seconds(service)
        print(f"A car body of {_JOINTS} joints: {first:.2f} s the first time, then {median(later):.2f} s")
        joints, url = varied_joints(2000), f"{service.url}/api/v1/processes/{_NAME}/predict"
        inputs = [public_data.request_inputs(joints, row) for row in range(len(joints))]
        bodies: list[object] = [{"inputs": own, "reference": f"BODY-{SERIAL}"} for own in inputs]
        load(url, bodies, 1, 1)
        print(f"Alone, 32 connections: {load(url, bodies, 32, 5)}\nAlone, one connection: {load(url, bodies, 1, 5)}")
        measured, studies = while_others_work(service, url, bodies, inputs[0])
        print(f"Beside training and {studies} studies, one connection: {measured}")


if __name__ == "__main__":
    main()
