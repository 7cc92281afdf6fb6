"""A line search for the strong Wolfe conditions (Nocedal and Wright, algorithms 3.5 and 3.6)."""

from __future__ import annotations

import math
from typing import Callable, NamedTuple

from .._C import Tensor

_DECREASE, _CURVATURE, _MOST_TRIALS = 1e-4, 0.9, 25


class Trial(NamedTuple):
    """The objective at some distance along the line."""

    at: float
    loss: float
    slope: float
    grad: Tensor


def _cubic_minimum(a: Trial, b: Trial, low: float, high: float) -> float:
    """Where in [low, high] the cubic through two trials is least; failing that, the middle."""
    a, b = (a, b) if a.at <= b.at else (b, a)
    try:
        bend = a.slope + b.slope - 3 * (a.loss - b.loss) / (a.at - b.at)
        root = math.sqrt(bend * bend - a.slope * b.slope)
        best = b.at - (b.at - a.at) * (b.slope + root - bend) / (b.slope - a.slope + 2 * root)
    except (ValueError, ZeroDivisionError):
        best = math.nan
    return (low + high) / 2 if math.isnan(best) else min(max(best, low), high)


class LineSearch:
    """Looks for a point that is low enough and flat enough, compared with the start."""

    def __init__(self, evaluate: Callable[[float], Trial], start: Trial, resolution: float) -> None:
        self._evaluate, self._start, self._resolution = evaluate, start, resolution
        self.trials = 0

    def _try(self, at: float) -> Trial:
        self.trials += 1
        return self._evaluate(at)

    def _is_too_high(self, trial: Trial) -> bool:
        return not trial.loss <= self._start.loss + _DECREASE * trial.at * self._start.slope

    def _is_flat(self, trial: Trial) -> bool:
        return abs(trial.slope) <= -_CURVATURE * self._start.slope

    def run(self, first_guess: float) -> Trial:
        """Goes outwards until such a point is found or passed."""
        last, trial = self._start, self._try(first_guess)
        while self.trials <= _MOST_TRIALS:
            if self._is_too_high(trial) or (self.trials > 2 and trial.loss >= last.loss):
                return self._narrow(last, trial)
            if self._is_flat(trial):
                return trial
            if trial.slope >= 0:
                return self._narrow(last, trial)
            bounds = trial.at + 0.01 * (trial.at - last.at), 10 * trial.at
            last, trial = trial, self._try(_cubic_minimum(last, trial, *bounds))
        return trial if trial.loss < self._start.loss else self._start

    def _narrow(self, best: Trial, other: Trial) -> Trial:
        if other.loss < best.loss:
            best, other = other, best
        stalled = False
        while self.trials <= _MOST_TRIALS and abs(best.at - other.at) >= self._resolution:
            low, high = sorted((best.at, other.at))
            at, margin = _cubic_minimum(best, other, low, high), 0.1 * (high - low)
            # A guess near an end gains little: it is allowed once, and then moved inwards.
            is_near = min(high - at, at - low) < margin
            stalled = is_near and not stalled and low < at < high
            if is_near and not stalled:
                at = high - margin if high - at < at - low else low + margin
            trial = self._try(at)
            if self._is_too_high(trial) or trial.loss >= best.loss:
                best, other = (trial, best) if trial.loss < best.loss else (best, trial)
            elif self._is_flat(trial):
                return trial
            else:
                best, other = trial, best if trial.slope * (other.at - best.at) >= 0 else other
        return best
