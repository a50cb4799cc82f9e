"""Model cards, the live version, and scoring a version on a dataset."""

from dataclasses import replace

import numpy as np

from jointwise.contract.fields import MAX_ID
from jointwise.contract.paging import Page
from jointwise.contract.training import Evaluation, ModelCard, OutputScore, Promotion, PromotionRequest
from jointwise.core.metrics import judge, score
from jointwise.core.trust.region import OUTSIDE
from jointwise.services.catalogue import load_version
from jointwise.services.datasets import require_datasets
from jointwise.services.runs import gather
from jointwise.store import processes, versions
from jointwise.store.database import Database


def card(database: Database, name: str, number: int) -> ModelCard:
    with database.reading() as connection:
        return versions.card(connection, processes.get(connection, name), number)


def cards(database: Database, name: str, before: int | None, limit: int) -> Page[ModelCard]:
    with database.reading() as connection:
        found = versions.cards(connection, processes.get(connection, name), before or MAX_ID, limit + 1)
    return Page[ModelCard].of(found, limit, lambda card: card.version)


def promote(database: Database, name: str, request: PromotionRequest, key: str) -> Promotion:
    with database.writing() as connection:
        processes.lock(connection, name)
        owner = processes.get(connection, name)
        versions.get(connection, owner, request.version)
        processes.make_live(connection, owner.id, request.version, request.reason, key)
        return processes.promotion_history(connection, owner.id)[-1]


def promotions(database: Database, name: str) -> list[Promotion]:
    """Newest first, so the first is the live version."""
    with database.reading() as connection:
        return processes.promotion_history(connection, processes.get(connection, name).id)[::-1]


def evaluate(database: Database, name: str, number: int, dataset_id: int) -> Evaluation:
    """On the dataset's rows that did not fail."""
    with database.reading() as connection:
        owner = processes.get(connection, name)
        version = load_version(connection, owner, number)
        spec = version.spec.model_copy(update={"missing": [*version.spec.missing, *owner.process.missing]})
        runs = gather(connection, require_datasets(connection, owner.id, name, [dataset_id]), spec).runs
    points = runs.points
    columns = [version.spell(key, points.labels_of(key).tolist()) for key in points.category_names]
    points = replace(points, categories=np.array(columns, str).reshape(len(columns), len(points)).T)
    check = version.model.check(points, {}, owner.process.confidence)
    outputs = {}
    for variable in spec.outputs:
        truth, output = runs.outputs[variable.name], check.outputs[variable.name]
        measured = ~np.isnan(truth) & ~runs.failed
        rows = measured & ~np.isnan(output.estimate.value)
        covered = ((output.lower <= truth) & (truth <= output.upper))[rows & ~np.isnan(output.lower)]
        metrics = score(truth[rows], output.estimate.take(rows), float(covered.mean()) if len(covered) else None)
        sufficient, warnings = judge(metrics, owner.process.sufficiency)
        if unseen := (measured & ~rows).sum():
            sufficient = False
            warnings.append(f"{unseen} rows hold a category that this version never saw, and are not scored.")
        if dataset_id in version.datasets:
            warnings.append("This version was trained on the dataset, so these figures flatter it. See its card.")
        outputs[variable.name] = OutputScore(
            method=version.model.outputs[variable.name].predictor.kind,
            unit=variable.unit,
            rows=rows.sum(),
            sufficient=sufficient,
            warnings=warnings,
            metrics=metrics,
        )
    return Evaluation(
        version=number,
        dataset=dataset_id,
        synthetic=spec.synthetic,
        share_outside=float(np.mean(check.domain.status == OUTSIDE)),
        outputs=outputs,
    )
