"""Point estimates with 95% confidence intervals."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import scipy

from hanvec.core.arrays import Float64Array, iter_slices
from hanvec.evaluation.rank_correlation import compute_kendall, compute_spearman

_CORRELATION_FUNCTIONS = {"spearman": compute_spearman, "kendall": compute_kendall}
_RESAMPLE_COUNT = 1000
# The maximum number of elements in the (pairs, resamples) weight matrix of one batch.
_MAX_BATCH_ELEMENTS = 1 << 18
_MIN_PAIR_COUNT = 3


@dataclass(frozen=True)
class Score:
    """A point estimate and the bounds of its 95% confidence interval. The fields are JSON keys."""

    value: float
    low: float
    high: float


def format_percent(score: Score | None) -> str:
    """Return `score` multiplied by 100, as in "52.3 [48, 57]", or "-" for None."""
    if score is None:
        return "-"
    return f"{100 * score.value:.1f} [{100 * score.low:.0f}, {100 * score.high:.0f}]"


def compute_correlation(
    method: Literal["spearman", "kendall"], first: Float64Array, second: Float64Array
) -> Score | None:
    """Return the rank correlation of `first` and `second` by `method`.

    The interval is a percentile bootstrap over the pairs, with a fixed seed. The result is None if
    there are fewer than 3 pairs or either array is constant.
    """
    pair_count = len(first)
    if pair_count < _MIN_PAIR_COUNT or np.ptp(first) == 0 or np.ptp(second) == 0:
        return None
    correlation_function = _CORRELATION_FUNCTIONS[method]
    rng = np.random.default_rng(0)
    resample_correlations = []
    for batch in iter_slices(_RESAMPLE_COUNT, max(1, _MAX_BATCH_ELEMENTS // pair_count)):
        resamples = rng.integers(pair_count, size=(batch.stop - batch.start, pair_count))
        draw_counts = [np.bincount(indices, minlength=pair_count) for indices in resamples]
        weights = np.stack(draw_counts, 1, dtype=float)
        resample_correlations.append(correlation_function(first, second, weights))
    (value,) = correlation_function(first, second, np.ones((pair_count, 1))).tolist()
    low, high = np.nanpercentile(np.concatenate(resample_correlations), [2.5, 97.5]).tolist()
    return Score(value, low, high)


def compute_mean(values: Float64Array) -> Score | None:
    """Return the mean of `values` with Student's t interval, or None for fewer than 2 values."""
    if len(values) < 2:
        return None
    mean = float(values.mean())
    margin = float(scipy.stats.t.ppf(0.975, len(values) - 1) * scipy.stats.sem(values))
    return Score(mean, mean - margin, mean + margin)


def compute_accuracy(correct_count: int, total_count: int) -> Score | None:
    """Return `correct_count` / `total_count` with Wilson's interval, or None for a total of 0."""
    if total_count == 0:
        return None
    interval = scipy.stats.binomtest(correct_count, total_count).proportion_ci(method="wilson")
    return Score(correct_count / total_count, float(interval.low), float(interval.high))
