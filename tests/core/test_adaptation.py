from dataclasses import replace

import numpy as np
import pytest

from jointwise.core.adaptation.adapt import adapt, train_on_sources
from jointwise.core.adaptation.zone_changes import Task
from jointwise.core.knowledge import Knowledge
from jointwise.core.metrics import rmse
from jointwise.core.runs import Runs
from jointwise.core.training.joint import train
from jointwise.core.training.recipe import Recipe
from jointwise.core.trust.region import OUTSIDE
from jointwise.core.trust.verdict import OK, REUSE, SIMULATE_POINT, Band
from tests.core.shapes import noise, points, uniform
from tests.store.databases import stored_and_loaded


def steel(x):
    return x[:, 0] + 0.5 * x[:, 1] + 0.15 * x[:, 0] ** 2


def runs(count, seed, material="steel", formula=steel, scatter=0.01, x=None):
    x = uniform(count, 2, seed) if x is None else x
    return Runs.passing(points(x, material=[material] * count), {"y": formula(x) + noise(count, scatter, seed + 500)})


def parent(method="gp", count=80, **options):
    return Knowledge([train(runs(count, 0, **options), Recipe(method))])


def answers(knowledge, fresh):
    output = knowledge.model.check(fresh.points, {}).outputs["y"]
    return np.array([output.estimate.value, output.lower, output.upper])


def error(knowledge, fresh):
    return rmse(answers(knowledge, fresh)[0] - fresh.outputs["y"])


def bent(x):
    return steel(x) - 1.2 * x[:, 1] + 0.3


@pytest.mark.parametrize("strategy", ["classic", "auto"])
@pytest.mark.parametrize("method", ["linear", "fuzzy", "neural", "gp", "anfis", "auto"])
def test_every_method_learns_a_new_material_and_leaves_the_old_alone(method, strategy, tmp_path):
    old, fresh = parent(method), runs(300, 2, "alu", bent)
    adapted = adapt(old, runs(75, 1, "alu", bent), Task(Recipe(method), strategy))
    child = Knowledge.from_part(stored_and_loaded(adapted.knowledge.to_part(), tmp_path))
    assert (adapted.outputs["y"].recommendation, adapted.passed) == ("fine_tune", True)
    assert np.mean(child.model.check(fresh.points, {}).domain.status == OUTSIDE) < 0.05
    assert error(child, fresh) < 0.2 * adapted.outputs["y"].before.rmse
    _, lower, upper = answers(child, fresh)
    assert np.mean((lower <= fresh.outputs["y"]) & (fresh.outputs["y"] <= upper)) > 0.8
    mixed = runs(50, 3).then(fresh)
    np.testing.assert_allclose(answers(child, mixed)[:, :50], answers(old, runs(50, 3)), atol=1e-5)


@pytest.mark.parametrize(
    ("formula", "recommendation", "slope"),
    [(steel, "reuse", None), (lambda x: steel(x) + 0.5, "recalibrate", 1), (lambda x: 2 * steel(x), "recalibrate", 2)],
)
def test_classic_shifts_and_scales_only_as_far_as_needed(formula, recommendation, slope):
    adapted = adapt(parent(), runs(40, 1, "alu", formula), Task(Recipe("gp"), "classic"))
    assert adapted.outputs["y"].recommendation == adapted.outputs["y"].applied == recommendation
    assert adapted.knowledge.zones[1].findings.outputs["y"].details.get("slope") == (
        slope and pytest.approx(slope, rel=0.01)
    )


def test_a_material_known_by_a_number_gets_its_own_zone_too():
    def of_strength(strength, count, seed):
        x = np.column_stack([uniform(count, 2, seed), np.full(count, strength)])
        return runs(count, seed, x=x, formula=lambda x: steel(x) + x[:, 2] / 1000)

    old = Knowledge([train(of_strength(600, 80, 0), Recipe("gp"))])
    child = adapt(old, of_strength(300, 30, 1), Task(Recipe("gp"), "classic")).knowledge
    assert error(child, of_strength(300, 100, 2)) < 0.02
    np.testing.assert_allclose(answers(child, of_strength(600, 50, 3)), answers(old, of_strength(600, 50, 3)))


def test_noisy_rows_that_are_predicted_as_well_change_nothing():
    old, fresh = parent(count=150, scatter=0.15), runs(50, 3)
    adapted = adapt(old, runs(40, 1, scatter=0.15), Task(Recipe("gp")))
    assert (adapted.outputs["y"].recommendation, adapted.outputs["y"].applied, adapted.passed) == (
        "fine_tune",
        "reuse",
        True,
    )
    np.testing.assert_allclose(answers(adapted.knowledge, fresh), answers(old, fresh))


@pytest.mark.parametrize(("source", "passes"), [("production", True), ("simulation", False)])
def test_only_production_may_replace_the_old_truth(source, passes):
    def worn(x):
        return steel(x) - 0.1

    both = Knowledge([train(runs(80, 0).then(runs(80, 1, "alu")), Recipe("gp"))])
    adapted = adapt(both, runs(30, 2, formula=worn), Task(Recipe("gp"), source=source))
    assert adapted.passed == passes
    assert error(adapted.knowledge, runs(100, 3, formula=worn)) < 0.02
    np.testing.assert_allclose(
        answers(adapted.knowledge, runs(50, 4, "alu")), answers(both, runs(50, 4, "alu")), atol=1e-9
    )


