"""Scoring a version on a dataset. Each of two models on the other's data is a cross-examination."""

import numpy as np

from jointwise.contract.datasets import rank
from jointwise.contract.process import ProcessSpec
from jointwise.contract.training import ClassScore, Evaluation, OutputCard, OutputEvaluation
from jointwise.core.class_model import ClassModel
from jointwise.core.classifiers.scores import class_metrics, defects
from jointwise.core.metrics import judge, score
from jointwise.core.runs import Runs
from jointwise.core.scatter import scatter_of
from jointwise.core.studies.question import share_outside
from jointwise.services.catalogue import load_version
from jointwise.services.datasets import require_datasets
from jointwise.services.runs import gather
from jointwise.store import processes, versions
from jointwise.store.database import Database


def evaluate(database: Database, name: str, number: int, dataset_id: int) -> Evaluation:
    """On the dataset's rows that did not fail."""
    with database.reading() as connection:
        owner = processes.get(connection, name)
        version, card = load_version(connection, owner, number), versions.card(connection, owner, number)
        (stored,) = require_datasets(connection, owner.id, name, [dataset_id])
        runs = gather(connection, [stored], version.reading_spec(owner.process), version.spell).runs
    check = version.model.check(runs.points, {}, owner.process.confidence)
    data_outranks = rank(stored.summary.source) > max(map(rank, card.sources))
    outputs: dict[str, OutputEvaluation | ClassScore] = {
        own: _class_score(
            version.model.classes[own], runs, own, card.outputs[own].method, version.spec, owner.process.sufficiency
        )
        for own in check.classes
    }
    for output_name, output in check.outputs.items():
        trained = card.outputs[output_name]
        assert isinstance(trained, OutputCard)
        truth, rows = runs.outputs[output_name], runs.usable(output_name)
        estimate = version.model.estimate(runs.points, output_name).take(rows)
        covered = ((output.lower <= truth) & (truth <= output.upper))[rows & ~np.isnan(output.lower)]
        metrics = score(truth[rows], estimate, float(covered.mean()) if len(covered) else None)
        sufficient, warnings = judge(metrics, owner.process.sufficiency)
        if unseen := (rows & output.domain.unseen).sum():
            warnings.append(
                f"{unseen} rows hold a category that this version never saw; it took them for average ones."
            )
        if dataset_id in version.datasets:
            warnings.append("This version was trained on the dataset, so these figures flatter it. See its card.")
        scatter = scatter_of(runs.sample(output_name).take(rows)) if data_outranks else trained.scatter
        agree = scatter is not None and np.abs(estimate.value - truth[rows]) <= 2 * scatter
        outputs[output_name] = OutputEvaluation(
            method=trained.method,
            unit=trained.unit,
            rows=rows.sum(),
            sufficient=sufficient,
            warnings=warnings,
            metrics=metrics,
            scatter=scatter,
            agreement=None if scatter is None or not rows.any() else float(np.mean(agree)),
        )
    return Evaluation(
        version=number,
        dataset=dataset_id,
        synthetic=version.spec.synthetic,
        share_outside=share_outside(check),
        outputs=outputs,
    )


def _class_score(
    model: ClassModel, runs: Runs, name: str, method: str, spec: ProcessSpec, sufficiency: float
) -> ClassScore:
    runs = runs.take(runs.labels[name] != "")
    labels = list(dict.fromkeys([*model.labels, *runs.labels[name].tolist()]))
    probabilities = np.zeros((len(runs), len(labels)))
    if len(runs):
        probabilities[:, : len(model.labels)] = model.source.probabilities(runs.points)
    # NaN where a derived class has no threshold for the row's category.
    known = ~np.isnan(probabilities).any(axis=1)
    if not known.any():
        return ClassScore(method=method, rows=0, sufficient=False, warnings=["No row can be scored."], metrics=None)
    good = next(output.acceptable for output in spec.outputs if output.name == name) or ()
    truth = np.array([labels.index(label) for label in runs.labels[name][known]])
    metrics = class_metrics(probabilities[known], truth, labels, defects(labels, good))
    return ClassScore(
        method=method, rows=len(truth), sufficient=(metrics.auc or 0) > sufficiency, warnings=[], metrics=metrics
    )
