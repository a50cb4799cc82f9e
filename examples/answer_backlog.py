"""Pulls a process's backlog and answers it with simulations.

    JOINTWISE_KEY=... python examples/answer_backlog.py http://127.0.0.1:8000 synthetic-clinching

Replace `simulate` with a call to your solver. As it stands it computes the demo's synthetic clinching formula.
"""

import os
import sys
from typing import Any

from jointwise.client import Client, JobFailed
from jointwise.examples.clinching import truth

MOST_ENTRIES = 10
HARDNESS = {"aluminium": 0.0, "copper": 0.5, "steel": 1.0}


def simulate(inputs: dict[str, Any]) -> dict[str, float]:
    return {name: float(value) for name, value in truth(inputs, HARDNESS[inputs["material"]]).items()}


def report(client: Client, job: int) -> None:
    try:
        result = client.wait(job).result or {}
        print(f"Version {result['version']}: passed {result.get('passed')}, live {result.get('live')}")
    except JobFailed as failure:
        print(failure)


def main(url: str, process: str) -> None:
    with Client(url, os.environ["JOINTWISE_KEY"]) as client:
        entries, assimilation = client.backlog(process, limit=MOST_ENTRIES), None
        for entry in (entry for entry in entries if entry.action == "simulate_point"):
            assimilation = client.observe(entry.decision_id, simulate(entry.inputs), row=entry.row).job or assimilation
        if assimilation:
            report(client, assimilation)
        for entry in (entry for entry in entries if entry.action == "collect_data"):
            rows = [inputs | simulate(inputs) for inputs in client.plan(process, **entry.plan.body).rows]
            report(client, client.adapt(process, [client.upload(process, rows).id], wait=False).id)


if __name__ == "__main__":
    main(*sys.argv[1:])
