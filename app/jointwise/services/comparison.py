"""The job that compares every classifier on a process's class outputs."""

from collections.abc import Callable

import numpy as np

from jointwise.contract.comparison import ComparisonRequest
from jointwise.contract.errors import InvalidInput
from jointwise.contract.training import Job, TrainingRequest
from jointwise.core.class_model import classifier_inputs
from jointwise.core.classifiers.scores import defects
from jointwise.core.scaling import InputScaling
from jointwise.core.training.progress import share_of
from jointwise.services.datasets import chosen_datasets
from jointwise.services.enqueueing import COMPARISON, Enqueue, start_job
from jointwise.services.runs import gather
from jointwise.services.training import recipe_for
from jointwise.store import jobs, processes
from jointwise.store.database import Database


def request_comparison(database: Database, enqueue: Enqueue, name: str, request: ComparisonRequest, key: str) -> Job:
    with database.writing() as connection:
        process_id, spec = processes.get(connection, name)
        classes = [output.name for output in spec.outputs if output.kind == "class"]
        categories = [variable.name for variable in spec.inputs if variable.kind == "category"]
        if not classes or not set(request.outputs or []) <= set(classes):
            raise InvalidInput(f"Only class outputs can be compared. '{name}' has: {', '.join(classes) or 'none'}.")
        if request.by not in (None, *categories):
            raise InvalidInput(f"by: '{request.by}' is not a category input.")
        settled = {
            "outputs": request.outputs or classes,
            "datasets": [each.summary.id for each in chosen_datasets(connection, process_id, name, request.datasets)],
            "by": request.by or next(iter(categories), None),
        }
        order = {"request": request.model_dump() | settled, "revision": spec.revision}
        return jobs.get(connection, start_job(connection, enqueue, process_id, COMPARISON, order, key))


def run_comparison(database: Database, job: Job, report: Callable[[float], None]) -> None:
    # Only a worker needs scikit-learn.
    from jointwise.core.classifiers.comparison import Problem, compare, friedman
    from jointwise.core.training.classes import labelled_rows

    with database.reading() as connection:
        order = jobs.request_of(connection, job.id)
        request = ComparisonRequest.model_validate(order["request"])
        process_id, spec = processes.get(connection, job.process, order["revision"])
        runs = gather(connection, chosen_datasets(connection, process_id, job.process, request.datasets), spec).runs
    recipe, names, outputs, blocks = (
        recipe_for(TrainingRequest(), spec),
        request.outputs or [],
        {},
        dict[str, list[float]](),
    )
    for done, name in enumerate(names):
        rows, labels, classes = labelled_rows(runs, name, recipe)
        points, groups = runs.points.take(rows), runs.independent_groups()[rows]
        x = classifier_inputs(InputScaling.fit(points), points)
        problem = Problem(x, classes, groups, len(labels), defects(labels, recipe.acceptable[name]))
        within = points.labels_of(request.by) if request.by else np.full(len(rows), "")
        comparison, by_block = compare(
            problem, within, request.repeats, request.seed, share_of(report, done, len(names))
        )
        outputs[name] = comparison.model_dump()
        blocks |= {f"{block} × {name}": f_scores for block, f_scores in by_block.items()}
    result = request.model_dump() | {
        "synthetic": spec.synthetic,
        "outputs": outputs,
        "friedman": friedman(blocks).model_dump(),
    }
    with database.writing() as connection:
        jobs.end(connection, job.id, "succeeded", result=result, progress=1.0)
