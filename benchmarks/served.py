"""The synthetic process that the serving benchmarks ask about: 11 inputs, 3 limited outputs and 170 rows."""

import numpy as np
from scipy.stats import qmc

from benchmarks.load import SERIAL
from benchmarks.service import Service
from jointwise.core.arrays import Floats

INPUTS = [f"input_{index}" for index in range(1, 12)]
LIMITS = {"interlock": {"min": 0.2}, "neck": {"min": 0.3}, "force": {"max": 50}}


def training_rows() -> tuple[Floats, Floats]:
    unit = qmc.LatinHypercube(len(INPUTS), rng=0).random(170)
    a, b, c = (unit @ np.random.default_rng(0).dirichlet(np.full(len(INPUTS), 0.5), 3).T).T
    y = np.column_stack([0.5 * np.tanh(2 * a) * (1 - b / 2), 0.2 + 0.6 * b * np.exp(-c), 25 + 30 * c + 15 * a * b])
    return 1 + unit, y * np.random.default_rng(1).normal(1, 0.01, y.shape)


def settings(count: int) -> Floats:
    """Drawn evenly over the inputs' ranges, so that some lie at the domain's edge and get reasons and a plan."""
    return np.random.default_rng(count).uniform(1, 2, (count, len(INPUTS))).round(4)


def make_live(service: Service, method: str, name: str = "", **options: object) -> str:
    """The process's URL."""
    name = name or method
    outputs = [{"name": output, "limits": limits} for output, limits in LIMITS.items()]
    spec = {"synthetic": True, "inputs": [{"name": own, "unit": "mm"} for own in INPUTS], "outputs": outputs}
    service.call("PUT", f"/processes/{name}", spec)
    service.upload(
        name, [dict(zip([*INPUTS, *LIMITS], row, strict=True)) for row in np.hstack(training_rows()).tolist()]
    )
    service.train(name, method=method, options=options)
    return f"{service.url}/api/v1/processes/{name}"


def single_requests(named: bool = False) -> list[dict[str, object]]:
    """`named` requests also carry a new reference, a joint and a new request id."""
    names = {"reference": f"BODY-{SERIAL}", "joint": "sill 12", "request_id": SERIAL} if named else {}
    return [{"inputs": dict(zip(INPUTS, row, strict=True)), **names} for row in settings(5000).tolist()]


def batch_request(rows: Floats) -> dict[str, object]:
    return {"inputs": dict(zip(INPUTS, rows.T.tolist(), strict=True))}
