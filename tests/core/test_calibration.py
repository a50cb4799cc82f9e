import numpy as np
import pytest
from scipy.stats import norm, pearsonr
from sklearn import metrics as peer

from jointwise.core.folds import assign_folds, merge_groups
from jointwise.core.metrics import score
from jointwise.core.surrogates.protocol import Estimate
from jointwise.core.trust.calibration import Calibration, groups_needed
from jointwise.core.trust.verdict import VERDICTS, Band, interval_verdict
from tests.core.shapes import noise


def flat(count):
    return Estimate(np.zeros(count), np.ones(count))


def test_normal_residuals_give_the_normal_interval_and_probabilities():
    calibration = Calibration.fit(flat(20_000), noise(20_000, 2), np.arange(20_000))
    value, scale = np.zeros(3), calibration.scale(flat(3))
    np.testing.assert_allclose(calibration.interval(value, scale, 0.9), [[-3.29] * 3, [3.29] * 3], rtol=0.03)
    low, high = np.array([-np.inf, -1, 4]), np.array([2, 3, np.inf])
    expected = norm.cdf(high, scale=2) - norm.cdf(low, scale=2)
    np.testing.assert_allclose(calibration.probability(value, scale, low, high), expected, atol=0.01)


def test_the_interval_widens_where_errors_are_larger():
    uncertainty = np.exp(noise(5000, 0.5, seed=1))
    estimate, truth = Estimate(np.zeros(5000), uncertainty), noise(5000, 1) * uncertainty
    calibration = Calibration.fit(estimate, truth, np.arange(5000))
    lower, upper = calibration.interval(estimate.value, calibration.scale(estimate), 0.9)
    covered = (lower <= truth) & (truth <= upper)
    assert covered[uncertainty > 1.5].mean() == pytest.approx(0.9, abs=0.03)
    assert covered[uncertainty < 0.7].mean() == pytest.approx(0.9, abs=0.03)


@pytest.mark.parametrize("count", [9, 14, 30])
def test_few_residuals_still_cover_the_promised_share(count):
    shares = []
    for seed in range(300):
        calibration = Calibration.fit(flat(count), noise(count, 1, seed), np.arange(count))
        lower, upper = calibration.interval(np.zeros(1), calibration.scale(flat(1)), 0.9)
        shares.append(norm.cdf(upper) - norm.cdf(lower))
    assert np.mean(shares) == pytest.approx(0.9, abs=0.02)


def test_replicates_are_no_further_evidence():
    calibration = Calibration.fit(flat(800), noise(800, 1), np.arange(800) % 8)
    assert [groups_needed(level) for level in (0.8, 0.9, 0.99)] == [4, 9, 99]
    assert np.isnan(calibration.interval(np.zeros(1), np.ones(1), 0.9)).all()
    assert np.isfinite(calibration.interval(np.zeros(1), np.ones(1), 0.8)).all()


@pytest.mark.parametrize(
    ("lower", "upper", "limits", "verdict"),
    [
        (1, 2, (1, 2), "ok"),
        (1, 2, (0, None), "ok"),
        (1, 2, (1.5, None), "not_decidable"),
        (1, 2, (1.2, 1.8), "not_decidable"),
        (1, 2, (2.1, None), "not_ok"),
        (1, 2, (None, 0.9), "not_ok"),
        (1, 2, (None, None), "undefined"),
        (np.nan, np.nan, (0, None), "not_decidable"),
    ],
)
def test_the_verdict_compares_the_whole_interval(lower, upper, limits, verdict):
    assert VERDICTS[interval_verdict(np.array([lower]), np.array([upper]), Band.of(1, *limits))[0]] == verdict


def test_metrics_agree_with_other_libraries():
    truth = 5 + noise(50, 1)
    value = 0.8 * truth + 1.3 + noise(50, 0.3, seed=1)
    ours = score(truth, Estimate(value, value), None)
    assert ours.r2 == pytest.approx(peer.r2_score(truth, value))
    assert ours.cop == pytest.approx(pearsonr(truth, value).statistic ** 2)
    assert ours.rmse == pytest.approx(peer.root_mean_squared_error(truth, value))
    assert ours.max_error == pytest.approx(peer.max_error(truth, value))
    assert ours.mae_percent == pytest.approx(100 * peer.mean_absolute_error(truth, value) / truth.mean())
    assert ours.me_percent == pytest.approx(100 * (value.mean() / truth.mean() - 1))
    assert score(truth - truth.mean(), Estimate(value, value), None).me_percent is None


def test_rows_linked_by_setting_or_by_group_share_a_fold():
    groups = merge_groups(np.array([0, 0, 1, 2, 3, 4]), np.array([0, 1, 1, 2, 2, 3]))
    folds = assign_folds(groups, 3, seed=0)
    assert folds[0] == folds[1] == folds[2] != folds[3] == folds[4] != folds[5]
