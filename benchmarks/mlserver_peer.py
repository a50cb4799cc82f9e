"""MLServer 1.7, tuned, serving a scikit-learn network. It needs older libraries, so it gets its own environment."""

import json
import subprocess
import time
import venv
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import numpy as np

from benchmarks.load import ON_THE_SERVERS_CORE
from benchmarks.service import free_port
from jointwise.core.arrays import Floats

_ENVIRONMENT = Path.home() / ".cache" / "jointwise" / "mlserver"
_PACKAGES = ("mlserver==1.7.*", "mlserver-sklearn==1.7.*", "uvloop==0.21.*", "httptools")
MODELS = {"plain": {}, "batching": {"max_batch_size": 32, "max_batch_time": 0.002}}
_TRAIN = """
import joblib, numpy
from sklearn.neural_network import MLPRegressor
rows = numpy.load("rows.npz")
network = MLPRegressor(hidden_layer_sizes=(256, 128, 65), random_state=0).fit(rows["x"], rows["y"])
joblib.dump(network, "model.joblib")
"""


def infer_request(rows: Floats) -> dict[str, object]:
    return {"inputs": [{"name": "x", "datatype": "FP64", "shape": rows.shape, "data": rows.ravel().tolist()}]}


@contextmanager
def mlserver(directory: Path, x: Floats, y: Floats) -> Iterator[dict[str, str]]:
    """Each of MODELS' inference URLs."""
    programs = _ENVIRONMENT / "bin"
    if not (programs / "mlserver").exists():
        venv.create(_ENVIRONMENT, with_pip=True)
        subprocess.run([programs / "python", "-m", "pip", "install", "-q", *_PACKAGES], check=True)
    directory.mkdir()
    np.savez(directory / "rows.npz", x=x, y=y)
    subprocess.run([programs / "python", "-W", "ignore", "-c", _TRAIN], cwd=directory, check=True)
    ports = {name: free_port() for name in ("http_port", "grpc_port", "metrics_port")}
    tuned = {"parallel_workers": 0, "debug": False, "metrics_endpoint": None, "gzip_enabled": False}
    (directory / "settings.json").write_text(json.dumps({"host": "127.0.0.1", **ports, **tuned}))
    for name, batching in MODELS.items():
        model = {"name": name, "implementation": "mlserver_sklearn.SKLearnModel", **batching}
        model["parameters"] = {"uri": str(directory / "model.joblib")}
        (directory / name).mkdir()
        (directory / name / "model-settings.json").write_text(json.dumps(model))
    urls = {name: f"http://127.0.0.1:{ports['http_port']}/v2/models/{name}/infer" for name in MODELS}
    command = [*ON_THE_SERVERS_CORE, programs / "mlserver", "start", "."]
    with (directory / "log").open("w") as log, subprocess.Popen(command, cwd=directory, stdout=log, stderr=log) as peer:
        try:
            while not all(_answers(url, x[:1]) for url in urls.values()):
                if peer.poll() is not None:
                    raise SystemExit(f"MLServer did not start:\n{(directory / 'log').read_text()}")
                time.sleep(0.3)
            yield urls
        finally:
            peer.terminate()


def _answers(url: str, row: Floats) -> bool:
    with suppress(httpx.TransportError):
        return httpx.post(url, json=infer_request(row), trust_env=False).is_success
    return False
