"""Whether files are taken as people save them: one synthetic table in many forms, then each public table."""

import random
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.public_data import public_path
from benchmarks.saved_forms import NAMES, PROCESS, WAYS, Form, clean_rows, saved
from benchmarks.service import Service

_COMBINATIONS = 400


def forms() -> list[Form]:
    """Each way alone, in a CSV file and in a workbook, then ways drawn together."""
    alone = [{"container": kind, name: way} for kind in ("csv", "xlsx") for name in WAYS for way in WAYS[name]]
    draw = random.Random(0)
    together = [
        {name: draw.choice(ways) for name, ways in WAYS.items() if draw.random() < 0.5} for _ in range(_COMBINATIONS)
    ]
    return list(dict.fromkeys(Form(**ways) for ways in alone + together))


def outcome(service: Service, form: Form) -> str:
    rows = clean_rows()
    reply = service.api.post("/processes/forms/datasets", files={"file": saved(rows, form)})
    if reply.status_code != 201:
        print(f"  {form}: {reply.text}")
        return "refused" if reply.status_code == 422 else "crashed"
    read = [
        [row[name] for name in NAMES] for row in service.call("GET", f"/datasets/{reply.json()['id']}/rows")["rows"]
    ]
    same = [[label.casefold(), *rest] for label, *rest in read] == [[label.casefold(), *rest] for label, *rest in rows]
    return "the same rows" if same else "misread"


def tables_with_a_header() -> list[Path]:
    return sorted(path for path in public_path("").glob("*/*") if path.suffix in (".csv", ".xlsx"))


def from_file_to_model(service: Service, name: str, path: Path) -> tuple[Any, Any]:
    """The inspection and the dataset, with no correction in between."""
    found = service.call("POST", "/inspect", files={"file": path.read_bytes()})
    service.call("PUT", f"/processes/{name}", found["process"])
    dataset = service.upload(name, path.read_bytes())
    service.train(name, method="linear", options={"classifier": "logistic"})
    return found, dataset


def main() -> None:
    with TemporaryDirectory() as folder, Service(Path(folder)) as service:
        service.call("PUT", "/processes/forms", PROCESS)
        counts = Counter(outcome(service, form) for form in forms())
        kinds = ("the same rows", "misread", "refused", "crashed")
        print(f"{counts.total()} saved forms: " + ", ".join(f"{counts[kind]} {kind}" for kind in kinds))
        print("\nInspected, defined as proposed, uploaded and trained:")
        for index, path in enumerate(tables_with_a_header()):
            found, dataset = from_file_to_model(service, f"public-{index}", path)
            inputs, outputs = (len(found["process"][role]) for role in ("inputs", "outputs"))
            print(
                f"  {path.parent.name + '/' + path.name:44}{dataset['rows']:5} rows {inputs:3} inputs "
                f"{outputs:2} outputs   replicate groups: {found['groups'] or 'none'}"
            )


if __name__ == "__main__":
    main()
