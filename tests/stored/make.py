"""Writes a stored fixture: a small database of synthetic data, its exports, and what this release answers.

    python -m tests.stored.make NAME

Add one for each new stored format or kind of model part. Never change or remove one that was released.
"""

import gzip
import json
import lzma
import sys
import tempfile
from hashlib import sha256
from pathlib import Path

from benchmarks.service import Service
from tests import plate
from tests.stored.fixtures import FOLDER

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
# So that the format of large decisions is in the fixture without a large decision.
ALL_IN_BLOBS = [
    *(sys.executable, "-c"),
    "from jointwise import cli; from jointwise.store import recording; recording._MOST_INLINE_BYTES = 0; cli.app()",
]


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


def archive(service, name):
    """Keys, model files, an import, and an export that is pruned. Gives the paths that read them, and a file."""
    service.call("POST", "/keys", {"name": "line-1", "role": "line"}, 201)
    service.call("POST", "/keys", {"name": "left", "role": "engineer"}, 201)
    service.call("DELETE", "/keys/left")
    for version in (4, 7):
        service.run("export-model", "plate", FOLDER / f"{name}-{version}.jwmodel", "--version", version, "--overwrite")
    service.run("import-model", FOLDER / f"{name}-4.jwmodel", "--name", "plant")
    service.predict("plant", GOOD, reference="pruned part")
    service.predict_batch("plant", plate.columns(*ASKED), reference=["pruned part", "b", "c", "d"])
    file = service.directory / "decisions.jsonl"
    service.run("export-decisions", file, "--process", "plant")
    service.run("prune", file, "--yes")
    (FOLDER / f"{name}.jsonl.gz").write_bytes(gzip.compress(file.read_bytes(), mtime=0))
    # Downloaded, and left for a later release to prune.
    service.predict("plant", GOOD)
    service.run("export-decisions", later := file.with_stem("later"), "--process", "plant")
    return ["/decision-exports", "/processes/plant/models/1", "/processes/plant/promotions"], later


def main(name):
    with tempfile.TemporaryDirectory() as scratch:
        with Service(Path(scratch)) as service:
            decisions = fill(service)
            archived, unpruned = archive(service, name)
            versions = [card["version"] for card in service.call("GET", "/processes/plate/models")["items"]]
            paths = [
                *(f"/processes/plate{rest}" for rest in ("", "/promotions", "/alerts", "/models/8/lineage")),
                *(f"/processes/plate/models/{version}" for version in versions),
                *(f"/decisions/{decision}" for decision in decisions),
                *("/datasets/1", "/datasets/1/rows", "/datasets/4/rows", "/jobs/1", "/studies/1", "/keys"),
                *archived,
            ]
            requests = [{"inputs": inputs, "version": version} for version in versions for inputs in ASKED]
            expected = {
                "reads": {path: service.call("GET", path) for path in paths},
                "predictions": [[request, service.predict("plate", **request)] for request in requests],
                "unpruned_sha256": sha256(unpruned.read_bytes()).hexdigest(),
            }
        with Service(Path(scratch), ["serve", "--no-worker"], ALL_IN_BLOBS) as service:
            path = f"/decisions/{service.predict('plate', GOOD)['decision_id']}"
            expected["reads"][path] = service.call("GET", path)
            dataset = service.upload("plate", rows(12, 3, material="copper"))["id"]
            request = {"datasets": [dataset], "version": 8}
            expected["queued_job"] = service.call("POST", "/processes/plate/adaptations", request, 202)["id"]
            service.run("backup", Path(scratch, "compact.db"))
        (FOLDER / f"{name}.db.xz").write_bytes(lzma.compress(Path(scratch, "compact.db").read_bytes()))
    (FOLDER / f"{name}.json.xz").write_bytes(lzma.compress(json.dumps(expected).encode()))


if __name__ == "__main__":
    main(sys.argv[1])
