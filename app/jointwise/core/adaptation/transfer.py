"""The candidates for carrying one output over from a base model to new runs."""

from dataclasses import replace
from functools import partial

import numpy as np

from jointwise.contract.adaptation import Strategy
from jointwise.core.adaptation import fine_tuning
from jointwise.core.arrays import evenly_spaced
from jointwise.core.knowledge import Base
from jointwise.core.metrics import measurably_worse, score
from jointwise.core.runs import Runs
from jointwise.core.surrogates.gp import GaussianProcess, RobustProcess
from jointwise.core.surrogates.protocol import Fitting, Predictor, Sample
from jointwise.core.surrogates.transferred import NewDomainOf, with_domain_column
from jointwise.core.training.blending import Choice, choose
from jointwise.core.training.contest import Contest, first_alone
from jointwise.core.training.validation import Design, Learner, Trial

_OLD_ROWS = 350
_SPENT_ON_CHOOSING = 2.0


def transfer_contest(base: Base, output: str, runs: Runs, strategy: Strategy, threshold: float) -> Contest:
    predictor, usable = base.predictors[output], runs.usable(output)
    classic = {
        "reuse": Learner("reuse", lambda sample, fitting: predictor, 0.01, False),
        "recalibrate": Learner("recalibrate", partial(fine_tuning.recalibrated, predictor, threshold), 0.01, False),
        "fine_tune": Learner("fine_tune", partial(fine_tuning.fine_tuned, predictor), 0.2, False),
    }
    if strategy == "classic":
        metrics = score(runs.outputs[output][usable], predictor.predict(runs.points.take(usable)), None)
        return Contest([classic[fine_tuning.recommend(metrics, threshold)]])
    old = base.runs.sample(output).take(base.runs.usable(output))
    learners = [
        Learner("discrepancy", partial(fine_tuning.with_discrepancy, predictor), 0.05, True),
        Learner("fresh", GaussianProcess.fit, 0.05, True),
    ]
    if len(old.values):
        old = old.take(evenly_spaced(len(old.values), _OLD_ROWS))
        learners.append(Learner("joint_gp", partial(_joint_process, predictor, old), 0.3, True))
    if part := fine_tuning.tunable_part(predictor):
        learners.append(replace(classic["fine_tune"], fit=part.tuned))
    return Contest(
        [*learners, classic["reuse"], classic["recalibrate"]], _simplest_that_does_as_well, _SPENT_ON_CHOOSING
    )


def _joint_process(base: Predictor, old: Sample, new: Sample, fitting: Fitting) -> Predictor:
    """The old values are first brought to the new ones' level, so that the column has only the shape to explain."""
    scaled = fine_tuning.scaled_to(base, new, base.value(new.points))
    is_new = np.append(np.zeros(len(old.values)), np.ones(len(new.values)))
    values = np.append(scaled.slope * old.values + scaled.shift, new.values)
    both = Sample(with_domain_column(old.points.then(new.points), is_new), values, np.arange(len(values)))
    return NewDomainOf(RobustProcess.fit(both, fitting))


def _simplest_that_does_as_well(trials: list[Trial], design: Design) -> Choice:
    *members, unchanged, recalibrated = trials
    blend = choose(members, design)
    errors = blend.held_out.value.reshape(design.folds.shape) - design.sample.values
    blend_squares = np.square(errors[:, ~design.failed]).mean(axis=0)
    best = min(blend_squares, recalibrated.squared_errors, key=np.mean)
    for simple in (unchanged, recalibrated):
        if not measurably_worse(simple.squared_errors, best, margin=0.02, standard_errors=0):
            return first_alone([simple], design)
    return blend
