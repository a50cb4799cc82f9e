"""Watching a live model: production results against its intervals, and requests against its domain."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from hashlib import sha256
from typing import Any, NamedTuple

import numpy as np
import sqlalchemy as sa

from jointwise.contract.adaptation import Alert
from jointwise.contract.fields import MAX_ID
from jointwise.contract.paging import Page
from jointwise.core.adaptation.drift import Baseline, Cusum, daily_count, threshold
from jointwise.core.trust.region import OUTSIDE
from jointwise.services.catalogue import Serving
from jointwise.services.enqueueing import DRIFT_CANDIDATE, Enqueue, start_job
from jointwise.store import alerts, decisions, jobs, observations, processes
from jointwise.store.database import Database
from jointwise.store.tables import now

_ROWS_FOR_A_CANDIDATE = 20
_RECENT_DECISIONS = 200
_LEAST_JOINTS = 50
_MOST_OUTSIDE = 0.2
_SUMS = "sums"


class Residual(NamedTuple):
    """By output, in deviations, with the size of that deviation in the output's unit."""

    setting: str
    inputs: Mapping[str, Any]
    outputs: dict[str, tuple[float, float]]


def residuals(live: Serving, results: Sequence[tuple[Mapping[str, Any], Mapping[str, Any]]]) -> list[Residual | None]:
    """Of (inputs, outputs) against the live version. None for a joint that it could not have been asked about."""
    version = live.version
    places = [index for index, (inputs, _) in enumerate(results) if version.can_read(inputs)]
    found: list[Residual | None] = [None] * len(results)
    if not places:
        return found
    points = version.points([results[index][0] for index in places])
    check, cells = version.model.check(points, {}, explain=False), np.round(version.in_steps(points)) + 0.0
    for row, index in enumerate(places):
        inputs, truth = results[index]
        outputs = {
            name: (float((truth[name] - output.estimate.value[row]) / size), size)
            for name, output in check.outputs.items()
            if name in truth and output.domain.status[row] != OUTSIDE and (size := float(output.deviation[row])) > 0
        }
        setting = sha256(repr((cells[row].tolist(), points.categories[row].tolist())).encode()).hexdigest()[:24]
        found[index] = Residual(setting, inputs, outputs)
    return found


class Watch:
    """The drift watch's state within one transaction, whose process must be locked."""

    def __init__(self, connection: sa.Connection, live: Serving) -> None:
        self._connection, self._live, self._process_id = connection, live, live.process_id
        # Keyed by version, since one promoted a moment ago must not inherit these residuals.
        self._prefix = f"{live.version.number}:"
        state = alerts.state(connection, live.process_id, self._prefix + _SUMS)
        self._sums = {name: Cusum(**sums) for name, sums in state.get("outputs", {}).items()}
        self._daily, self._seen_at = state.get("daily", 0.0), state.get("seen_at", 0.0)

    def add(self, observation_id: int, residual: Residual | None) -> None:
        if residual is None:
            return
        self._daily, self._seen_at = daily_count(self._daily, time.time() - self._seen_at), time.time()
        stored = alerts.state(self._connection, self._process_id, self._prefix + residual.setting)
        baselines = dict(stored)
        for name, (size, deviation) in residual.outputs.items():
            baseline, sums = Baseline(**stored.get(name, {})), self._sums.setdefault(name, Cusum())
            sums.add(baseline.departure(size), observation_id)
            if baseline.new_bias():
                detail = (
                    f"At {dict(residual.inputs)}, '{name}' lies {baseline.mean * deviation:+.3g} from the prediction "
                    f"({baseline.mean:+.1f} deviations) over {baseline.count} observations."
                )
                self._raise("bias", name, detail, closed_at=now())
            baselines[name] = asdict(baseline)
            if sums.height > threshold(self._daily, len(self._live.limits)):
                side = "above" if sums.rise > sums.fall else "below"
                if (standing := alerts.open_one(self._connection, self._process_id)) and standing.kind == "outside":
                    alerts.close(self._connection, self._process_id, "A drift alert took its place.")
                detail = f"'{name}' has run {side} its usual level since observation {sums.onset}."
                self._raise("drift", name, detail, onset=sums.onset)
                self._sums[name] = Cusum()
        if baselines != stored:
            alerts.set_state(self._connection, self._process_id, self._prefix + residual.setting, baselines)

    def _raise(self, kind: str, output: str, detail: str, **more: Any) -> None:
        version = self._live.version.number
        alerts.add(self._connection, self._process_id, version=version, kind=kind, output=output, detail=detail, **more)

    def finish(self, enqueue: Enqueue, key: str) -> int | None:
        """Saves the state. Gives the job for a candidate, if there are now enough observations to start one."""
        connection, process_id = self._connection, self._process_id
        sums = {name: asdict(each) for name, each in self._sums.items()}
        state = {"outputs": sums, "daily": self._daily, "seen_at": self._seen_at}
        alerts.set_state(connection, process_id, self._prefix + _SUMS, state)
        alert = alerts.open_one(connection, process_id)
        if not alert or alert.onset is None or alert.job_id or jobs.any_open(connection, process_id, DRIFT_CANDIDATE):
            return None
        if (
            len(observations.production_since(connection, process_id, alert.onset, _ROWS_FOR_A_CANDIDATE))
            < _ROWS_FOR_A_CANDIDATE
        ):
            return None
        request = {"onset": alert.onset, "version": self._live.version.number}
        job_id = start_job(connection, enqueue, process_id, DRIFT_CANDIDATE, request, key)
        alerts.set_job(connection, alert.id, job_id)
        return job_id


def watch_domains(database: Database) -> None:
    """Raises an alert for each process whose recent requests are too often outside."""
    raised = []
    with database.reading() as connection:
        for process_id, version in processes.live_versions(connection):
            if alerts.open_one(connection, process_id):
                continue
            since = alerts.last_closed_at(connection, process_id)
            joints, outside = decisions.recently_outside(connection, process_id, version, since, _RECENT_DECISIONS)
            if joints >= _LEAST_JOINTS and outside > _MOST_OUTSIDE * joints:
                detail = f"{outside} of the last {joints} joints were outside the domain. The backlog says what to run."
                raised.append((process_id, version, detail))
    for process_id, version, detail in raised:
        with database.writing() as connection:
            alerts.add(connection, process_id, version=version, kind="outside", detail=detail)


def list_alerts(database: Database, name: str, before: int | None, limit: int) -> Page[Alert]:
    with database.reading() as connection:
        found = alerts.newest(connection, processes.get(connection, name).id, before or MAX_ID, limit + 1)
    return Page[Alert].of(found, limit, lambda alert: alert.id)


def close_alert(database: Database, name: str, reason: str, key: str) -> list[Alert]:
    with database.writing() as connection:
        return alerts.close(connection, processes.get(connection, name).id, f"Closed by {key}. {reason}".strip())
