"""Plans, observations, adaptations and alerts."""

from collections.abc import Mapping, Sequence
from typing import Any, TypedDict, Unpack

from jointwise.client.connection import route
from jointwise.client.jobs import JobCalls
from jointwise.client.processes import Reading, TableCalls
from jointwise.client.values import File, Named, Table
from jointwise.contract.adaptation import Alert, BacklogEntry, Observed, ObservedFile, Plan, Strategy, Withdrawn
from jointwise.contract.datasets import Source
from jointwise.contract.paging import Page
from jointwise.contract.training import Job
from jointwise.contract.trends import ProductionResults, VerdictTrend


class Planning(TypedDict, total=False):
    """A reply's `plan.body` is one."""

    count: int | None
    fixed: Mapping[str, Any] | None
    ranges: Mapping[str, Any] | None
    choices: Mapping[str, Any] | None
    seed: int | None


class AdaptationCalls(JobCalls, TableCalls):
    def backlog(self, process: str, *, limit: int = 100) -> list[BacklogEntry]:
        """What the live version still doubts, the most asked first."""
        return self._get(Page[BacklogEntry], route("processes", process, "backlog"), limit=limit).items

    def plan(self, process: str, **request: Unpack[Planning]) -> Plan:
        """The runs to simulate or test next."""
        return self._post(Plan, route("processes", process, "plans"), **request)

    def plan_table(self, process: str, format: str = "csv", **request: Unpack[Planning]) -> bytes:
        """The plan as a file, which uploads as a dataset once its results are filled in."""
        return self._send("POST", route("processes", process, "plans"), request, {"format": format}).content

    def observe(
        self,
        decision: str,
        outputs: Named | None = None,
        *,
        failed: bool = False,
        source: Source | None = None,
        row: int | None = None,
    ) -> Observed:
        """A joint's true result. `row` says which joint of a batch, from 0."""
        path, values = route("decisions", decision, "observations"), None if outputs is None else dict(outputs.items())
        return self._post(Observed, path, outputs=values, failed=failed, source=source, row=row)

    def observe_table(
        self,
        process: str,
        table: File | Table,
        *,
        columns: Sequence[str] | None = None,
        source: Source | None = None,
        **reading: Unpack[Reading],
    ) -> ObservedFile:
        """Many results, each matched by `reference` and `joint` to the latest decision."""
        path = route("processes", process, "observations")
        return self._send_table(ObservedFile, path, table, columns, source=source, **reading)

    def withdraw(self, observation: int, reason: str = "") -> Withdrawn:
        return self._post(Withdrawn, route("observations", observation, "withdrawal"), reason=reason)

    def adapt(
        self,
        process: str,
        datasets: Sequence[int],
        *,
        strategy: Strategy | None = None,
        version: int | None = None,
        seed: int | None = None,
        promote: bool = False,
        wait: bool = True,
    ) -> Job:
        """The job's `result["passed"]` is the gate's word, and `promote` acts only if it is true."""
        path = route("processes", process, "adaptations")
        return self._start(
            path, wait, datasets=datasets, strategy=strategy, version=version, seed=seed, promote=promote
        )

    def verdict_trend(self, process: str, *, hours: int | None = None, periods: int | None = None) -> VerdictTrend:
        return self._get(VerdictTrend, route("processes", process, "verdict-trend"), hours=hours, periods=periods)

    def production_results(self, process: str, *, limit: int | None = None) -> ProductionResults:
        """The latest production observations, beside what the live version predicts for them."""
        return self._get(ProductionResults, route("processes", process, "production-results"), limit=limit)

    def alerts(self, process: str, *, limit: int | None = 100) -> list[Alert]:
        """Newest first."""
        return self._list(Page[Alert], route("processes", process, "alerts"), limit)

    def close_alert(self, process: str, reason: str = "") -> Alert | None:
        """The alert that was open, if one was."""
        closed = self._post(Page[Alert], route("processes", process, "alerts", "close"), reason=reason)
        return next(iter(closed.items), None)
