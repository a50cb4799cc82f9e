"""Writes a stored fixture: a small database of synthetic data, and what this release answers from it.

    python -m tests.stored.make NAME

Add one for each new stored format or kind of model part. Never change or remove one that was released.
"""

import json
import lzma
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from benchmarks.service import Service
from tests import plate

SPEC = {
    "synthetic": True,
    "inputs": [*plate.SPEC["inputs"], {"name": "passes"}],
    "outputs": [
        {"name": "interlock", "unit": "mm", "limits": {"min": 0.3}, "valid": {"min": 0.12}},
        {"name": "force", "unit": "kN"},
        {"name": "thin", "kind": "class", "column": "interlock", "defect_below": 0.25},
        {"name": "quality", "kind": "class", "ok": ["good"]},
    ],
}
GOOD = plate.GOOD | {"passes": 1}
ASKED = [
    GOOD,
    GOOD | {"depth": 1.05, "passes": 1.5},
    GOOD | {"material": "copper"},
    GOOD | {"depth": 2.05, "width": 6.05},
]
SMALL_NETWORK = {"hidden": [8, 4], "epochs": 200}


def rows(count, seed, **changes):
    made = []
    for index, row in enumerate(plate.rows(count, seed)):
        force = None if index % 9 == 0 else row["force"] + 25 * (row["depth"] > 1.5) * (row["width"] > 5)
        made.append(
            row
            | {"passes": 1 + index // 2 % 2, "force": force, "quality": "good" if row["width"] < 5.5 else "burr"}
            | changes
        )
    return made


def fill(service):
    service.call("PUT", "/processes/plate", SPEC)
    table = rows(70, 0)
    lines = [table[0], *(row.values() for row in table)]
    service.upload(
        "plate", "\n".join(";".join("" if cell is None else str(cell) for cell in line) for line in lines).encode()
    )
    for method, options in [
        ("linear", {"classifier": "vote", "members": ["mlp", "tree", "bayes"]}),
        ("fuzzy", {"classifier": "stack", "members": ["svm", "knn"], "classes": 2}),
        ("anfis", {"classifier": "logistic"}),
        ("neural", {"classifier": "tree", "uncertainty": "sampled", "passes": 50, **SMALL_NETWORK}),
        ("auto", {"members": ["tree", "bayes"], **SMALL_NETWORK}),
    ]:
        service.train("plate", method=method, options=options)
    service.adapt("plate", rows(24, 1, material="copper"), version=3)
    service.adapt(
        "plate", [row | {"interlock": 0.9 * row["interlock"]} for row in rows(24, 2)], "experiment", version=3
    )
    service.call("PUT", "/processes/plate/live", {"version": 6, "reason": "adapted to copper"})
    planned = service.call("POST", "/processes/plate/plans", {"fixed": {"material": "steel"}})["rows"]
    doubtful = planned[service.predict_batch("plate", plate.columns(*planned))["action"].index("simulate_point")]
    asked = service.predict("plate", doubtful, reference="part", joint="1", request_id="once")
    service.finished(service.observe(asked, {"interlock": asked["outputs"]["interlock"]["upper"]})["job"])
    service.observe(asked, {"force": 8.5}, source="production")
    service.call("POST", "/observations/2/withdrawal", {"reason": "mistyped"})
    batch = service.predict_batch("plate", plate.columns(*[GOOD] * 600), reference="body", joint=list(range(600)))
    for row in range(20):
        service.observe(batch, {"interlock": 0.6}, row=row, source="production")
    service.study("plate", "sweep", inputs=GOOD, x={"input": "depth", "steps": 3})
    return [asked["decision_id"], batch["decision_id"]]


def main(name):
    folder = Path(__file__).parent
    with tempfile.TemporaryDirectory() as scratch:
        with Service(Path(scratch)) as service:
            decisions = fill(service)
            versions = [card["version"] for card in service.call("GET", "/processes/plate/models")["items"]]
            paths = [
                *(f"/processes/plate{rest}" for rest in ("", "/promotions", "/alerts", "/models/8/lineage")),
                *(f"/processes/plate/models/{version}" for version in versions),
                *(f"/decisions/{decision}" for decision in decisions),
                *("/datasets/1", "/datasets/1/rows", "/datasets/4/rows", "/jobs/1", "/studies/1"),
            ]
            requests = [{"inputs": inputs, "version": version} for version in versions for inputs in ASKED]
            expected = {
                "reads": {path: service.call("GET", path) for path in paths},
                "predictions": [[request, service.predict("plate", **request)] for request in requests],
            }
        with Service(Path(scratch), ["serve", "--no-worker"]) as service:
            dataset = service.upload("plate", rows(12, 3, material="copper"))["id"]
            request = {"datasets": [dataset], "version": 8}
            expected["queued_job"] = service.call("POST", "/processes/plate/adaptations", request, 202)["id"]
        with closing(sqlite3.connect(Path(scratch, "jointwise.db"))) as database:
            database.execute("VACUUM INTO ?", [f"{scratch}/compact.db"])
        (folder / f"{name}.db.xz").write_bytes(lzma.compress(Path(scratch, "compact.db").read_bytes()))
    (folder / f"{name}.json.xz").write_bytes(lzma.compress(json.dumps(expected).encode()))


if __name__ == "__main__":
    main(sys.argv[1])
