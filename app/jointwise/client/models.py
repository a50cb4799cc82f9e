"""Training, reading and promoting model versions."""

from collections.abc import Mapping, Sequence
from typing import Any

from jointwise.client.connection import route
from jointwise.client.jobs import JobCalls
from jointwise.contract.diagnostics import HeldOut, TrainedDomain
from jointwise.contract.paging import Page
from jointwise.contract.training import Ancestor, Evaluation, Job, Method, ModelCard, Promotion


class ModelCalls(JobCalls):
    def train(
        self,
        process: str,
        *,
        method: Method | None = None,
        datasets: Sequence[int] | None = None,
        options: Mapping[str, Any] | None = None,
        seed: int | None = None,
        promote: bool = False,
        wait: bool = True,
    ) -> Job:
        """The job's `result["version"]` is the new version. A process's first goes live by itself."""
        path = route("processes", process, "models")
        return self._start(path, wait, method=method, datasets=datasets, options=options, seed=seed, promote=promote)

    def model(self, process: str, version: int | None = None) -> ModelCard:
        """The card of a version, or of the live one."""
        version = self.live(process).version if version is None else version
        return self._get(ModelCard, route("processes", process, "models", version))

    def models(self, process: str, *, limit: int | None = 20) -> list[ModelCard]:
        """Newest first."""
        return self._list(Page[ModelCard], route("processes", process, "models"), limit)

    def lineage(self, process: str, version: int) -> list[Ancestor]:
        return self._list(Page[Ancestor], route("processes", process, "models", version, "lineage"))

    def held_out(self, process: str, version: int) -> HeldOut:
        """Predicted against actual for the training runs, each predicted without itself."""
        return self._get(HeldOut, route("processes", process, "models", version, "held-out"))

    def before_after(self, process: str, version: int) -> HeldOut:
        """The runs that an adapted version added, with its predictions and its parent's."""
        return self._get(HeldOut, route("processes", process, "models", version, "before-after"))

    def domain(self, process: str, version: int) -> TrainedDomain:
        """The ranges trained on, for each combination of categories."""
        return self._get(TrainedDomain, route("processes", process, "models", version, "domain"))

    def evaluate(self, process: str, version: int, dataset: int) -> Evaluation:
        return self._post(Evaluation, route("processes", process, "models", version, "evaluate"), dataset=dataset)

    def promote(self, process: str, version: int, reason: str = "") -> Promotion:
        """Promotes or rolls back, whatever the gate said."""
        return self._put(Promotion, route("processes", process, "live"), version=version, reason=reason)

    def live(self, process: str) -> Promotion:
        return self._get(Promotion, route("processes", process, "live"))

    def promotions(self, process: str) -> list[Promotion]:
        """Newest first."""
        return self._list(Page[Promotion], route("processes", process, "promotions"))

    def compare_classifiers(
        self,
        process: str,
        *,
        outputs: Sequence[str] | None = None,
        datasets: Sequence[int] | None = None,
        by: str | None = None,
        repeats: int | None = None,
        seed: int | None = None,
        wait: bool = True,
    ) -> Job:
        path = route("processes", process, "comparisons")
        return self._start(path, wait, outputs=outputs, datasets=datasets, by=by, repeats=repeats, seed=seed)
