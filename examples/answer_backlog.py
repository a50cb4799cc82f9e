"""Pulls a process's backlog and answers it with simulations.

    JOINTWISE_KEY=... python examples/answer_backlog.py http://127.0.0.1:8000 synthetic-clinching

Replace `simulate` with a call to your solver. As it stands it computes the demo's synthetic clinching formula.
"""

import json
import os
import sys
from typing import Any
from urllib.parse import quote
from urllib.request import Request, urlopen

from jointwise.examples.clinching import truth

MOST_ENTRIES = 10
HARDNESS = {"aluminium": 0.0, "copper": 0.5, "steel": 1.0}


def simulate(inputs: dict[str, Any]) -> dict[str, float]:
    return {name: float(value) for name, value in truth(inputs, HARDNESS[inputs["material"]]).items()}


def main(url: str, process: str) -> None:
    def call(path: str, body: object = None) -> Any:
        data = None if body is None else json.dumps(body).encode()
        with urlopen(Request(url + path, data, {"X-API-Key": os.environ["JOINTWISE_KEY"]})) as reply:
            return json.load(reply)

    def report(job: Any) -> None:
        while (job := call(f"/api/v1/jobs/{job['id']}?wait=30"))["status"] in ("queued", "running"):
            pass
        result = job["result"] or {}
        print(job["error"] or f"Version {result['version']}: passed {result.get('passed')}, live {result.get('live')}")

    home, assimilation = f"/api/v1/processes/{quote(process)}", None
    entries = call(f"{home}/backlog?limit={MOST_ENTRIES}")["items"]
    for entry in (entry for entry in entries if entry["action"] == "simulate_point"):
        observation = {"outputs": simulate(entry["inputs"]), "row": entry["row"]}
        assimilation = (
            call(f"/api/v1/decisions/{entry['decision_id']}/observations", observation)["job"] or assimilation
        )
    if assimilation:
        report({"id": assimilation})
    for entry in (entry for entry in entries if entry["action"] == "collect_data"):
        rows = [inputs | simulate(inputs) for inputs in call(entry["plan"]["path"], entry["plan"]["body"])["rows"]]
        dataset = call(f"{home}/datasets", {"rows": rows})
        report(call(f"{home}/adaptations", {"datasets": [dataset["id"]]}))


if __name__ == "__main__":
    main(*sys.argv[1:])
