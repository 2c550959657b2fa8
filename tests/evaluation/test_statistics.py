"""Confidence intervals."""

import numpy as np
import pytest
from scipy import stats

from hanvec.evaluation.statistics import compute_correlation


def test_correlation_interval_matches_scipy_bootstrap():
    first, noise = np.random.default_rng(0).normal(size=(2, 150))
    second = first + noise
    score = compute_correlation("spearman", first, second)
    expected_interval = stats.bootstrap(
        (first, second),
        lambda x, y, axis: stats.spearmanrho(x, y, axis=axis).statistic,
        paired=True,
        method="percentile",
        n_resamples=2000,
        rng=1,
    ).confidence_interval
    assert (score.low, score.high) == pytest.approx(tuple(expected_interval), abs=0.02)
