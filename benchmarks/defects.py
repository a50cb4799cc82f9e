"""`auto`'s F-score beside the best of the forming paper's 455 classifiers, and the comparison job's time.

Name `forming`, `real` or `job` to run a part.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import orjson

from benchmarks.public_data import clinching, spot_welding
from benchmarks.service import Service
from jointwise.contract.training import TrainingRequest
from jointwise.core.arrays import Mask
from jointwise.core.class_model import classifier_inputs
from jointwise.core.classifiers.comparison import Problem, every_candidate
from jointwise.core.classifiers.scores import defects
from jointwise.core.defects import DefectRule
from jointwise.core.folds import assign_folds
from jointwise.core.points import Points
from jointwise.core.runs import Runs
from jointwise.core.scaling import InputScaling
from jointwise.core.training.classes import train_class
from jointwise.core.training.recipe import Recipe
from jointwise.examples import forming
from jointwise.files.reader import read_json
from jointwise.files.variables import interpret
from jointwise.services.training import recipe_for


def compare(title: str, runs: Runs, name: str, recipe: Recipe, tests: list[Mask]) -> None:
    """The best of the 455 is picked on the test rows themselves, which flatters it."""
    labels, classes = np.unique(runs.labels[name], return_inverse=True)
    x = classifier_inputs(InputScaling.fit(runs.points), runs.points)
    problem = Problem(x, classes, runs.independent_groups(), len(labels), defects(labels, recipe.acceptable[name]))
    papers = [every_candidate(problem, ~held, x[held], 0, lambda: None) for held in tests]
    truth, ours, methods = np.concatenate([classes[held] for held in tests]), [], set()
    for held in tests:
        model, card, _ = train_class(runs.take(~held), name, recipe, lambda _: None)
        ours.append(model.source.probabilities(runs.points.take(held)) @ np.equal.outer(model.labels, labels))
        methods.add(card.method)
    f_scores = {key: problem.f_score(np.vstack([found[key] for found in papers]), truth) for key in papers[0]}
    best = max(f_scores, key=f_scores.__getitem__)
    print(
        f"{title}: auto ({', '.join(sorted(methods))}) {problem.f_score(np.vstack(ours), truth):.3f}; "
        f"best of 455 {f_scores[best]:.3f} ({best}); their median {np.median(list(f_scores.values())):.3f}",
        flush=True,
    )


def on_forming() -> None:
    parts = [
        (forming.U_CHANNEL, forming.u_channel, forming.U_CHANNEL_FORCE),
        (forming.SQUARE_CUP, forming.square_cup, forming.SQUARE_CUP_FORCE),
    ]
    for example, part, force in parts:
        table = forming.simulate(part, force, 2000, 5) + forming.simulate(part, force, 3000, 6)
        rows, spec = interpret(read_json(orjson.dumps({"rows": table})), example.spec), example.spec
        points = Points.from_columns({own.name: (rows.numbers | rows.labels)[own.name] for own in spec.inputs})
        for name in (output.name for output in spec.outputs):
            runs = replace(
                Runs.passing(points, {}), labels={name: rows.labels[name]}, measures={name: rows.numbers[name]}
            )
            compare(
                f"{example.name} {name}", runs, name, recipe_for(TrainingRequest(), spec), [np.arange(5000) >= 2000]
            )


def on_real_data() -> None:
    def by_setting(runs: Runs) -> list[Mask]:
        return [assign_folds(runs.independent_groups(), 5, 3) == fold for fold in range(5)]

    table, rule = clinching(), DefectRule(False, None, {"": 0.05})
    interlock = table.outputs["Interlock"]
    runs = replace(
        Runs.passing(table.points, {}),
        labels={"y": rule.labels(interlock, np.full(712, ""))},
        measures={"y": interlock},
    )
    compare(
        "Clinching, interlock under 0.05 mm",
        runs,
        "y",
        Recipe(acceptable={"y": ["ok"]}, defect_rules={"y": rule}),
        by_setting(runs),
    )
    points, categories, settings = spot_welding()
    runs = replace(Runs.passing(points, {}, settings), labels={"y": categories})
    compare(
        f"Spot welding, {settings.max() + 1} settings", runs, "y", Recipe(acceptable={"y": ["good"]}), by_setting(runs)
    )


def as_a_job() -> None:
    with tempfile.TemporaryDirectory() as scratch, Service(Path(scratch)) as service:
        service.call("PUT", "/processes/forming", forming.U_CHANNEL.spec.model_dump())
        service.upload("forming", forming.simulate(forming.u_channel, forming.U_CHANNEL_FORCE, 2000, 5))
        started = time.perf_counter()
        job = service.call("POST", "/processes/forming/comparisons", {"outputs": ["springback"]}, 202)
        result = service.finished(job["id"])["result"]
        best = result["outputs"]["springback"]["candidates"][0]
        print(f"The comparison job on 2,000 rows, 30 splits: {time.perf_counter() - started:.0f} s; best {best}")


def main() -> None:
    parts: dict[str, Callable[[], None]] = {"forming": on_forming, "real": on_real_data, "job": as_a_job}
    for name in sys.argv[1:] or parts:
        parts[name]()


if __name__ == "__main__":
    main()
