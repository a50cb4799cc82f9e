import numpy as np
import pytest

from jointwise.core.adaptation.drift import Baseline, Cusum, daily_count, threshold
from tests.core.shapes import noise


def run_length(departures, height):
    sums = Cusum()
    for index, departure in enumerate(departures, 1):
        sums.add(departure, index)
        if sums.height > height:
            return index
    return np.inf


def test_run_lengths_match_the_published_table():
    # Montgomery, Introduction to Statistical Quality Control: k = 0.5 and h = 4 give 168 in control, 8.38 shifted.
    lengths = [
        [run_length(noise(3000, 1, seed).tolist() + np.full(3000, shift), 4) for seed in range(400)] for shift in (0, 1)
    ]
    assert np.mean(lengths[0]) == pytest.approx(168, rel=0.15)
    assert np.mean(lengths[1]) == pytest.approx(8.38, rel=0.1)


def test_the_onset_is_where_the_sum_left_zero():
    sums = Cusum()
    for index, departure in enumerate([1, -0.5, 0, -2, -2, -50], 1):
        sums.add(departure, index)
    assert (sums.onset, sums.height) == (4, 1.5 + 1.5 + 2.5)


def test_a_baseline_absorbs_bias_then_freezes_and_reports_it_once():
    baseline, residuals, reports = Baseline(), 2 + noise(300, 1), 0
    for residual in residuals:
        baseline.departure(residual)
        reports += baseline.new_bias()
    assert baseline.mean == pytest.approx(residuals[:100].mean())
    assert baseline.squares / 99 == pytest.approx(residuals[:100].var(ddof=1))
    assert reports == 1


def test_the_threshold_rises_with_the_rate():
    count = 0.0
    for _ in range(10_000):
        count = daily_count(count, 60)
    assert count == pytest.approx(1440, rel=0.01)
    assert threshold(count, 1) == 10
    assert 20 < threshold(50 * 86_400, 3) < 25
