"""A synthetic process with a known formula."""

import numpy as np

from benchmarks.stations import wait_until

SPEC = {
    "inputs": [{"name": "material", "kind": "category"}, {"name": "depth", "unit": "mm"}, {"name": "width"}],
    "outputs": [{"name": "interlock", "unit": "mm", "limits": {"min": 0.3}}, {"name": "force", "unit": "kN"}],
}
STRICTER = SPEC | {"outputs": [SPEC["outputs"][0] | {"limits": {"min": 0.6}}, SPEC["outputs"][1]]}
GOOD = {"material": "steel", "depth": 1.7, "width": 5.0}
BAD = {"material": "steel", "depth": 1.15, "width": 5.0}


def truth(material, depth, width):
    steel = material == "steel"
    return {"interlock": 0.5 * (depth - 1) + 0.01 * width + 0.05 * steel, "force": 10 * width - 4 * depth + 8 * steel}


def rows(count=120, seed=0, shift=0.0):
    random = np.random.default_rng(seed)
    made = []
    for index in range(count):
        inputs = {"material": ["steel", "alu"][index % 2], "depth": random.uniform(1, 2), "width": random.uniform(4, 6)}
        outputs = truth(**inputs)
        outputs["interlock"] += random.normal(shift, 0.01)
        outputs["force"] += random.normal(0, 0.3)
        made.append(inputs | outputs)
    return made


def live(service, name, spec=SPEC, table=None, method="linear"):
    service.call("PUT", f"/processes/{name}", spec)
    dataset = service.upload(name, table or rows())
    service.train(name, method=method)
    return dataset


def job_under_way(service, name, **request):
    """A training of a few seconds, which has begun."""
    options = {"hidden": [32, 16], "epochs": 1500, "folds": 2}
    job = service.start_training(name, method="neural", options=options, **request)
    wait_until(lambda: service.call("GET", f"/jobs/{job}")["progress"])
    return job


def columns(*requests):
    return {key: [request[key] for request in requests] for key in requests[0]}
