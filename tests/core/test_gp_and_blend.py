import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import Matern

from jointwise.core.model import JointModel
from jointwise.core.points import Points
from jointwise.core.runs import Runs
from jointwise.core.scaling import Scaling
from jointwise.core.surrogates import gp, warps
from jointwise.core.surrogates.boosting import Boosting
from jointwise.core.surrogates.gp_evidence import Evidence, Form
from jointwise.core.surrogates.protocol import Fitting
from jointwise.core.training.joint import train
from jointwise.core.training.recipe import Recipe
from jointwise.core.trust.region import OUTSIDE
from tests.core.shapes import noise, points, sample, uniform
from tests.store.databases import stored_and_loaded

X, FRESH = uniform(100, 3), uniform(300, 3, seed=1)


def smooth(x):
    return np.sin(4 * x[:, 0]) + x[:, 1] ** 2


def error(model, formula=smooth):
    return np.sqrt(np.mean((model.value(points(FRESH)) - formula(FRESH)) ** 2))


@pytest.mark.parametrize("form", [Form(), Form(("gaussian", "matern_52"), warped=True)])
def test_the_evidence_has_the_gradient_that_it_claims(form):
    y = np.exp(X[:30] @ [1, 2, 0.3]) + noise(30, 0.1)
    evidence = Evidence(form, X[:30], (y - y.min()) / np.ptp(y))
    theta = evidence.start().theta + noise(len(evidence.start().theta), 0.3)
    numerical = approx_fprime(theta, lambda at: evidence.at(at).loss, 1e-6)
    np.testing.assert_allclose(evidence.slope_and_curvature(evidence.at(theta))[0], numerical, atol=1e-3)


def test_the_posterior_is_scikit_learns_at_the_same_hyperparameters():
    y = smooth(X) + noise(100, 0.05)
    model = gp.GaussianProcess.fit(sample(X, y), Fitting())
    hyper, variance = model.solved.hyperparameters, model.solved.variance * np.ptp(y) ** 2
    kernel = variance * Matern(hyper.lengths[0] * np.ptp(X, axis=0) / 3.5, nu=2.5)
    peer = GaussianProcessRegressor(kernel, alpha=variance * hyper.noise[0], optimizer=None).fit(X, y - y.mean())
    mean, deviation = peer.predict(FRESH, return_std=True)
    np.testing.assert_allclose(model.predict(points(FRESH))[:2], [mean + y.mean(), deviation], atol=3e-4)
    assert np.sqrt(variance * hyper.noise[0]) == pytest.approx(0.05, rel=0.2)
    assert hyper.lengths[0, 2] > 5 * hyper.lengths[0, 0]


def test_one_bend_is_the_logarithm_and_every_bend_can_be_undone():
    values = np.geomspace(2, 200, 9)
    np.testing.assert_allclose(warps.warp((values - 2) / 198, np.log(100)), np.linspace(0, 1, 9), atol=1e-12)
    unit = np.linspace(0, 1, 9)
    for bend in (-5.0, 0.0, 3.0):
        np.testing.assert_allclose(warps.unwarp(warps.warp(unit, bend), bend)[0], unit, atol=1e-12)


def test_the_robust_process_ignores_half_failed_runs():
    y = smooth(X) + noise(100, 0.02)
    y[[5, 40, 77]] -= 0.7
    robust, plain = (method.fit(sample(X, y), Fitting()) for method in (gp.RobustProcess, gp.GaussianProcess))
    assert error(robust) < 0.5 * error(plain)


def test_the_sparse_form_learns_from_the_rows_that_it_does_not_keep(monkeypatch):
    monkeypatch.setattr(gp, "MOST_EXACT_ROWS", 100)
    monkeypatch.setattr(gp, "_INDUCING_ROWS", 100)
    x = uniform(5000, 3)
    many = sample(x, smooth(x) + noise(5000, 0.2))
    sparse, few = (gp.GaussianProcess.fit(many.take(np.arange(count)), Fitting()) for count in (5000, 100))
    assert len(sparse.rows) == 100
    assert error(sparse) < 0.35 * error(few)


def test_stored_trees_predict_what_scikit_learns_do():
    scaling, x, target = Scaling.fit(points(X), smooth(X))
    forest = GradientBoostingRegressor(max_depth=5, min_samples_leaf=8, init="zero").fit(x, target)
    expected = scaling.centre + scaling.scale * forest.predict(scaling.inputs.apply(points(FRESH)))
    np.testing.assert_allclose(Boosting.of_forest(scaling, forest).value(points(FRESH)), expected, atol=1e-12)


def test_the_blend_gives_a_step_to_the_trees_and_a_smooth_curve_to_a_process(tmp_path):
    outputs = {"step": (X > [0.3, 0.5, 0.6]) @ [3.0, 2, 1], "smooth": smooth(X)}
    model, findings, *_ = train(Runs.passing(points(X), outputs), Recipe())
    weights = {name: {c.method: c.weight for c in card.candidates} for name, card in findings.outputs.items()}
    assert weights["step"]["boosting"] > 0.3
    assert weights["smooth"]["boosting"] == weights["smooth"]["neural"] == 0
    assert sum(weights["step"].values()) == pytest.approx(1)
    assert error(model.outputs["smooth"].predictor) < 1e-3
    loaded = JointModel.from_part(stored_and_loaded(model.to_part(), tmp_path))
    for name, output in loaded.check(points(FRESH), {}).outputs.items():
        np.testing.assert_allclose(output.upper, model.check(points(FRESH), {}).outputs[name].upper, atol=1e-6)


def test_blending_does_not_flatter_pure_noise():
    card = train(Runs.passing(points(X), {"y": noise(100, 1)}), Recipe()).findings.outputs["y"]
    assert card.metrics.r2 < 0.05


@pytest.mark.parametrize("settings", [np.arange(300) % 60, np.arange(300)], ids=["replicates", "residuals"])
def test_scatter_is_reported_apart_from_the_models_uncertainty(settings):
    x = uniform(300, 3)[settings]
    model, findings, *_ = train(Runs.passing(points(x), {"y": smooth(x) + noise(300, 0.1)}), Recipe("gp"))
    assert findings.outputs["y"].scatter == pytest.approx(0.1, rel=0.15)
    assert np.median(model.check(points(FRESH), {}).outputs["y"].estimate.uncertainty) < 0.05


@pytest.mark.parametrize("method", ["linear", "gp"])
def test_a_material_between_two_known_ones_gets_a_wider_interval_that_holds(method):
    def runs(strength):
        at = Points.from_columns({"strength": strength, "elongation": 9000 / strength, "depth": X[:, 0]})
        return Runs.passing(at, {"y": np.log(strength) + X[:, 0] + noise(100, 0.005)})

    known, between = runs(np.where(np.arange(100) % 2, 300.0, 800.0)), runs(np.full(100, 500.0))
    model = train(known, Recipe(method)).model
    usual, check = model.check(known.points, {}).outputs["y"], model.check(between.points, {})
    output, truth = check.outputs["y"], between.outputs["y"]
    assert OUTSIDE not in check.domain.status
    assert np.mean((output.lower <= truth) & (truth <= output.upper)) >= 0.9
    assert np.max(usual.upper - usual.lower) < 0.05 < np.min(output.upper - output.lower)
