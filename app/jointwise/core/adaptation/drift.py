"""A two-sided CUSUM (Page, 1954) on production residuals, in deviations of the model's own interval."""

from dataclasses import dataclass
from math import exp, log, sqrt

SLACK = 0.5
CLIP = 3.0
BASELINE_OBSERVATIONS = 100
_LEAST_THRESHOLD = 10.0
# A baseline of 100 observations can be 0.2 deviations off, which leaves this much of the slack.
_SLACK_LEFT = 0.3
_DAY_SECONDS = 86_400
# After so many observations of one setting, an offset of so many deviations is reported as the model's bias.
_BIAS_CHECKS = {20: 3.0, BASELINE_OBSERVATIONS: 1.0}


def threshold(observations_a_day: float, outputs: int) -> float:
    """High enough for under one false alert a day, by Siegmund's (1985) approximation of the run length."""
    wanted_run = max(observations_a_day * outputs, 1)
    return max(_LEAST_THRESHOLD, log(2 * _SLACK_LEFT**2 * wanted_run) / (2 * _SLACK_LEFT) - 1.166)


def daily_count(previous: float, seconds_since: float) -> float:
    """With one more observation. Earlier ones fade over a day."""
    return previous * exp(-max(seconds_since, 0) / _DAY_SECONDS) + 1


@dataclass
class Baseline:
    """One setting's first residuals. There the model's own error is a constant, which is no drift."""

    count: int = 0
    mean: float = 0.0
    squares: float = 0.0
    bias_reported: bool = False

    def departure(self, residual: float) -> float:
        """The residual against those before it, which it joins until the baseline is frozen."""
        offset = residual - self.mean
        # A line may scatter more than the runs that the model was trained on.
        spread = max(1.0, sqrt(self.squares / (self.count - 1))) if self.count > 4 else 1.0
        departure = offset / (spread * sqrt(1 + 1 / self.count)) if self.count else residual
        if self.count < BASELINE_OBSERVATIONS:
            # One mistyped value must not spoil the baseline for good.
            step = max(-2 * CLIP * spread, min(offset, 2 * CLIP * spread)) if self.count > 1 else offset
            self.count += 1
            self.mean += step / self.count
            self.squares += step * step * (1 - 1 / self.count)
        return departure

    def new_bias(self) -> bool:
        """True once at most."""
        found = not self.bias_reported and abs(self.mean) > _BIAS_CHECKS.get(self.count, float("inf"))
        self.bias_reported |= found
        return found


@dataclass
class Cusum:
    """Each sum comes with the observation at which it last left zero, which is where a shift would have begun."""

    rise: float = 0.0
    rise_since: int = 0
    fall: float = 0.0
    fall_since: int = 0

    def add(self, departure: float, observation: int) -> None:
        departure = max(-CLIP, min(departure, CLIP))
        self.rise_since = self.rise_since if self.rise else observation
        self.fall_since = self.fall_since if self.fall else observation
        self.rise = max(0.0, self.rise + departure - SLACK)
        self.fall = max(0.0, self.fall - departure - SLACK)

    @property
    def height(self) -> float:
        return max(self.rise, self.fall)

    @property
    def onset(self) -> int:
        return self.rise_since if self.rise > self.fall else self.fall_since