@pytest.mark.parametrize("strategy", ["classic", "auto"])
@pytest.mark.parametrize(
    ("material", "source"), [("steel", "simulation"), ("alu", "simulation"), ("steel", "production")]
)
def test_shuffled_outputs_fail_the_gate(material, source, strategy):
    new = runs(80, 1, material)
    shuffled = replace(new, outputs={"y": np.random.default_rng(0).permutation(new.outputs["y"])})
    assert not adapt(parent(), shuffled, Task(Recipe("gp"), strategy, source)).passed


@pytest.mark.parametrize("strategy", ["classic", "auto"])
def test_adapting_again_and_again_neither_degrades_nor_piles_up(strategy):
    knowledge, fresh, errors, sizes = parent(), runs(300, 99, "alu", bent), [], []
    for seed in range(1, 6):
        knowledge = adapt(knowledge, runs(20, seed, "alu", bent), Task(Recipe("gp"), strategy)).knowledge
        errors.append(error(knowledge, fresh))
        sizes.append(str(knowledge.model.to_part()).count("kind='gp'"))
    assert len(knowledge.zones) == 2
    assert errors[-1] <= 1.05 * errors[0]
    assert max(sizes) <= 6


@pytest.mark.parametrize(
    ("method", "strategy"), [("linear", "auto"), ("gp", "auto"), ("neural", "auto"), ("neural", "classic")]
)
def test_an_observed_point_stops_asking_and_the_rest_stays(method, strategy):
    old, corner = parent(method, scatter=0.03), np.array([[1.02, 1.02]])
    before = old.model.check(runs(1, 0, x=corner).points, {})
    observed = runs(1, 0, x=corner, formula=lambda _: before.outputs["y"].upper + 0.02, scatter=0)
    adapted = adapt(old, observed, Task(Recipe(method), strategy, one_by_one=True))
    assert (before.action, adapted.knowledge.model.check(observed.points, {}).action) == (SIMULATE_POINT, REUSE)
    assert error(adapted.knowledge, observed) < 0.9 * error(old, observed)
    assert error(adapted.knowledge, runs(300, 5, scatter=0.03)) < 1.1 * error(old, runs(300, 5, scatter=0.03))


def test_a_joint_seen_to_be_bad_or_to_fail_is_no_longer_ok():
    old, limits = parent(scatter=0.03), {"y": Band.of(1, 0.5)}
    bad = runs(1, 0, x=np.array([[0.7, 0.7]]), formula=lambda _: np.array([0.45]), scatter=0)
    broken = replace(bad, outputs={"y": np.array([np.nan])}, failed=np.array([True]))
    assert old.model.check(bad.points, limits).verdict == OK
    for observed in (bad, broken):
        assert adapt(old, observed, Task(Recipe("gp"))).knowledge.model.check(bad.points, limits).verdict != OK


def test_a_new_material_needs_a_few_rows_and_an_unmeasured_output_stays_outside():
    too_few = adapt(parent(), runs(3, 1, "alu"), Task(Recipe("gp")))
    assert too_few.unusable
    assert "needs 5 rows" in too_few.warnings[0]
    old, new = runs(60, 0), runs(30, 1, "alu")
    both = Knowledge([train(replace(old, outputs=old.outputs | {"z": old.outputs["y"]}), Recipe("linear"))])
    child = adapt(
        both, replace(new, outputs=new.outputs | {"z": np.full(30, np.nan)}), Task(Recipe("linear"), "classic")
    )
    verdicts = [child.knowledge.model.check(new.points, {name: Band.of(30, -9)}).verdict for name in "yz"]
    assert (OK in verdicts[0], OK in verdicts[1]) == (True, False)


def test_experiments_too_few_for_an_interval_do_not_take_over_by_themselves():
    adapted = adapt(parent(), runs(6, 1, formula=lambda x: steel(x) + 0.2), Task(Recipe("gp"), source="experiment"))
    assert adapted.outputs["y"].objections == ["too few rows for an interval, where its parent had one"]


def test_a_fused_model_predicts_the_experiment():
    def simulated(x):
        return np.sin(9 * x[:, 0]) * x[:, 1] + np.cos(7 * x[:, 1])

    def real(x):
        return 0.8 * simulated(x) + 0.3 * x[:, 0]

    sources = {"simulation": runs(150, 0, formula=simulated), "experiment": runs(15, 1, formula=real, scatter=0.03)}
    fresh = runs(300, 2, formula=real, scatter=0)
    fused, _ = train_on_sources(sources, Recipe("gp"), lambda _: None)
    alone = [error(Knowledge([train(own, Recipe("gp"))]), fresh) for own in sources.values()]
    assert error(fused, fresh) < 0.4 * min(alone)
    assert np.mean(fused.model.check(fresh.points, {}).domain.status == OUTSIDE) < 0.03
