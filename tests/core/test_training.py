import numpy as np
import pytest

from jointwise.contract.errors import InvalidInput
from jointwise.core.runs import Runs
from jointwise.core.training.joint import train
from jointwise.core.training.recipe import Recipe
from jointwise.core.trust.verdict import COLLECT_DATA, NOT_DECIDABLE, NOT_OK, OK, REUSE, UNDEFINED, Band
from tests.core.shapes import noise, points, uniform

X, FRESH = uniform(300, 4), uniform(3000, 4, seed=1)


def interlock(x, seed=99):
    return x[:, 0] + 0.5 * x[:, 1] ** 2 + noise(len(x), 0.03, seed)


def force(x, seed=98):
    return 10 * x[:, 2] + x[:, 3] + noise(len(x), 0.1, seed)


@pytest.mark.parametrize("method", ["linear", "fuzzy", "neural", "gp", "anfis", "auto"])
def test_intervals_hold_on_fresh_points_and_most_are_reused(method):
    outputs = {
        "interlock": interlock,
        "force": force,
        "neck": lambda x, seed=5: np.sin(3 * x[:, 3]) + noise(len(x), 0.05, seed),
    }
    model, findings, *_ = train(Runs.passing(points(X), {name: f(X) for name, f in outputs.items()}), Recipe(method))
    check = model.check(points(FRESH), {})
    covered = []
    for name, formula in outputs.items():
        truth, output = formula(FRESH, 7), check.outputs[name]
        covered.append(np.mean((output.lower <= truth) & (truth <= output.upper)))
        assert findings.outputs[name].metrics.rmse == pytest.approx(np.std(truth - output.estimate.value), rel=0.2)
    assert 0.86 <= np.mean(covered) <= 0.95
    assert min(covered) >= 0.8
    assert np.mean(check.action == REUSE) >= 0.75
    assert set(check.verdict) <= {UNDEFINED, NOT_DECIDABLE}


def test_p_ok_is_the_share_of_joints_within_limits():
    model = train(Runs.passing(points(X), {"y": interlock(X)}), Recipe("fuzzy")).model
    p_ok, good = model.check(points(FRESH), {"y": Band.of(3000, 0.6)}).p_ok, interlock(FRESH, 7) >= 0.6
    for low, high in [(0, 0.1), (0.1, 0.5), (0.5, 0.9), (0.9, 1)]:
        rows = (p_ok >= low) & (p_ok <= high)
        assert good[rows].mean() == pytest.approx(p_ok[rows].mean(), abs=0.1)


@pytest.mark.parametrize("values", ["real", "placeholders", "blank"])
def test_failed_runs_teach_where_joints_fail(values):
    failed = interlock(X) < 0.5
    outputs = {"interlock": interlock(X), "force": force(X)}
    if values != "real":
        outputs = {name: np.where(failed, -9 if values == "placeholders" else np.nan, y) for name, y in outputs.items()}
    filters = {} if values == "blank" else {"interlock": (0.5, None)}
    model, findings, *_ = train(Runs(points(X), outputs, failed), Recipe("fuzzy", filters=filters))
    check, fails = model.check(points(FRESH), {"force": Band.of(3000, high=99)}), interlock(FRESH, 7) < 0.5
    assert np.mean(check.verdict[fails] == OK) <= 0.02
    assert np.mean(check.verdict[fails] == NOT_OK) >= 0.6
    assert np.mean(check.verdict[~fails] == OK) >= 0.6
    assert np.nanmean(check.p_ok) == pytest.approx(np.mean(~fails), abs=0.04)
    assert findings.outputs["force"].metrics.rmse < 0.15
    assert findings.outputs["force"].rows == (300 if values == "real" else (~failed).sum())


def test_runs_that_fail_at_random_do_not_block_good_joints():
    failed = np.arange(300) % 25 == 0
    model = train(Runs(points(X), {"force": np.where(failed, np.nan, force(X))}, failed), Recipe("linear")).model
    assert np.mean(model.check(points(FRESH), {"force": Band.of(3000, high=99)}).verdict == OK) > 0.9


def test_a_material_whose_runs_all_failed_is_never_ok():
    failed = np.arange(300) < 2
    material = np.where(failed, "brittle", "steel")
    runs = Runs(points(X, material=material), {"force": np.where(failed, np.nan, force(X))}, failed)
    check = train(runs, Recipe("linear")).model.check(runs.points.take(failed), {"force": Band.of(2, high=99)})
    assert OK not in check.verdict


def test_an_output_measured_on_some_rows_has_its_own_domain():
    outputs = {"interlock": interlock(X), "force": np.where(X[:, 0] < 0.4, force(X), np.nan)}
    model, asked = train(Runs.passing(points(X), outputs), Recipe("linear")).model, points([[0.9, 0.5, 0.5, 0.5]])
    assert model.check(asked, {"interlock": Band.of(1, 0.1)}).verdict == OK
    check = model.check(asked, {"force": Band.of(1, high=99)})
    assert (check.verdict, check.action, check.outputs["interlock"].action) == (NOT_DECIDABLE, COLLECT_DATA, REUSE)


def test_replicates_do_not_pass_for_skill():
    settings = np.repeat(np.arange(20), 10)
    runs = Runs.passing(points(X[settings]), {"y": noise(20, 1)[settings] + noise(200, 0.05, seed=1)})
    card = train(runs, Recipe("fuzzy")).findings.outputs["y"]
    assert card.metrics.r2 < 0.2
    assert not card.sufficient


def test_an_output_that_is_always_zero_predicts_zero_and_says_why_r2_is_null():
    model, findings, *_ = train(Runs.passing(points(X[:80]), {"cracks": np.zeros(80)}), Recipe())
    check = model.check(points([[0.5] * 4]), {"cracks": Band.of(1, high=0)})
    assert (check.outputs["cracks"].estimate.value, check.verdict, check.p_ok, check.action) == (0, OK, 1, REUSE)
    assert findings.outputs["cracks"].metrics.r2 is None
    assert "constant" in findings.outputs["cracks"].warnings[0]


def test_too_few_rows_are_refused_or_never_ok():
    with pytest.raises(InvalidInput, match="at least 5 rows"):
        train(Runs.passing(points(X[:4]), {"y": force(X[:4])}), Recipe())
    model, findings, *_ = train(Runs.passing(points(X[:5]), {"y": force(X[:5])}), Recipe("linear"))
    assert set(model.check(points(X[:5]), {"y": Band.of(5, high=1e6)}).verdict) == {NOT_DECIDABLE}
    assert "needs 9" in findings.outputs["y"].warnings[-1]


def test_progress_rises_to_one():
    fractions = []
    train(Runs(points(X), {"a": force(X), "b": interlock(X)}, X[:, 0] < 0.2), Recipe("linear"), fractions.append)
    assert fractions == sorted(fractions)
    assert fractions[-1] == pytest.approx(1)
