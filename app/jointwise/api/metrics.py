import os
from collections.abc import Iterator
from typing import get_args

from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, REGISTRY, Metric, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from jointwise.api.parameters import Service
from jointwise.contract.training import JobStatus
from jointwise.store import vital_signs

# Set by `serve` where it runs several API processes, which then add up their counts.
SHARED_COUNTS = "PROMETHEUS_MULTIPROC_DIR"
router = APIRouter(tags=["Health"])


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
def metrics(service: Service) -> Response:
    """For Prometheus."""
    with service.database.reading() as connection:
        signs = vital_signs.read(connection)
    counts = MultiProcessCollector(None) if SHARED_COUNTS in os.environ else REGISTRY  # type: ignore[no-untyped-call]
    return Response(generate_latest(counts) + generate_latest(_Gauges(signs)), media_type=CONTENT_TYPE_PLAIN_0_0_4)


class _Gauges(Collector):
    def __init__(self, signs: vital_signs.VitalSigns) -> None:
        self._signs = signs

    def collect(self) -> Iterator[Metric]:
        jobs, silence, live, alerting = self._signs
        yield _gauge("jobs", "Jobs by status.", "status", {own: jobs.get(own, 0) for own in get_args(JobStatus)})
        yield _gauge("live_version", "The version that answers.", "process", live)
        yield _gauge("alert_open", "1 while drift is flagged.", "process", {own: own in alerting for own in live})
        yield GaugeMetricFamily(
            "jointwise_worker_silence_seconds",
            "Since any worker's last heartbeat.",
            float("inf") if silence is None else silence,
        )


def _gauge(name: str, meaning: str, label: str, values: dict[str, int]) -> Metric:
    gauge = GaugeMetricFamily(f"jointwise_{name}", meaning, labels=[label])
    for key, value in values.items():
        gauge.add_metric([key], value)
    return gauge
